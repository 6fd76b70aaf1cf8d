import type { App } from '../../api/app.ts';
import { byteBudget } from '../../otlp/byte-budget.ts';
import { decompressorFor } from '../../otlp/compression.ts';
import { OtlpError } from '../../otlp/errors.ts';
import { senderOf } from '../../otlp/http.ts';
import { readBody } from '../../otlp/http-body.ts';
import { MAX_BUFFERED_BYTES } from '../../otlp/limits.ts';
import type { Receiver } from '../../otlp/receiver.ts';
import { RETRY_AFTER_SECONDS, refuse } from '../../otlp/refusals.ts';
import { ownTurn } from '../../otlp/turns.ts';
import { readWriteRequest } from './request.ts';
import { toOtlp } from './to-otlp.ts';

/** Remote write 1.0. A sender retries after a 5xx, and after a 4xx logs the body and goes on. */
export function writeRoute(app: App, receiver: Receiver): void {
  const openClaim = byteBudget(MAX_BUFFERED_BYTES);

  app.setErrorHandler((error, request, reply) => {
    if ((error as { statusCode?: number }).statusCode) throw error;
    const { http, message, retry } = refuse(receiver, error, senderOf(request));
    if (retry) reply.header('retry-after', RETRY_AFTER_SECONDS);
    return reply.code(http).type('text/plain').send(message);
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));

  app.addHook('onRequest', async ({ headers }) => {
    await receiver.authorize(headers.authorization);
    if (headers.origin !== undefined) throw new OtlpError('forbidden', 'Web pages may not use remote write.');
    const message = /;\s*proto="?([\w.]+)/.exec(headers['content-type'] ?? '')?.[1];
    if (message !== undefined && message !== 'prometheus.WriteRequest')
      throw new OtlpError(
        'unsupported_format',
        'Send remote write 1.0: protobuf_message: prometheus.WriteRequest.',
      );
  });

  const schema = {
    tags: ['Prometheus'],
    summary: 'Remote write 1.0: a WriteRequest in protobuf, under snappy',
  };
  app.post('/prometheus/api/v1/write', { schema }, async (request, reply) => {
    const decompress = decompressorFor(request.headers['content-encoding'] ?? 'snappy');
    const claim = openClaim();
    try {
      const body = await readBody(request.raw, claim);
      await ownTurn();
      const { request: otlp, leftOut } = toOtlp(readWriteRequest(decompress(body)));
      const { message } = await receiver.export('metrics', otlp, senderOf(request));
      const ofHistograms = `${leftOut} native histograms were rejected: they are malformed, or have custom bounds or fractional counts.`;
      const faults = [message, leftOut > 0 ? ofHistograms : ''].filter((fault) => fault !== '');
      if (faults.length === 0) return reply.code(204).send();
      return reply
        .code(400)
        .type('text/plain')
        .send(`${faults.join(' ')} All else was stored.`);
    } finally {
      claim.release();
    }
  });
}
