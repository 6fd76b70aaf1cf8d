import { readFile, rm, stat } from 'node:fs/promises';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { exportTraces } from '../../test/support/otlp-client.ts';
import { encodeRequest } from '../../test/support/otlp-reference.ts';
import { service, span } from '../../test/support/spans.ts';
import { apiAt, temporaryDirectory } from '../../test/support/truespan.ts';
import { loadConfig } from '../server/load-config.ts';
import { EPOCH } from '../time/time.ts';
import { Access } from './access.ts';
import { loadTokens } from './start-up-tokens.ts';

const tokens = {
  ingestToken: 'an-ingest-token-0123',
  readToken: 'a-read-token-456789',
  adminToken: 'an-admin-token-0123',
};
const password = 'correct horse battery';

let truespan;
let admin;
const withToken = (token) => apiAt(truespan.url, { authorization: `Bearer ${token}` });
const withCookieOf = ({ headers }) =>
  apiAt(truespan.url, { cookie: headers.getSetCookie()[0].split(';')[0] });
const trySignIn = (name, given = password) =>
  truespan.call('POST', '/api/auth/sign-in', {}, { name, password: given });
const statusOf = async (caller, path = '/api/status') => (await caller.call('GET', path)).status;

async function signedIn(name, role) {
  await admin.post('/api/users', {}, { name, role, password });
  return withCookieOf(await trySignIn(name));
}

async function sendingStatus(token, transport = 'protobuf') {
  const bytes = encodeRequest({ resourceSpans: [service('shop', [span({ trace: 1 })])] });
  return (await exportTraces({ ...truespan, token }, transport, bytes)).status;
}

beforeAll(async () => {
  truespan = await startInProcess({ ...tokens, trustedProxies: '127.0.0.0/8' });
  admin = withToken(tokens.adminToken);
});
afterAll(() => truespan.stop());

it('makes a first admin only with the admin token, and only once', async () => {
  const attempt = (caller, name) => caller.call('POST', '/api/auth/first-admin', {}, { name, password });
  expect((await truespan.get('/api/auth/session')).needsFirstAdmin).toBe(true);
  expect([
    (await attempt(truespan, 'x')).status,
    (await attempt(withToken(tokens.readToken), 'x')).status,
  ]).toEqual([401, 403]);
  const made = await attempt(admin, ' Root ');
  expect(made.headers.get('set-cookie')).toMatch(/HttpOnly; SameSite=Lax/);
  expect((await withCookieOf(made).get('/api/auth/session')).actor).toEqual({
    name: 'root',
    kind: 'user',
    grant: 'admin',
  });
  expect((await attempt(admin, 'second')).status).toBe(409);
  expect((await admin.call('DELETE', '/api/users/root')).body.detail).toMatch(/only admin/);
  expect((await admin.call('PATCH', '/api/users/root', {}, { role: 'viewer' })).status).toBe(409);
});

it.each([
  ['protobuf', [401, 403, 200]],
  ['grpc', [16, 7, 0]],
])('takes spans as %s with an ingest token, and not with the read token', async (transport, expected) => {
  const given = [undefined, tokens.readToken, tokens.ingestToken];
  expect(await Promise.all(given.map((token) => sendingStatus(token, transport)))).toEqual(expected);
});

it('honours a token from when it is made until it is revoked or expires', async () => {
  const sender = await admin.post('/api/tokens', {}, { name: 'collector', grant: 'ingest' });
  const script = await admin.post('/api/tokens', {}, { name: 'script', grant: 'viewer', days: 1 });
  expect([await sendingStatus(sender.secret), await statusOf(withToken(script.secret))]).toEqual([200, 200]);
  await truespan.execute(
    "ALTER TABLE credentials UPDATE expires_at = now64(9) WHERE name = 'script' SETTINGS mutations_sync = 1",
  );
  await admin.call('DELETE', `/api/tokens/${sender.id}`);
  expect([await sendingStatus(sender.secret), await statusOf(withToken(script.secret))]).toEqual([401, 401]);
});

it.each(['protobuf', 'grpc'])(
  'takes spans as %s with a token that another process has just made',
  async (transport) => {
    const other = new Access(truespan.core.storage, undefined);
    const { secret } = await other.issue({
      kind: 'token',
      name: transport,
      grant: 'ingest',
      expiresAt: EPOCH,
    });
    expect(await sendingStatus(secret, transport)).toBe(transport === 'grpc' ? 0 : 200);
  },
);

it('reads the store once for unknown tokens that come together', async () => {
  const access = new Access(truespan.core.storage, await loadTokens(loadConfig(tokens, {})));
  await access.close();
  const reads = vi.spyOn(access.credentials, 'list');
  const tries = Array.from({ length: 50 }, (_, index) =>
    access.admitSender(`Bearer wrong-${index}`).catch(({ refusal }) => refusal),
  );
  expect(new Set(await Promise.all(tries))).toEqual(new Set(['unauthenticated']));
  expect(reads).toHaveBeenCalledOnce();
});

