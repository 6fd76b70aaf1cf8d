import { once } from 'node:events';
import { type ClientHttp2Session, connect } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { type OtlpSignalName, signals } from '../src/otlp/signals.ts';
import type { Origin } from '../src/profiles/upload.ts';
import { exchange } from './http.ts';
import type { Side } from './side.ts';

export const transports = ['grpc', 'protobuf', 'json'] as const;
export type Transport = (typeof transports)[number];

export interface Sending {
  signal: OtlpSignalName;
  transport: Transport;
  concurrency: number;
}

type Verdict = 'accepted' | 'busy';

/** Shorter than any Retry-After, so that a server is never left idle by its client. */
const retryMs = 100;

/** Sends gzipped requests in order, a few at a time, and returns how many tries were turned away as busy. */
export async function sendAll(
  side: Pick<Side, 'otlpUrl' | 'grpcUrl'>,
  requests: Buffer[],
  { signal, transport, concurrency }: Sending,
): Promise<number> {
  const session = transport === 'grpc' ? connect(side.grpcUrl as string) : undefined;
  const contentType = transport === 'json' ? 'application/json' : 'application/x-protobuf';
  const send = (body: Buffer) =>
    session
      ? overGrpc(session, signals[signal].grpcPath, body)
      : overHttp(`${side.otlpUrl}/v1/${signal}`, contentType, body);
  const queue = requests.values();
  let retries = 0;

  async function sendInTurn(): Promise<void> {
    for (const request of queue) {
      while ((await send(request)) === 'busy') {
        retries++;
        await sleep(retryMs);
      }
    }
  }

  await Promise.all(Array.from({ length: concurrency }, sendInTurn)).finally(() => session?.close());
  return retries;
}

export async function sendProfile(side: Pick<Side, 'otlpUrl'>, origin: Origin, pprof: Buffer): Promise<void> {
  const url = `${side.otlpUrl}/v1/pprof?${new URLSearchParams({ ...origin })}`;
  const { status, text } = await exchange(url, pprof, { 'content-type': 'application/octet-stream' });
  if (status !== 200) throw new Error(`A profile got HTTP ${status}: ${text}`);
}

async function overHttp(url: string, contentType: string, body: Buffer): Promise<Verdict> {
  const headers = { 'content-type': contentType, 'content-encoding': 'gzip' };
  const { status, text } = await exchange(url, body, headers);
  if (status === 200) return 'accepted';
  if (status === 503) return 'busy';
  throw new Error(`An export request got HTTP ${status}: ${text}`);
}

/** Framed here, because a gRPC library would compress each message again while the clock runs. */
async function overGrpc(session: ClientHttp2Session, path: string, body: Buffer): Promise<Verdict> {
  const stream = session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    'grpc-encoding': 'gzip',
    te: 'trailers',
  });
  const answer: Record<string, unknown> = {};
  for (const event of ['response', 'trailers']) stream.on(event, (headers) => Object.assign(answer, headers));
  const prefix = Buffer.from([1, 0, 0, 0, 0]);
  prefix.writeUInt32BE(body.length, 1);
  stream.write(prefix);
  await once(stream.end(body).resume(), 'close');
  if (answer['grpc-status'] === '0') return 'accepted';
  if (answer['grpc-status'] === '14') return 'busy';
  throw new Error(`An export request got gRPC status ${answer['grpc-status']}: ${answer['grpc-message']}`);
}
