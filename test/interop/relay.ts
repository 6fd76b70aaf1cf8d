import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';

const HTTP2_PREFACE = 'PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n';
const FRAME_HEADER_BYTES = 9;
const DATA_FRAME = 0;
const GRPC_PREFIX_BYTES = 5;
const FIRST_BYTES = { 31: 'gzip', 120: 'deflate', 40: 'zstd', 255: 'snappy' };

/** gRPC's headers are compressed, so the compression is told from the start of each call's message. */
function* grpcFormats(bytes: Buffer): Generator<string> {
  const calls = new Set<number>();
  for (let at = HTTP2_PREFACE.length; at + FRAME_HEADER_BYTES <= bytes.length; ) {
    const [length, type, call] = [bytes.readUIntBE(at, 3), bytes[at + 3], bytes.readUInt32BE(at + 5)];
    const payload = bytes.subarray(at + FRAME_HEADER_BYTES, (at += FRAME_HEADER_BYTES + length));
    if (type !== DATA_FRAME || calls.has(call)) continue;
    calls.add(call);
    if (payload.length > GRPC_PREFIX_BYTES)
      yield `grpc ${payload[0] ? FIRST_BYTES[payload[GRPC_PREFIX_BYTES]] : 'none'}`;
  }
}

function* httpFormats(text: string): Generator<string> {
  for (const [head] of text.matchAll(/POST \/v1\/\w+ HTTP\/1\.1\r\n.*?\r\n\r\n/gs)) {
    const format = /^content-type: application\/(?:x-)?(\w+)/im.exec(head)?.[1];
    yield `http/${format} ${/^content-encoding: (\S+)/im.exec(head)?.[1] ?? 'none'}`;
  }
}

/**
 * Passes bytes to a loopback port and back unchanged, and tells how requests were sent.
 * A client that does not know a setting falls back to its default, which would pass a test unnoticed.
 */
export async function startRelay(firstPort: number) {
  let targetPort: number | undefined = firstPort;
  const uploads: Buffer[][] = [];
  const sockets = new Set<Socket>();
  let holding = false;
  const server = createServer((client) => {
    if (targetPort === undefined) return void client.resetAndDestroy();
    const target = connect(targetPort, '127.0.0.1');
    const upload = [];
    uploads.push(upload);
    sockets.add(client);
    client.on('data', (chunk) => upload.push(chunk)).pipe(target);
    target.on('data', (chunk) => holding || client.write(chunk));
    client.on('error', () => {}).on('close', () => target.destroy());
    target.on('error', () => {}).on('close', () => client.end());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = () => {
    for (const socket of sockets) socket.destroy();
  };

  return {
    port: (server.address() as AddressInfo).port,
    /** Each protocol and compression that was seen, such as `http/json gzip`. */
    formats(): string[] {
      const seen = uploads.flatMap((chunks) => {
        const bytes = Buffer.concat(chunks);
        const text = bytes.toString('latin1');
        return [...(text.startsWith(HTTP2_PREFACE) ? grpcFormats(bytes) : httpFormats(text))];
      });
      return [...new Set(seen)].sort();
    },
    /** For new connections. With no port they are reset: another program may take the port of one that has ended. */
    leadTo(port: number | undefined) {
      targetPort = port;
    },
    /** Loses every answer while `work` runs, and then breaks the connections. */
    async loseAnswers(work: () => Promise<unknown>) {
      holding = true;
      await work();
      cut();
      holding = false;
    },
    async stop() {
      cut();
      await once(server.close(), 'close');
    },
  };
}
