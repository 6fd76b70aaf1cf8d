import type { AddressInfo } from 'node:net';
import type { Logger } from 'pino';
import manifest from '../../package.json' with { type: 'json' };
import { Access } from '../accounts/access.ts';
import { loadTokens, type StartUpTokens } from '../accounts/start-up-tokens.ts';
import { loadTls } from '../accounts/tls.ts';
import type { App } from '../api/app.ts';
import { startGrpc } from '../otlp/grpc.ts';
import type { Receiver } from '../otlp/receiver.ts';
import type { Config } from './config.ts';
import { type Core, openCore } from './core.ts';
import { claimDataDirectory } from './data-directory.ts';
import { createHttpApp } from './http.ts';
import { createReceiver } from './receiver.ts';

/** How long requests in progress get to finish when the process stops. */
const GRACE_MS = 5000;

export interface Truespan {
  httpPort: number;
  grpcPort: number;
  tokens: StartUpTokens | undefined;
  core: Core;
  receiver: Receiver;
  /** Answers the requests in progress, loads what was acknowledged, and frees the data directory. */
  stop(): Promise<void>;
}

export async function startTruespan(config: Config, log: Logger): Promise<Truespan> {
  const cleanUps: (() => unknown)[] = [];
  async function stop(): Promise<void> {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  }

  try {
    const tls = loadTls(config);
    cleanUps.push(claimDataDirectory(config.dataDir).release);
    const tokens = await loadTokens(config);
    const core = await openCore(config, log);
    cleanUps.push(core.close);
    const access = new Access(core.storage, tokens);
    cleanUps.push(() => access.close());

    const receiver = createReceiver({ spools: core.spools, access, oldest: core.oldestAcceptable, log });
    const grpc = await startGrpc({ receiver, host: config.host, port: config.grpcPort, tls });
    cleanUps.push(() => grpc.close());

    const listening = { httpPort: config.port, grpcPort: grpc.port, tokensRequired: tokens !== undefined };
    const fixed = {
      version: manifest.version,
      startedAt: new Date().toISOString(),
      dimensions: config.dimensions,
    };
    const processStatus = () => ({ ...fixed, listening, counts: receiver.counts });
    const app = await createHttpApp({ config, core, receiver, access, processStatus, tls, log });
    listening.httpPort = await listen(app, config);
    cleanUps.push(() => closeGracefully(app));
    return { httpPort: listening.httpPort, grpcPort: grpc.port, tokens, core, receiver, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function listen(app: App, { host, port }: Config): Promise<number> {
  try {
    await app.listen({ host, port });
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    const reason =
      code === 'EADDRINUSE' ? 'the port is in use. Stop what uses it, or give another --port' : message;
    throw new Error(`Cannot listen on ${host}:${port}: ${reason}.`, { cause });
  }
  return (app.server.address() as AddressInfo).port;
}

async function closeGracefully(app: App): Promise<void> {
  const deadline = setTimeout(() => app.server.closeAllConnections(), GRACE_MS);
  // A connection that falls idle only after the close began would otherwise be kept alive to the deadline.
  const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
  await app.close();
  clearTimeout(deadline);
  clearInterval(sweep);
}
