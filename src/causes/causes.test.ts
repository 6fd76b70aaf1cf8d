import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { hoursAgo, plantedTraffic } from '../../test/support/planted-traffic.ts';
import { MINUTE } from '../../test/support/spans.ts';
import { report } from '../problems/report.ts';
import { fromMillis } from '../time/time.ts';

const originMs = hoursAgo(6);
const START = 30;

/** Each service has its own trouble from `START` on. */
function visit(minute, random) {
  const bad = minute >= START;
  const zone = random.pick(['a', 'b', 'c']);
  const versionFrom = (deployed) => (minute >= deployed ? '2' : '1');
  const ledgerFails = bad && random.chance(0.3);
  const isReport = random.chance(0.3);
  const provider = random.pick(['acme', 'say "no"', 'zeta']);
  const refused = bad && provider === 'say "no"';
  const throws = bad && random.chance(0.3);
  const throwing = (does) => ({ failed: does, exception: does ? 'FreshError' : undefined });
  const added = { statement: 'SELECT * FROM coupons', ms: 80 };
  return [
    { service: 'deployed', version: versionFrom(START), ms: bad ? 40 : 20 },
    {
      service: 'queries',
      version: versionFrom(START),
      calls: [{ statement: 'SELECT 1', ms: 5 }, ...(bad ? [added] : [])],
    },
    { service: 'leaks', version: versionFrom(10), ms: 20 + Math.max(0, minute - 10) },
    {
      service: 'front',
      version: versionFrom(START),
      failed: ledgerFails,
      calls: [
        { service: 'healthy' },
        { service: 'ledger', failed: ledgerFails, calls: [{ statement: 'SELECT 2', failed: ledgerFails }] },
      ],
    },
    { service: 'zoned', zone, version: versionFrom(START - 1), ms: bad && zone === 'b' ? 100 : 20 },
    { service: 'pays', attributes: { kind: provider }, failed: refused },
    { service: 'throws', ...throwing(throws) },
    { service: 'creeps', ...throwing(minute >= 8 && zone !== 'a' && (bad || !isReport)) },
    { service: 'brings', version: versionFrom(START), ...throwing(throws) },
    { service: 'throws-later', version: versionFrom(START), ...throwing(throws && minute >= START + 5) },
    {
      service: 'mystery',
      version: versionFrom(15),
      zone,
      name: isReport ? 'GET /report' : 'GET /',
      ms: (bad ? 2 : 1) * (isReport ? 100 : 20),
    },
    { service: 'too-late', version: versionFrom(START + 5), ms: bad ? 60 : 20 },
    { service: 'caller', version: versionFrom(START), calls: bad ? [] : [{ service: 'forsaken' }] },
  ];
}

let truespan: Awaited<ReturnType<typeof startInProcess>>;
beforeAll(async () => {
  truespan = await startInProcess({ anomalies: 'off' });
  await truespan.sendJson('traces', plantedTraffic({ originMs, to: START + 30, perMinute: 12 }, visit));
}, 60_000);
afterAll(() => truespan.stop());

async function causesOf(service, kind, since = fromMillis(originMs + START * MINUTE)) {
  const title = `${service} ${kind} ${since}`;
  const finding = {
    key: title,
    since,
    source: 'rule',
    kind,
    severity: 'warning',
    service,
    title,
    reason: '',
    evidence: [],
  };
  await report(truespan.core.storage, { detector: title, now: fromMillis(Date.now()), findings: [finding] });
  const { problems } = await truespan.get('/api/problems');
  const answer = await truespan.get(
    `/api/problems/${problems.find((each) => each.title === title).id}/causes`,
  );
  return {
    ...answer,
    names: answer.hypotheses.map(({ kind, subject, support }) => `${support} ${kind} ${subject}`),
  };
}

