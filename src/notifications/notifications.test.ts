import { once } from 'node:events';
import { createServer } from 'node:http';
import { json, text } from 'node:stream/consumers';
import fc from 'fast-check';
import { SMTPServer } from 'smtp-server';
import { afterAll, afterEach, beforeAll, expect, it, vi } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { report } from '../problems/report.ts';
import { add, latest, now, seconds } from '../time/time.ts';
import { pruneDeliveries } from './lifetime.ts';
import { Outbox } from './outbox.ts';
import { isRouted } from './routing.ts';

// The tests run each round themselves, at times of their choosing.
vi.mock('./feature.ts', async (original) => ({
  notificationsFeature: { ...(await original()).notificationsFeature, jobs: undefined },
}));

let truespan;
let received = [];
let statuses = [];
let clock = now();
const receiver = createServer(async (request, response) => {
  const [body, status = 200] = [await json(request), statuses.shift()];
  if (status === 200) received.push({ path: request.url, headers: request.headers, body });
  response.writeHead(status, { location: '/elsewhere' }).end();
});
const urlOf = (path) => `http://127.0.0.1:${receiver.address().port}${path}`;

beforeAll(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  truespan = await startInProcess();
});
afterEach(async () => {
  for (const table of ['destinations', 'deliveries', 'problems', 'silences'])
    await truespan.execute(`TRUNCATE TABLE ${table}`);
  [received, statuses, clock] = [[], [], now()];
});
afterAll(async () => {
  await truespan.stop();
  receiver.close();
});

const addDestination = (channel, routing = {}) =>
  truespan.post('/api/destinations', {}, { name: channel.kind, channel, ...routing });
const finding = (service, severity = 'warning', title = `${service} fails`) => ({
  key: `${expect.getState().currentTestName} ${service}`,
  since: clock,
  source: 'rule',
  kind: 'errors',
  service,
  severity,
  title,
  reason: '5% of requests fail.',
  evidence: [],
});

/** A new outbox each time, as after a restart. */
async function after(wait, findings) {
  clock = add(latest(clock, now()), seconds(wait));
  if (findings) await report(truespan.core.storage, { detector: 'test', now: clock, findings });
  await new Outbox(truespan.core.storage, 'https://apm.example').run(clock);
}
const heard = (path) =>
  received.filter((each) => each.path === path).map(({ body }) => `${body.problem.service} ${body.event}`);

it('tells each destination of its services and severities, once', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/all'), token: 'shh' });
  await addDestination(
    { kind: 'webhook', url: urlOf('/pager') },
    { severity: 'critical', services: ['pay*'] },
  );
  await after(1, [finding('payment')]);
  await after(1, [finding('payment', 'critical'), finding('cart', 'critical')]);
  await after(1);
  await after(1, [finding('cart', 'critical')]);
  await after(1);
  expect(heard('/all').sort()).toEqual([
    'cart opened',
    'payment escalated',
    'payment opened',
    'payment resolved',
  ]);
  expect(heard('/pager')).toEqual(['payment opened', 'payment resolved']);
  const [{ headers, body }] = received;
  expect([headers.authorization, headers['idempotency-key'], body.link]).toEqual([
    'Bearer shh',
    body.id,
    `https://apm.example/problem?id=${body.problem.id}`,
  ]);
  expect(
    JSON.stringify([await truespan.get('/api/destinations'), await truespan.get('/api/activity')]),
  ).not.toMatch(/shh|pager/);
});

it('tries again after a restart, in order, and gives up only on a refusal', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/hook') });
  statuses = [503, 429];
  await after(1, [finding('cart')]);
  await after(1, []);
  expect(statuses).toEqual([429]);
  await after(10);
  expect((await truespan.get('/api/deliveries')).deliveries).toMatchObject([
    { event: 'resolved', status: 'pending', attempts: 0 },
    { event: 'opened', status: 'pending', attempts: 2, error: expect.stringContaining('429') },
  ]);
  await after(20);
  statuses = [307];
  await after(1, [finding('ads')]);
  await after(600);
  expect(received.map(({ path, body }) => `${path} ${body.event}`)).toEqual([
    '/hook opened',
    '/hook resolved',
  ]);
  expect((await truespan.get('/api/deliveries')).deliveries.map(({ status }) => status)).toEqual([
    'failed',
    'sent',
    'sent',
  ]);
});

it('announces a problem that came and went while no worker ran', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/hook') });
  await report(truespan.core.storage, { detector: 'test', now: now(), findings: [finding('cart')] });
  await after(3600, []);
  expect(heard('/hook')).toEqual(['cart opened', 'cart resolved']);
});

