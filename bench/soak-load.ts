import { setTimeout as sleep } from 'node:timers/promises';
import { Client, credentials } from '@grpc/grpc-js';
import { signals } from '../src/otlp/signals.ts';
import { exchange } from './http.ts';
import type { Side } from './side.ts';
import { endlessTraffic, type FreshRequest, SPANS_A_REQUEST } from './soak-traffic.ts';
import type { Answer } from './soak-verdict.ts';

/** Senders have bounded queues too. What finds them full is not offered. */
const MAX_IN_FLIGHT = 100;
const CALIBRATION_SENDERS = 10;
const READER_PAUSE_MS = 1000;

/** Sends spans over HTTP and gRPC in turn, reads beside them, and notes each answer. */
export class Load {
  /** The first span of each request that was acknowledged. */
  readonly acknowledged: Omit<FreshRequest, 'body'>[] = [];
  /** For the caller to empty. */
  readonly exports: Answer[] = [];
  readonly reads: Answer[] = [];
  private readonly fresh = endlessTraffic();
  private readonly toResend: FreshRequest[] = [];
  private sent = 0;
  private readonly grpc: Client;

  constructor(private readonly side: Side) {
    const options = { 'grpc.enable_http_proxy': 0, 'grpc-node.max_session_memory': 1000 };
    this.grpc = new Client(new URL(side.grpcUrl as string).host, credentials.createInsecure(), options);
  }

  /** Sends as fast as it is answered, and returns the spans a second that were acknowledged. */
  async capacity(forMs: number): Promise<number> {
    const startMs = performance.now();
    const sendInTurn = async (): Promise<void> => {
      while (performance.now() < startMs + forMs) await this.send();
    };
    await Promise.all(Array.from({ length: CALIBRATION_SENDERS }, sendInTurn));
    this.exports.length = 0;
    return (this.acknowledged.length * SPANS_A_REQUEST * 1000) / (performance.now() - startMs);
  }

  /** Offers a steady rate, however it is answered. */
  async offer(spansPerSecond: number, ended: AbortSignal): Promise<void> {
    const inFlight = new Set<Promise<unknown>>();
    for (let dueMs = performance.now(); !ended.aborted; dueMs += (1000 * SPANS_A_REQUEST) / spansPerSecond) {
      await sleep(Math.max(0, dueMs - performance.now()));
      if (inFlight.size >= MAX_IN_FLIGHT) continue;
      const sending: Promise<unknown> = this.send().then(() => inFlight.delete(sending));
      inFlight.add(sending);
    }
    await Promise.all(inFlight);
    this.grpc.close();
  }

  /** Asks what a person who watches the last minutes would. */
  async read(ended: AbortSignal): Promise<void> {
    const recent = 'from=now-15m';
    const questions = [
      () => `/api/services?${recent}`,
      () => `/api/rollup/red?${recent}&groupBy=endpoint`,
      () => `/api/spans?${recent}`,
      () => `/api/traces/${this.acknowledged[0]?.traceId}`,
      () => `/api/topology?${recent}`,
      () => `/api/exceptions?${recent}`,
    ];
    for (let turn = 0; !ended.aborted; turn++) {
      const path = questions[turn % questions.length]?.() as string;
      this.reads.push(await timed(() => overHttp(this.side.readUrl + path)));
      await sleep(READER_PAUSE_MS);
    }
  }

  private async send(): Promise<void> {
    const request = this.toResend.shift() ?? this.fresh();
    const { body, ...firstSpan } = request;
    const answer = await timed(() =>
      this.sent++ % 2 === 0 ? overHttp(`${this.side.otlpUrl}/v1/traces`, body) : overGrpc(this.grpc, body),
    );
    this.exports.push(answer);
    if (answer.outcome === 'ok') this.acknowledged.push(firstSpan);
    else this.toResend.push(request);
  }
}

type Outcome = Omit<Answer, 'ms'>;

async function timed(ask: () => Promise<Outcome>): Promise<Answer> {
  const startMs = performance.now();
  const outcome = await ask().catch(({ message }: Error): Outcome => ({ outcome: 'failed', message }));
  return { ...outcome, ms: performance.now() - startMs };
}

async function overHttp(url: string, body?: Buffer): Promise<Outcome> {
  const { status, text } = await exchange(url, body, body && { 'content-type': 'application/x-protobuf' });
  if (status === 200) return { outcome: 'ok' };
  if (status === 503) return { outcome: 'busy' };
  return { outcome: 'failed', message: `${new URL(url).pathname} gave ${status}: ${text.slice(0, 200)}` };
}

function overGrpc(client: Client, body: Buffer): Promise<Outcome> {
  const same = (bytes: Buffer): Buffer => bytes;
  return new Promise((resolve, reject) => {
    client.makeUnaryRequest(signals.traces.grpcPath, same, same, body, (error) => {
      if (!error) resolve({ outcome: 'ok' });
      // A broken connection is UNAVAILABLE too, but only Truespan's own answer carries a retry hint.
      else if (error.metadata.get('grpc-status-details-bin').length > 0) resolve({ outcome: 'busy' });
      else reject(error);
    });
  });
}
