import { z } from 'zod';
import type { App } from '../api/app.ts';
import { parameters } from '../api/parameters.ts';
import { byteBudget } from '../otlp/byte-budget.ts';
import { decompressorFor } from '../otlp/compression.ts';
import { OtlpError } from '../otlp/errors.ts';
import { senderOf } from '../otlp/http.ts';
import { readBody } from '../otlp/http-body.ts';
import type { Receiver } from '../otlp/receiver.ts';
import { RETRY_AFTER_SECONDS, refuse } from '../otlp/refusals.ts';
import { ownTurn } from '../otlp/turns.ts';
import { checkSize, MAX_PROFILE_BYTES } from './pprof-file.ts';
import { profileRequest } from './upload.ts';

const name = z.string().trim().max(200);

/** Like the routes of OTLP, it is no part of the API's reference. */
const schema = {
  hide: true,
  querystring: parameters({ service: name.min(1), type: name.min(1).optional(), env: name.optional() }),
};

/** Refusals have the statuses of OTLP/HTTP, in problem documents. */
export function uploadRoute(app: App, receiver: Receiver): void {
  const openClaim = byteBudget(4 * MAX_PROFILE_BYTES);

  app.setErrorHandler((error, request, reply) => {
    if ((error as { statusCode?: number }).statusCode) throw error;
    const { http, message, retry } = refuse(receiver, error, senderOf(request));
    if (retry) reply.header('retry-after', RETRY_AFTER_SECONDS);
    throw Object.assign(new Error(message), { statusCode: http });
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser('*', (_request, _payload, done) => done(null));

  app.addHook('onRequest', async ({ headers }) => {
    await receiver.authorize(headers.authorization);
    // Any media type is taken, so a browser would send this without asking first.
    if (headers.origin !== undefined) throw new OtlpError('forbidden', 'Web pages may not upload profiles.');
    if (/^multipart\//i.test(headers['content-type'] ?? ''))
      throw new OtlpError(
        'unsupported_format',
        'Send the file itself as the body, as with curl --data-binary.',
      );
    checkSize(Number(headers['content-length']));
  });

  app.post('/v1/pprof', { schema }, async (request) => {
    const { query, headers, raw } = request;
    const decompress = decompressorFor(headers['content-encoding']);
    const claim = openClaim();
    let received = 0;
    try {
      const body = await readBody(raw, {
        ...claim,
        add(chunk) {
          received += chunk.length;
          checkSize(received);
          claim.add(chunk);
        },
      });
      await ownTurn();
      return await receiver.export('profiles', profileRequest(query, decompress(body)), senderOf(request));
    } finally {
      claim.release();
    }
  });
}