it('holds back what is silenced, and tells of it afterwards only if it goes on', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/hook') });
  await truespan.post('/api/silences', {}, { from: 'now-1m', to: 'now+10m', comment: 'upgrade' });
  await after(1, [finding('cart'), finding('ads')]);
  await after(1, [finding('cart')]);
  expect(received).toEqual([]);
  await after(900, [finding('cart')]);
  expect(heard('/hook')).toEqual(['cart opened']);
});

it('speaks Slack, PagerDuty and SMTP, and keeps a hostile title as text', async () => {
  const mails = [];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS'],
    disableReverseLookup: true,
    onAuth: ({ username, password }, _session, done) => done(null, { user: `${username} ${password}` }),
    async onData(stream, { user, envelope }, done) {
      mails.push({ user, to: envelope.rcptTo.map(({ address }) => address), source: await text(stream) });
      done();
    },
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  const url = `smtp://apm:100%p%40ss@127.0.0.1:${smtp.server.address().port}?sendmail=true`;
  await addDestination({ kind: 'email', url, from: 'apm@shop.example', to: ['oncall@shop.example'] });
  await addDestination({ kind: 'slack', url: urlOf('/slack') });
  await addDestination({ kind: 'pagerduty', url: urlOf('/v2/enqueue'), routingKey: 'key' });
  await after(1, [
    finding('cart', 'critical', `<!channel> @here\r\nBcc: x@y.example ${'long '.repeat(300)}`),
  ]);
  await after(1, []);
  smtp.close();

  const bodies = (path) => received.filter((each) => each.path === path).map(({ body }) => body);
  expect(bodies('/slack')[0].text).toMatch(/^\[critical\] &lt;!channel&gt; @\u200bhere Bcc/);
  const [trigger, resolve] = bodies('/v2/enqueue');
  expect(trigger).toMatchObject({
    routing_key: 'key',
    event_action: 'trigger',
    payload: { source: 'cart', severity: 'critical' },
  });
  expect(trigger.payload.summary).toHaveLength(1024);
  expect(resolve).toEqual({ routing_key: 'key', event_action: 'resolve', dedup_key: trigger.dedup_key });
  expect(mails).toMatchObject(Array(2).fill({ user: 'apm 100%p@ss', to: ['oncall@shop.example'] }));
  expect(mails[0].source).toContain('5% of requests fail.');
  expect(mails[0].source).not.toMatch(/^Bcc/m);
});

it('forgets deliveries after 30 days, except those of a problem that goes on', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/all') });
  const lasting = finding('cart');
  await after(1, [lasting, finding('payment')]);
  await after(1, [lasting]);
  const keptAfter = async (days) => {
    await after(days * 86_400, [lasting]);
    await pruneDeliveries(truespan.core.storage, clock);
    return (await truespan.select('SELECT 1 FROM deliveries FINAL')).length;
  };
  expect([await keptAfter(29), await keptAfter(2), await keptAfter(1)]).toEqual([3, 1, 1]);
  expect(heard('/all').sort()).toEqual(['cart opened', 'payment opened', 'payment resolved']);
});

it('sends the login in an address as basic authentication', async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/hook').replace('//', '//apm:p%40ss@') });
  await after(1, [finding('cart')]);
  expect(received.map(({ headers }) => headers.authorization)).toEqual([`Basic ${btoa('apm:p@ss')}`]);
});

it("ends a slow destination's turn, so that the next round can serve the others", async () => {
  await addDestination({ kind: 'webhook', url: urlOf('/slow') });
  const realNow = performance.now.bind(performance);
  const slowed = vi.spyOn(performance, 'now').mockImplementation(() => realNow() + 11_000 * received.length);
  await after(1, [finding('cart'), finding('ads')]).finally(() => slowed.mockRestore());
  expect(received).toHaveLength(1);
  await after(1);
  expect(heard('/slow').sort()).toEqual(['ads opened', 'cart opened']);
});

it('sends a test, and says why one fails', async () => {
  const { id } = await addDestination({ kind: 'webhook', url: urlOf('/secret-path') });
  await truespan.post(`/api/destinations/${id}/test`);
  expect(received.map(({ body }) => body.event)).toEqual(['opened', 'resolved']);
  statuses = [404];
  expect((await truespan.call('POST', `/api/destinations/${id}/test`)).body.detail).toBe(
    'The test was not delivered. It answered 404 Not Found.',
  );
});

it('matches service patterns as a regular expression would', () => {
  const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(word('ab*'), word('ab'), (pattern, service) => {
      const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(service);
      expect(isRouted({ services: [pattern], severity: 'warning' }, { service })).toBe(expected);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
