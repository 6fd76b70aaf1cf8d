import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { report } from '../src/problems/report.ts';
import { TABLES } from '../src/server/features.ts';
import { fromMillis, now } from '../src/time/time.ts';
import { couldUseRollup, isShardLocal, type Read, startLoggingNode } from './contract/account.ts';
import { callerOf } from './contract/caller.ts';
import {
  changeState,
  lookAfterStore,
  saveState,
  useAccounts,
  useOtherProtocols,
} from './contract/operations.ts';
import { questionsAbout, SERVICE } from './contract/questions.ts';
import { completion, startChatServer } from './support/chat-server.ts';
import { startInProcess } from './support/in-process.ts';
import { plantedTraffic } from './support/planted-traffic.ts';
import { sendShop } from './support/shop-signals.ts';
import { MINUTE, service, span, text } from './support/spans.ts';

// Then each query in the engine's log belongs to the request that was being answered.
vi.mock('../src/server/jobs.ts', () => ({ startJobs: () => async () => {} }));
vi.setConfig({ testTimeout: 900_000, hookTimeout: 900_000 });

/** Queries that aggregate raw rows though a rollup has their columns, each under the reason why it must. */
const RAW_BY_RIGHT: Record<string, (read: Read) => boolean> = {
  'A deploy is timed to its first span, within a minute that a rollup has named': ({ query }) =>
    /^SELECT service, env, version, \w+\(min\(time/.test(query),
  'A metric is shown with the time of its last point': ({ query }) =>
    /^SELECT metric, [\w(]+max\(time/.test(query),
  'Outliers are cut by exact durations, and must count the very rows that they sample': ({ label }) =>
    label === 'GET /api/outliers',
  'The route takes no window, so it ends at the present, whose last seconds no bucket fits': ({
    label,
    tables,
  }) => /^GET \/jaeger.*(services|operations)/.test(label) && tables.length > 1,
  "Prometheus's listings end at any millisecond, and the bounds that name a bucket's series are in no tier":
    ({ label, tables, query }) =>
      / \/prometheus.*label/.test(label) && (tables.length > 1 || query.includes('AS bounds')),
};

const HOUR = 60 * MINUTE;
const hour = Math.floor(Date.now() / HOUR) * HOUR - 4 * HOUR;
const around = (ms: number) => ({
  from: new Date(hour - ms).toISOString(),
  to: new Date(hour + ms).toISOString(),
});
/** The first needs no raw rows at its edges. Those of the second take every tier. */
const [aligned, ragged] = [around(HOUR), around(HOUR + 17 * MINUTE + 10_000)];

let node, chat, truespan, caller;
let reads: Read[];

async function ask(questions) {
  return node.account(async (mark) => {
    for (const { route, ...request } of questions) {
      await mark(route);
      await caller.call(route, request);
    }
  });
}

const labelsOf = (found: Read[]) => [...new Set(found.map(({ label }) => label))];

beforeAll(async () => {
  [node, chat] = await Promise.all([startLoggingNode(), startChatServer()]);
  chat.answer = completion('{"claims": [{"text": "It fails.", "evidence": ["E1"]}]}');
  const adminToken = 'the-token-of-this-test';
  truespan = await startInProcess({
    clickhouseUrl: node.url,
    adminToken,
    verdictUrl: chat.url,
    verdictModel: 'any',
  });
  caller = await callerOf(truespan.url, adminToken);

  // The shop on both sides of the hour, failures in a new version, and a service whose database slows down.
  await sendShop(truespan, { fromMs: hour - 2 * MINUTE, toMs: hour + 2 * MINUTE }, 0.2);
  const thrown = {
    status: { code: 2 },
    events: [{ name: 'exception', attributes: [text('exception.type', 'Declined')] }],
  };
  const failing = service(
    SERVICE,
    Array.from({ length: 50 }, (_, index) =>
      span({ trace: index + 1, ago: Date.now() - hour - 3 * MINUTE, ...thrown }),
    ),
  );
  failing.resource.attributes.push(text('service.version', 'next'));
  await truespan.send([failing]);
  const slowing = (minute: number) => [
    { service: 'ledger', calls: [{ statement: 'SELECT 1', ms: minute < 10 ? 5 : 200 }] },
  ];
  await truespan.sendJson('traces', plantedTraffic({ originMs: hour, to: 20, perMinute: 10 }, slowing));
  const words = { title: 'It is slow', reason: 'It is.', evidence: [] };
  const finding = {
    key: 'k',
    since: fromMillis(hour + 10 * MINUTE),
    source: 'rule',
    kind: 'latency',
    severity: 'warning',
    service: 'ledger',
    ...words,
  };
  await report(truespan.core.storage, { detector: 'test', now: now(), findings: [finding] });
  await saveState(caller);
  reads = await ask(await questionsAbout(caller, aligned));
});

afterAll(async () => {
  await truespan?.stop();
  chat?.stop();
  await node?.stop();
});

it('M1: aggregates no raw rows where a rollup could answer', async () => {
  const breaches = reads.filter(couldUseRollup);
  const excused = (read: Read) => Object.values(RAW_BY_RIGHT).some((covers) => covers(read));
  expect(breaches.filter((read) => !excused(read)).map(({ label, query }) => `${label}: ${query}`)).toEqual(
    [],
  );

  const planted = await node.account(async (mark) => {
    await mark('by a dimension');
    await truespan.select("SELECT service, sum(weight) FROM spans WHERE status = 'error' GROUP BY service");
    await mark('by what no rollup has');
    await truespan.select('SELECT status_message, sum(weight) FROM spans GROUP BY status_message');
  });
  expect(labelsOf(planted.filter(couldUseRollup))).toEqual(['by a dimension']);
});

it('M4: reads every table that a view or the worker fills', async () => {
  const totals = (await questionsAbout(caller, ragged))
    .filter(
      ({ route, query }) =>
        query.from &&
        !query.step &&
        /rollup|topology$|databases$|exceptions|markers|counts|patterns|query/.test(route),
    )
    .map(({ route, query }) => ({
      route,
      query: caller.routes.get(route).some(({ name }) => name === 'totalsOnly')
        ? { ...query, totalsOnly: true }
        : query,
    }));
  const read = new Set([...reads, ...(await ask(totals))].flatMap(({ tables }) => tables));
  const filled = TABLES.filter((table) => 'step' in table).map(({ name }) => name);
  expect(filled.filter((name) => !read.has(name))).toEqual([]);
});

it('D2: sends no shard a subquery that would see only its own rows', async () => {
  const cluster = await node.wrapStore();
  const nested = new Map(
    reads.filter(({ query }) => /\bJOIN\b|SELECT.*SELECT/s.test(query)).map((read) => [read.shape, read]),
  );
  const planted =
    "SELECT count() FROM spans WHERE trace_id IN (SELECT trace_id FROM wrappers.spans) SETTINGS distributed_product_mode = 'local'";
  const sent = await node
    .account(async (mark) => {
      for (const { label, query } of [...nested.values(), { label: 'planted', query: planted }]) {
        await mark(label);
        await cluster
          .ask(query)
          .catch((error) => expect.soft(`${label}: ${error.message}`).toBe('an answer'));
      }
    })
    .finally(cluster.close);
  expect(labelsOf(sent.filter(isShardLocal))).toEqual(['planted']);
});

it('D3, D5: names no database, and limits the time, memory and rows of every read', () => {
  // Points that are read as columns become no objects, so it is their bytes that are limited.
  const isLimited = ({ query, settings }: Read) =>
    [
      'max_execution_time',
      'max_memory_usage',
      /FORMAT Native\s*$/.test(query) ? 'max_result_bytes' : 'max_result_rows',
    ].every((limit) => Number(settings[limit]) > 0);
  expect(labelsOf(reads.filter((read) => !isLimited(read)))).toEqual([]);
  expect(labelsOf(reads.filter(({ query }) => /\btruespan`?\./.test(query)))).toEqual([]);
});

it('has called every route in the OpenAPI document', async () => {
  await changeState(caller, aligned, chat.url);
  await useAccounts(caller);
  await useOtherProtocols(caller);
  await lookAfterStore(caller, truespan.execute);
  // A question belongs in contract/questions.ts, and anything else in contract/operations.ts.
  expect([...caller.routes.keys()].filter((route) => !caller.answered.has(route))).toEqual([]);
});