describe('the first hypothesis', () => {
  it('is a deploy that came with the trouble', async () => {
    const { names, hypotheses, meta } = await causesOf('deployed', 'latency');
    expect(names).toEqual(['strong deploy 2']);
    expect(meta.tables).toContain('spans');
    const changes = await truespan.get('/api/changes', hypotheses[0].evidence[0].link.parameters);
    expect(changes).toMatchObject({ verdict: 'changed', before: { version: '1' }, after: { version: '2' } });
  });

  it('is a deploy that brings a slow statement, ahead of the database', async () => {
    const { names, hypotheses } = await causesOf('queries', 'latency');
    expect(names).toEqual(['strong deploy 2', 'strong dependency queries-db']);
    expect(JSON.stringify(hypotheses[0].evidence)).toContain('from coupons');
  });

  it('is an earlier deploy, weakly, when things have worsened ever since', async () => {
    expect((await causesOf('leaks', 'latency')).names).toEqual(['weak deploy 2']);
  });

  it('is the furthest dependency that fails, though the service was deployed just then', async () => {
    const { names, hypotheses } = await causesOf('front', 'errors');
    expect(names[0]).toBe('strong dependency ledger-db');
    expect(names.slice(1).sort()).toEqual(['weak dependency ledger', 'weak deploy 2']);
    const { spans } = await truespan.get('/api/spans', {
      ...hypotheses[0].evidence[0].link.parameters,
      limit: 1000,
    });
    const [{ failed }] = await truespan.select(
      "SELECT toFloat64(count()) AS failed FROM spans WHERE service = 'ledger' AND kind = 'client' AND status = 'error'",
    );
    expect(spans).toHaveLength(failed);
    const ids = hypotheses.flatMap(({ evidence }) => evidence.map(({ id }) => id));
    expect(ids).toEqual(ids.map((_, index) => `E${index + 1}`));
  });

  it('is a zone, ahead of a deploy to all zones', async () => {
    expect((await causesOf('zoned', 'latency')).names[0]).toBe('strong attribute cloud.availability_zone=b');
  });

  it("is a span's attribute, whatever its name and text", async () => {
    const { names, hypotheses } = await causesOf('pays', 'errors');
    expect(names).toEqual(['strong attribute kind=say "no"']);
    expect(hypotheses[0].evidence[1].text).toBe(
      'With it, the error share went from 0% to 100%. Without it, the error share went from 0% to 0%.',
    );
  });

  it('is a new exception, also for a problem that does not say what is amiss', async () => {
    expect((await causesOf('throws', 'metric')).names).toEqual(['strong exception FreshError']);
  });

  it('is a new exception that was already common before the problem', async () => {
    expect((await causesOf('creeps', 'errors')).names).toEqual(['strong exception FreshError']);
  });

  it('is a deploy that brings an exception, but not one that ran without it at first', async () => {
    const both = ['strong deploy 2', 'strong exception FreshError'];
    expect((await causesOf('brings', 'errors')).names).toEqual(both);
    expect((await causesOf('throws-later', 'errors')).names).toEqual(both.toReversed());
  });

  it('for lost traffic is the deploy of the caller that stopped', async () => {
    expect((await causesOf('forsaken', 'traffic')).names).toEqual([
      'strong deploy 2',
      'strong caller caller',
    ]);
  });
});

describe('no suspect is named', () => {
  it.each([
    ['for an endpoint that was always slow, or a deploy that ran well', 'mystery', 'latency'],
    ['for a deploy that came after the trouble', 'too-late', 'latency'],
    ['for a healthy service', 'healthy', 'errors'],
    ['for a service that does not exist', "no'such", 'latency'],
  ])('%s', async (_, service, kind) => {
    expect((await causesOf(service, kind)).names).toEqual([]);
  });

  it('for a problem of no service, and it says why', async () => {
    const { names, meta } = await causesOf(undefined, 'no-data');
    expect(names).toEqual([]);
    expect(meta.warnings).toEqual(['This problem names no service, so nothing was compared.']);
  });
});

it('does not know a problem that was never reported', async () => {
  expect((await fetch(`${truespan.url}/api/problems/0000/causes`)).status).toBe(404);
});
