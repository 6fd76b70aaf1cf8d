import { compressSync } from 'snappy';
import { expect } from 'vitest';
import { encodeProfile } from '../support/pprof.ts';
import type { Caller } from './caller.ts';
import { SERVICE } from './questions.ts';

/** Routes that change something, or look after the store. Each is called once, in an order in which it can succeed. */

const objective = { name: 'up', service: SERVICE, type: 'availability', target: 99 };

/** What the questions ask about. */
export async function saveState({ call }: Caller) {
  await call('POST /api/views', { body: { name: 'mine', page: '/search', parameters: {} } });
  await call('POST /api/slos', { body: objective });
}

/** `hook` is the address of a server that accepts any POST of JSON. */
export async function changeState({ call }: Caller, window: object, hook: string) {
  const [{ id: view }] = (await call('GET /api/views')).views;
  await call('PATCH /api/views/{id}', { query: { id: view }, body: { name: 'renamed' } });
  await call('DELETE /api/views/{id}', { query: { id: view } });
  const dashboard = await call('POST /api/dashboards', { body: { name: 'mine' } });
  const ofDashboard = { query: { id: dashboard.id } };
  await call('PUT /api/dashboards/{id}', {
    ...ofDashboard,
    body: { version: 1, definition: { name: 'ours' } },
  });
  await call('POST /api/dashboards/{id}/panels', {
    ...ofDashboard,
    body: { type: 'text', title: 'a', text: '' },
  });
  await call('DELETE /api/dashboards/{id}', ofDashboard);
  await call('PUT /api/slos/{name}', { query: { name: 'up' }, body: { ...objective, target: 95 } });
  await call('DELETE /api/slos/{name}', { query: { name: 'up' } });
  const rule = { name: 'slow', measure: 'p95', above: 1000 };
  await call('POST /api/alerts', { body: rule });
  await call('PUT /api/alerts/{name}', { query: { name: 'slow' }, body: { ...rule, above: 2000 } });
  await call('DELETE /api/alerts/{name}', { query: { name: 'slow' } });
  await call('PUT /api/settings/{key}', { query: { key: 'exceptionGraceSeconds' }, body: { value: 60 } });

  const marker = await call('POST /api/markers', { body: { title: 'noted' } });
  await call('DELETE /api/markers/{id}', { query: { id: marker.id } });
  const silence = await call('POST /api/silences', { body: { service: SERVICE, to: 'now+1h' } });
  await call('DELETE /api/silences/{id}', { query: { id: silence.id } });
  const destination = await call('POST /api/destinations', {
    body: { name: 'hook', channel: { kind: 'webhook', url: hook } },
  });
  await call('PATCH /api/destinations/{id}', { query: { id: destination.id }, body: { name: 'other' } });
  for (const route of ['POST /api/destinations/{id}/test', 'DELETE /api/destinations/{id}'])
    await call(route, { query: { id: destination.id } });

  const [exception] = (await call('GET /api/exceptions', { query: window })).groups;
  await call('PUT /api/exceptions/{id}/status', { query: { id: exception.id }, body: { status: 'ignored' } });
  const [{ id }] = (await call('GET /api/problems', { query: window })).problems;
  const verdict = await call('POST /api/problems/{id}/verdicts', { query: { id } });
  await call('PUT /api/verdicts/{id}/feedback', { query: { id: verdict.id }, body: { rating: 'right' } });
  for (const action of ['acknowledge', 'resolve'])
    await call(`POST /api/problems/{id}/${action}`, { query: { id } });
}