it('applies a new role to a running session, and ends it with a new password, sign-out or removal', async () => {
  let user = await signedIn('moves', 'viewer');
  await admin.call('PATCH', '/api/users/moves', {}, { role: 'admin' });
  expect(await statusOf(user, '/api/users')).toBe(200);
  const changed = await user.call(
    'PUT',
    '/api/auth/password',
    {},
    { oldPassword: password, password: 'another long one' },
  );
  expect([
    await statusOf(user),
    (await trySignIn('moves')).status,
    await statusOf(withCookieOf(changed)),
  ]).toEqual([401, 401, 200]);
  await withCookieOf(changed).post('/api/auth/sign-out');
  expect(await statusOf(withCookieOf(changed))).toBe(401);
  user = withCookieOf(await trySignIn('MOVES', 'another long one'));
  await admin.call('DELETE', '/api/users/moves');
  await admin.post('/api/users', {}, { name: 'moves', role: 'admin' });
  expect([await statusOf(user), (await trySignIn('moves', '')).status]).toEqual([401, 401]);
});

it('stops guessing at one name, and leaves others alone', async () => {
  const statuses = [];
  for (let guess = 0; guess < 11; guess++) statuses.push((await trySignIn('root', `guess ${guess}`)).status);
  expect(statuses).toEqual([...Array(10).fill(401), 429]);
  await admin.post('/api/users', {}, { name: 'looks', role: 'viewer', password });
  expect([(await trySignIn('Root')).status, (await trySignIn('looks')).status]).toEqual([429, 204]);
});

it('tells callers apart behind a trusted proxy, and believes only what that proxy added', async () => {
  const from = (chain, name) =>
    apiAt(truespan.url, { 'x-forwarded-for': chain }).call(
      'POST',
      '/api/auth/sign-in',
      {},
      { name, password },
    );
  const guesses = Array.from({ length: 31 }, (_, guess) =>
    from(`198.51.100.${guess}, 192.0.2.1`, `user-${guess}`),
  );
  expect((await Promise.all(guesses)).map(({ status }) => status).sort()).toEqual([
    ...Array(30).fill(401),
    429,
  ]);
  expect((await from('192.0.2.2', 'root-2')).status).toBe(401);
  expect((await admin.get('/api/activity')).activity[0].address).toBe('192.0.2.2');
  expect(() => loadConfig({ trustedProxies: 'proxy.internal' }, {})).toThrow(
    /--trusted-proxies: .*a network/,
  );
});

it('logs who changed what, and keeps no secret anywhere', async () => {
  await trySignIn('looks');
  const { secret } = await admin.post('/api/tokens', {}, { name: 'audited', grant: 'editor' });
  await withToken(secret).post('/api/views', {}, { name: 'mine', page: '/', parameters: {} });
  const { activity } = await admin.get('/api/activity');
  expect(activity.slice(0, 3)).toMatchObject([
    {
      actor: 'audited',
      action: expect.stringMatching(/^POST \/api\/views/),
      status: 201,
      details: expect.stringContaining('mine'),
    },
    { actor: 'admin-token', address: '127.0.0.1' },
    { actor: 'looks', details: '{"name":"looks","password":"(hidden)"}' },
  ]);
  const kept = JSON.stringify([
    await admin.get('/api/tokens'),
    ...(await Promise.all(
      ['users', 'credentials', 'activity'].map((table) => truespan.select(`SELECT * FROM ${table}`)),
    )),
  ]);
  for (const hidden of [secret, password, 'guess 1', ...Object.values(tokens)])
    expect(kept).not.toContain(hidden);
});

it('logs no request that no limit has counted, and no body that was not checked', async () => {
  const before = (await admin.get('/api/activity')).activity;
  await truespan.call('POST', '/api/auth/sign-in', {}, { name: 'root', pass: password });
  await truespan.call('POST', '/api/auth/sign-out');
  expect((await admin.get('/api/activity')).activity).toEqual(before);
  await admin.call('POST', '/api/auth/sign-out', {}, { pass: password });
  expect((await admin.get('/api/activity')).activity[0]).toMatchObject({ actor: 'admin-token', details: '' });
});

it('logs the target of an objective, which is no secret', async () => {
  await admin.post('/api/slos', {}, { name: 'up', service: 'shop', type: 'availability', target: 99.5 });
  expect((await admin.get('/api/activity')).activity[0].details).toContain('"target":99.5');
});

it('asks a sender to retry, instead of refusing it, while its token cannot be looked up', async () => {
  const away = { ...truespan.core.storage, schema: () => Promise.reject(new Error('away')) };
  const access = new Access(away, await loadTokens(loadConfig(tokens, {})));
  await access.admitSender(`Bearer ${tokens.ingestToken}`);
  await expect(access.admitSender('Bearer perhaps-a-good-one')).rejects.toMatchObject({
    refusal: 'unavailable',
  });
  await access.close();
});

it('makes private tokens at the first start on any address but loopback, and keeps them', async () => {
  const dataDir = await temporaryDirectory();
  const on = (host) => loadTokens(loadConfig({ host, dataDir }, {}));
  expect([await on('127.0.0.2'), await on('::1'), await on('localhost')]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);

  const { files } = await on('0.0.0.0');
  expect((await stat(files.admin)).mode & 0o077).toBe(0);
  const access = new Access(truespan.core.storage, await on('::'));
  expect((await access.identify(`Bearer ${await readFile(files.read, 'utf8')}`, undefined)).grant).toBe(
    'viewer',
  );
  expect(await access.identify('Bearer ', '')).toBeUndefined();
  await access.close();
  await rm(dataDir, { recursive: true });
});
