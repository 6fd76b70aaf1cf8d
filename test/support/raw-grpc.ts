import { connect } from 'node:http2';
import { signals } from '../../src/otlp/signals.ts';

/** An export of spans on a connection of its own, which can send any bytes, stall or vanish. */
export function openGrpcCall({ grpcPort }: { grpcPort: number }, { encoding = 'identity' } = {}) {
  const session = connect(`http://127.0.0.1:${grpcPort}`).on('error', () => {});
  const stream = session.request({
    ':method': 'POST',
    ':path': signals.traces.grpcPath,
    'content-type': 'application/grpc',
    'grpc-encoding': encoding,
    te: 'trailers',
  });
  const answer = new Promise<{ status: number; text: string }>((resolve) => {
    for (const event of ['response', 'trailers'])
      stream.on(event, ({ 'grpc-status': status, 'grpc-message': message = '' }) => {
        if (status === undefined) return;
        resolve({ status: Number(status), text: decodeURIComponent(message) });
        session.destroy();
      });
  });
  stream.on('error', () => {}).resume();

  function framed(message: Buffer): Buffer {
    const prefix = Buffer.of(Number(encoding !== 'identity'), 0, 0, 0, 0);
    prefix.writeUInt32BE(message.length, 1);
    return Buffer.concat([prefix, message]);
  }
  return {
    answer,
    /** Resolves once all but the last byte has left. */
    stall: (message: Buffer) =>
      new Promise((resolve) => stream.write(framed(message).subarray(0, -1), resolve)),
    finish(message: Buffer) {
      stream.end(framed(message));
      return answer;
    },
    /** Sends the whole message, and goes without waiting for the answer. */
    abandon: (message: Buffer) =>
      new Promise((resolve) =>
        stream.end(framed(message), () => session.ping(() => resolve(session.destroy()))),
      ),
    vanish: () => session.destroy(),
  };
}