export async function useAccounts({ call }: Caller) {
  const admin = { name: 'root', password: 'a long enough password' };
  await call('POST /api/auth/first-admin', { body: admin });
  const signIn = async (password: string) => ({
    cookie: (await call('POST /api/auth/sign-in', { body: { ...admin, password } })).cookie,
  });
  await call('PUT /api/auth/password', {
    headers: await signIn(admin.password),
    body: { oldPassword: admin.password, password: 'another long password' },
  });
  const headers = await signIn('another long password');
  for (const route of ['GET /api/auth/session', 'POST /api/auth/sign-out']) await call(route, { headers });
  await call('POST /api/users', { body: { name: 'guest', role: 'viewer', password: admin.password } });
  await call('PATCH /api/users/{name}', { query: { name: 'guest' }, body: { role: 'editor' } });
  await call('DELETE /api/users/{name}', { query: { name: 'guest' } });
  const token = await call('POST /api/tokens', { body: { name: 'script', grant: 'viewer' } });
  await call('DELETE /api/tokens/{id}', { query: { id: token.id } });
}

export async function useOtherProtocols({ call }: Caller) {
  const accept = 'application/json, text/event-stream';
  await call('POST /mcp', { headers: { accept }, body: { jsonrpc: '2.0', id: 1, method: 'tools/list' } });
  // It has no sessions, so nothing to stream or to end.
  for (const route of ['GET /mcp', 'DELETE /mcp']) await call(route, { headers: { accept }, status: 405 });
  // On a server it needs a user of its own, and its statements are the admin's, not ours.
  await call('POST /api/sql', { body: { sql: 'SELECT 1' }, status: 409 });
  await call('POST /prometheus/api/v1/write', {
    headers: { 'content-type': 'application/x-protobuf' },
    body: compressSync(Buffer.alloc(0)),
  });
  const profile = encodeProfile({
    timeMs: Date.now(),
    measures: [['cpu', 'nanoseconds']],
    samples: [{ stack: ['main'], values: [1] }],
  });
  await call('POST /v1/pprof', {
    query: { service: SERVICE },
    headers: { 'content-type': 'application/octet-stream' },
    body: profile,
  });
}

export async function lookAfterStore({ call }: Caller, execute: (statement: string) => Promise<void>) {
  await call('POST /api/flush');
  const reports = [
    'status',
    'status/senders',
    'status/disk',
    'audit',
    'retention',
    'dimensions',
    'cluster',
    'verify/hours',
  ];
  for (const route of ['GET /metrics', ...reports.map((path) => `GET /api/${path}`)]) await call(route);
  await call('DELETE /api/cluster/processes/{id}', { query: { id: 'none' }, status: 404 });
  await call('POST /api/verify', { query: { from: 'now-1m', to: 'now' } });
  await call('GET /api/retention/{signal}/plan', { query: { signal: 'profiles', retention: '8d' } });
  await call('PUT /api/retention/{signal}', { query: { signal: 'profiles' }, body: { retention: '8d' } });

  const { bytes: _, ...outline } = await call('GET /api/transfer/outline');
  const chunk = JSON.stringify((await call('GET /api/transfer/chunks'))[0]);
  const { bytes } = await call('GET /api/transfer/rows', { query: { chunk } });
  const { bytes: __, ...unsettled } = await call('GET /api/transfer/unsettled', {
    query: { markSerial: outline.markSerial },
  });
  await call('POST /api/transfer/begin', { body: outline });
  await call('GET /api/transfer/standing', { query: { chunk } });
  await call('PUT /api/transfer/rows', {
    query: { chunk },
    headers: { 'content-type': 'application/gzip' },
    body: bytes,
  });
  await call('POST /api/transfer/finish', { body: { outline, unsettled } });

  const finish = ({ id }) =>
    expect
      .poll(async () => (await call('GET /api/migrations/tasks/{id}', { query: { id } })).state, {
        timeout: 300_000,
      })
      .toBe('done');
  await execute('ALTER TABLE spans DROP INDEX batch_range');
  await finish(
    await call('POST /api/migrations/apply', {
      body: { checksum: (await call('GET /api/migrations')).checksum },
    }),
  );
  await call('POST /api/migrations/undo', { body: { step: 'add index spans.batch_range' } });
  await finish(await call('PUT /api/dimensions/{name}', { query: { name: 'tenant' } }));
  await call('DELETE /api/dimensions/{name}', { query: { name: 'tenant' } });
}
