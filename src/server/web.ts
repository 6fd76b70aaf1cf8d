import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import fastifyStatic from '@fastify/static';
import type { App } from '../api/app.ts';
import { Problem } from '../api/problem.ts';

/** Two levels below the package's root, both as source and in the bundle. */
const WEB_ROOT = fileURLToPath(new URL('../../dist/web', import.meta.url));

/** Telemetry is only ever text, and should that fail, the page still runs and loads nothing foreign. */
const CONTENT_SECURITY_POLICY =
  "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'";

/** Serves the built UI. Any other address that a browser opens is a page of it. */
export async function serveWeb(app: App): Promise<void> {
  await app.register(fastifyStatic, {
    root: WEB_ROOT,
    preCompressed: true,
    cacheControl: false,
    setHeaders(reply, path) {
      reply.header('cache-control', path.includes('/assets/') ? 'max-age=31536000, immutable' : 'no-cache');
      reply.header('content-security-policy', CONTENT_SECURITY_POLICY);
      reply.header('x-content-type-options', 'nosniff');
    },
  });
  app.setNotFoundHandler(({ method, url }, reply) => {
    if (
      method === 'GET' &&
      !/^\/(api|assets|v1|jaeger|prometheus|\.well-known|index\.html)(\/|\?|$)/.test(url)
    ) {
      if (existsSync(`${WEB_ROOT}/index.html`)) return reply.sendFile('index.html');
      throw new Problem(404, 'The UI is not built. Run "npm run build" in the source, and start again.');
    }
    const hint =
      method === 'POST' ? 'Telemetry goes to /v1/traces, /v1/logs and /v1/metrics, and the' : 'The';
    throw new Problem(
      404,
      `There is no ${method} ${url.split('?')[0]}. ${hint} routes are in /api/openapi.json.`,
    );
  });
}
