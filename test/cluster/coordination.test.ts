import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { sql } from '../../src/clickhouse/sql.ts';
import { noteArrivals, takeArrivals, unmarkedMinutes } from '../../src/cluster/arrivals.ts';
import { Board } from '../../src/cluster/board.ts';
import { claimRequests, forgetClaims } from '../../src/cluster/claims.ts';
import { lock } from '../../src/cluster/locks.ts';
import { openEngine } from '../../src/cluster/open-engine.ts';
import { createRandom } from '../../src/demo/random.ts';
import { loadConfig } from '../../src/server/load-config.ts';
import { openTarget } from './target.ts';

const MINUTE = 60_000;

let target, store;
/** Each stands for a process: they share nothing but the cluster. */
let engines;

beforeAll(async () => {
  target = await openTarget();
  store = await target.newStore();
  engines = await Promise.all([1, 2, 3].map(() => openEngine(loadConfig(store.flags, {}))));
});

afterAll(async () => {
  await Promise.all(engines.map((engine) => engine.close()));
  await target.stop();
});

it('lets no holder of a lock overlap an exclusive one', async () => {
  const inside: boolean[] = [];
  const company: boolean[][] = [];
  await Promise.all(
    engines.map(async (engine, index) => {
      const random = createRandom(1, index);
      for (let turn = 0; turn < 8; turn++) {
        const shared = random.chance(0.5);
        const work = async () => {
          inside.push(shared);
          company.push([...inside]);
          await sleep(random.fraction() * 60);
          inside.splice(inside.indexOf(shared), 1);
        };
        await lock(engine, 'turns', work, { shared });
      }
    }),
  );
  expect(company).toHaveLength(24);
  expect(company.filter((holders) => holders.length > 1 && holders.includes(false))).toEqual([]);
});

it('lets shared holders in side by side', async () => {
  let inside = 0;
  const meet = async () => {
    inside++;
    await vi.waitFor(() => expect(inside).toBe(engines.length), 60_000);
  };
  await Promise.all(engines.map((engine) => lock(engine, 'together', meet, { shared: true })));
});

it('takes a lock from a holder that has died', async () => {
  const board = Board.of(engines[0].cluster);
  await board.execute(sql`INSERT INTO cluster_board SELECT 'lock/left/0', 'exclusive', now64() - 60`);
  expect(await lock(engines[1], 'left', async () => 'taken')).toBe('taken');
  expect(await board.list('lock/left/')).toEqual([]);
});

it('lets work that has lost its lock write no more, even from under another lock', async () => {
  const [engine] = engines;
  const { engine: node } = engine.cluster.nodes[0];
  await node.execute(sql`CREATE TABLE repairs (step UInt8) ENGINE = Memory`);
  const write = (step) => node.execute(sql`INSERT INTO repairs SELECT ${step}`);
  const repair = lock(engine, 'outer', async () => {
    await write(1);
    // As when the process stood still: no timer has had its turn to notice.
    const clock = performance.now.bind(performance);
    const paused = vi.spyOn(performance, 'now').mockImplementation(() => clock() + 25_000);
    onTestFinished(() => paused.mockRestore());
    await lock(engine, 'inner', () => write(2));
  });
  await expect(repair).rejects.toThrow('The lock "outer" could not be renewed');
  await write(3);
  expect(await node.query(sql`SELECT step FROM repairs ORDER BY step`)).toEqual([{ step: 1 }, { step: 3 }]);
});

it('gives each request to exactly one of the batches that claim it at once, and stays with that answer', async () => {
  const requests = Array.from({ length: 1500 }, (_, index) => ({ digest: `d${index}`, atMs: Date.now() }));
  const claimAll = () =>
    Promise.all(
      engines.map(async (engine, index) => {
        const own = requests.filter((_, number) => number % 3 !== index);
        const taken = await claimRequests(engine, BigInt(index + 1), own);
        return own.map(({ digest }) => digest).filter((digest) => !taken.has(digest));
      }),
    );
  const won = await claimAll();
  expect(won.flat().sort()).toEqual(requests.map(({ digest }) => digest).sort());
  expect(await claimAll()).toEqual(won);
});

it('keeps an old claim only while a process may hold a resend of it', async () => {
  const [engine] = engines;
  const ago = (minutes) => Date.now() - minutes * MINUTE;
  const requests = [5, 30, 65, 200].map((minutes) => ({ digest: `ago ${minutes}`, atMs: ago(minutes) }));
  await claimRequests(engine, 1n, requests);
  await forgetClaims(engine.cluster, [{ fromMs: ago(61), toMs: ago(60) }]);
  expect([...(await claimRequests(engine, 2n, requests))].sort()).toEqual(['ago 5', 'ago 65']);
});

it('keeps the note of a minute that a batch touches again while the leader takes it', async () => {
  const [loader, leader] = engines;
  await noteArrivals(loader.cluster, 'traces', [1, 2]);
  await takeArrivals(leader, () => noteArrivals(loader.cluster, 'traces', [2]));
  expect(await unmarkedMinutes(loader, 'traces')).toEqual([120]);
});

it.for([
  ['a name that the servers do not know', () => ({ cluster: 'unheard_of' }), /no cluster "unheard_of"/],
  ['too few nodes', ({ shards }) => ({ shards: shards.split(/[|,]/)[0] }), /--shards gives 1\./],
  ['shards in another order', ({ shards }) => ({ shards: shards.split(',').reverse() }), /another place/],
  [
    'the other way of replicating',
    ({ replication }) => ({ replication: replication === 'fanout' ? 'keeper' : 'fanout' }),
    /needs internal_replication/,
  ],
] as const)('refuses %s', async ([, change, message]) => {
  const engine = await openEngine(loadConfig({ ...store.flags, ...change(store.flags) }, {}));
  onTestFinished(() => engine.close());
  await expect(lock(engine, 'migration', async () => {})).rejects.toThrow(message);
});
