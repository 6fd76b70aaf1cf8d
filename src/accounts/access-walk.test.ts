import { subscribe } from 'node:diagnostics_channel';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { apiAt } from '../../test/support/truespan.ts';

const [adminToken, ingestToken] = ['an-admin-token-0123', 'an-ingest-token-0123'];
const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** Taken from the router, so that no route escapes by being left out of the OpenAPI document. */
const routes: [method: string, path: string][] = [];
subscribe('fastify.initialization', ({ fastify }) => {
  fastify.addHook('onRoute', ({ method, url }) => {
    const path = url.replace(/:(\w+)|(\*)/g, '{$1$2}');
    for (const each of [method].flat()) routes.push([each, path]);
  });
});

let truespan;
let admin;
/** Who gets past the guard of each route. */
const admitted = new Map<string, string>();

async function signedIn(role: string) {
  const user = { name: role, password: 'correct horse battery' };
  await admin.post('/api/users', {}, { ...user, role });
  const { headers } = await truespan.call('POST', '/api/auth/sign-in', {}, user);
  const { secret } = await admin.post('/api/tokens', {}, { name: role, grant: role });
  return { session: { cookie: headers.getSetCookie()[0].split(';')[0] }, token: bearer(secret) };
}

async function getsPast(method: string, path: string, headers: object): Promise<boolean> {
  // The unknown parameter stops a request once it is past the guard, so nothing is changed or called.
  const response = await fetch(`${truespan.url}${path.replace(/{[^}]+}/g, 'x')}?unknown=1`, {
    method,
    headers,
  });
  await response.arrayBuffer();
  // The callback has a 401 of its own, for a sign-in that was not begun.
  if (![401, 403].includes(response.status) || path.endsWith('/oidc/callback')) return true;
  expect([path, response.status]).toEqual([path, Object.keys(headers).length > 0 ? 403 : 401]);
  return false;
}

beforeAll(async () => {
  const singleSignOn = { oidcIssuer: 'http://127.0.0.1', oidcClientId: 'id', publicUrl: 'http://127.0.0.1' };
  truespan = await startInProcess({ adminToken, ingestToken, ...singleSignOn });
  admin = apiAt(truespan.url, bearer(adminToken));
  const callers = {
    nobody: { token: {} },
    ingest: { token: bearer(ingestToken) },
    viewer: await signedIn('viewer'),
    editor: await signedIn('editor'),
    admin: await signedIn('admin'),
  };

  for (const [method, path] of routes) {
    const forSenders = /^\/v1\/|\/write$/.test(path);
    // OTLP's routes have the other methods only to say that they take POST, and to answer preflights.
    if (forSenders && method !== 'POST') continue;
    const names = [];
    for (const [name, { token, session = token }] of Object.entries(callers))
      if (await getsPast(method, path, forSenders ? token : session)) names.push(name);
    admitted.set(`${method} ${path}`, names.join(', '));
  }
});
afterAll(() => truespan.stop());

const listed = () => [...admitted].filter(([route]) => !route.startsWith('HEAD '));

it('lets each role use the routes that the reference shows, and no others', async () => {
  const table = listed()
    .sort(([a], [b]) => a.split(' ')[1].localeCompare(b.split(' ')[1], 'en'))
    .map(([route, who]) => `${route.padEnd(56)}${who}\n`);
  await expect(table.join('')).toMatchFileSnapshot('../../docs/route-roles.txt');
});

it("lets nobody in but to sign in, to probe, and to load the UI's files", () => {
  const open = listed().flatMap(([route, who]) => (who.includes('nobody') ? [route] : []));
  expect(open.sort()).toEqual([
    'GET /api/auth/oidc',
    'GET /api/auth/oidc/callback',
    'GET /api/auth/session',
    'GET /healthz',
    'GET /readyz',
    'GET /{*}',
    'POST /api/auth/sign-in',
    'POST /api/auth/sign-out',
  ]);
});

it('guards HEAD as it does GET', () => {
  const heads = [...admitted].filter(([route]) => route.startsWith('HEAD '));
  expect(heads).toEqual(heads.map(([route]) => [route, admitted.get(route.replace('HEAD', 'GET'))]));
});

it('describes every route in the OpenAPI document, but those for OTLP, pprof and the UI', async () => {
  const { paths } = await admin.get('/api/openapi.json');
  const missing = listed().flatMap(([route]) => {
    const [method, path] = route.split(' ');
    return paths[path]?.[method.toLowerCase()]?.summary ? [] : [path];
  });
  expect(missing.filter((path) => !path.startsWith('/v1/'))).toEqual(['/{*}']);
});
