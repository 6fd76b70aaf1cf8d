import cookie from '@fastify/cookie';
import swagger from '@fastify/swagger';
import Fastify, { type FastifyBaseLogger } from 'fastify';
import {
  jsonSchemaTransform,
  jsonSchemaTransformObject,
  validatorCompiler,
  type ZodTypeProvider,
} from 'fastify-type-provider-zod';
import manifest from '../../package.json' with { type: 'json' };
import type { Access } from '../accounts/access.ts';
import { permit } from '../accounts/permit.ts';
import { accountRoutes } from '../accounts/routes.ts';
import type { Tls } from '../accounts/tls.ts';
import type { App } from '../api/app.ts';
import { dropStalledReaders } from '../api/stalled-readers.ts';
import { otlpHttp } from '../otlp/http.ts';
import type { Receiver } from '../otlp/receiver.ts';
import { clusterRoutes } from './cluster-routes.ts';
import type { Config } from './config.ts';
import type { Core } from './core.ts';
import { FEATURES } from './features.ts';
import { guardOrigin } from './guard.ts';
import { healthRoutes, operationsRoutes, type ProcessStatus } from './operations-routes.ts';
import { sendProblem } from './problems.ts';
import { serveWeb } from './web.ts';

interface HttpOptions {
  config: Config;
  core: Core;
  receiver: Receiver;
  access: Access;
  processStatus: ProcessStatus;
  tls: Tls | undefined;
  log: FastifyBaseLogger;
}

/** OTLP/HTTP, the API and the UI, which share one port. */
export async function createHttpApp(options: HttpOptions): Promise<App> {
  const { config, core, receiver, tls, log } = options;
  const app = Fastify({
    // Fastify types an app by its kind of server, and routes use nothing that differs.
    ...({ https: tls ?? null } as object),
    routerOptions: { maxParamLength: 1024 },
    loggerInstance: log.child({}, { level: log.level === 'silent' ? 'silent' : 'warn' }),
    trustProxy: config.trustedProxies.length > 0 && config.trustedProxies,
    requestTimeout: 120_000,
    // Fastify's own 503 would lack the Retry-After and the body that OTLP asks for.
    return503OnClosing: false,
    frameworkErrors: sendProblem,
  }).withTypeProvider<ZodTypeProvider>();
  app.setValidatorCompiler(validatorCompiler);
  // Answers are checked against their schemas by the compiler. Doing it again for each would cost more than the query.
  app.setSerializerCompiler(() => (answer) => JSON.stringify(answer));
  app.setErrorHandler(sendProblem);
  dropStalledReaders(app);

  await app.register(swagger, {
    openapi: {
      openapi: '3.1.0',
      info: {
        title: 'Truespan',
        version: manifest.version,
        description: 'Errors are RFC 9457 problem documents.',
      },
      components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
      security: [{}, { token: [] }],
    },
    transform: jsonSchemaTransform,
    transformObject: jsonSchemaTransformObject,
  });
  await app.register(otlpHttp, { receiver, corsOrigins: config.corsOrigins });
  await app.register(async (api) => apiRoutes(api.withTypeProvider<ZodTypeProvider>(), options));
  for (const { ingestRoutes } of FEATURES) {
    await app.register(async (scope) => ingestRoutes?.(scope.withTypeProvider<ZodTypeProvider>(), receiver));
  }
  healthRoutes(app, core);
  if (config.role.includes('api')) await serveWeb(app);
  return app;
}

/** The guard covers the whole scope, so no route added here can be left open by mistake. */
async function apiRoutes(api: App, { config, core, access, processStatus }: HttpOptions): Promise<void> {
  await api.register(cookie);
  api.addHook('onRequest', async (request, reply) => {
    reply.header('cache-control', 'no-store').header('x-content-type-options', 'nosniff');
    guardOrigin(request, access.required, config.allowedHosts);
    await permit(request, access);
  });
  await accountRoutes(api, access, core);
  if (config.role.includes('api')) for (const { routes } of FEATURES) routes(api, core);
  clusterRoutes(api, core);
  operationsRoutes(api, core, processStatus);
  api.get('/api/openapi.json', { schema: { tags: ['Operations'], summary: 'This document' } }, () =>
    api.swagger(),
  );
}
