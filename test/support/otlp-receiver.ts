import Fastify from 'fastify';
import { onTestFinished } from 'vitest';
import { OtlpError, type Refusal } from '../../src/otlp/errors.ts';
import { startGrpc } from '../../src/otlp/grpc.ts';
import { otlpHttp } from '../../src/otlp/http.ts';
import type { Span, TraceRequest } from '../../src/otlp/model.ts';
import type { Receipt, Receiver } from '../../src/otlp/receiver.ts';

interface Options {
  token?: string;
  corsOrigins?: string[];
  answer?: (request: Buffer) => Receipt | Promise<Receipt>;
}

/** Both transports on loopback, in front of a receiver that only records. They stop when the test ends. */
export async function startTransports({ token, corsOrigins = [], answer }: Options = {}) {
  const received: Buffer[] = [];
  const refusals: Refusal[] = [];
  const flushes: number[] = [];
  const receiver: Receiver = {
    async authorize(authorization) {
      if (token && authorization !== `Bearer ${token}`) throw new OtlpError('unauthenticated', 'No token.');
    },
    async export(_signal, request) {
      const copy = Buffer.from(request);
      const receipt = (await answer?.(copy)) ?? { rejected: 0, message: '' };
      received.push(copy);
      return receipt;
    },
    refused: (refusal) => void refusals.push(refusal),
  };

  const app = Fastify({ forceCloseConnections: true });
  await app.register(otlpHttp, { receiver, corsOrigins });
  app.post('/api/flush', async () => ({ flushes: flushes.push(received.length) }));
  const url = await app.listen({ host: '127.0.0.1', port: 0 });
  const grpc = await startGrpc({ receiver, host: '127.0.0.1', port: 0 });
  onTestFinished(async () => void (await Promise.all([app.close(), grpc.close()])));
  const httpPort = Number(new URL(url).port);
  return { app, grpc, url, httpPort, grpcPort: grpc.port, received, refusals, flushes };
}

export function requestWithSpans(...spans: Partial<Span>[]): TraceRequest {
  const complete = spans.map((span, index) => ({
    traceId: '5b8efff798038103d269b633813fc60c',
    spanId: (index + 1).toString(16).padStart(16, '0'),
    startTimeUnixNano: '1700000000000000001',
    endTimeUnixNano: '1700000001000000001',
    ...span,
  }));
  return { resourceSpans: [{ scopeSpans: [{ spans: complete }] }] };
}
