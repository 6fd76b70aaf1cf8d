import type { FastifyInstance } from 'fastify';

const PATIENCE_MS = 60_000;

/** Hangs up on a client that takes none of its answer for this long, since the answer would stay in memory for ever. */
export function dropStalledReaders(app: Pick<FastifyInstance, 'addHook'>, patienceMs = PATIENCE_MS): void {
  // Only from here on: working out an answer may rightly take longer.
  app.addHook('onSend', (request, _reply, payload, done) => {
    // The MCP tools' requests are injected, and have no real socket.
    request.raw.socket.setTimeout?.(patienceMs);
    done(null, payload);
  });
}
