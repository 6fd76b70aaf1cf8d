import { expect, it } from 'vitest';
import { ceilingOf } from './ceiling.ts';
import { runInMemory } from './in-memory.ts';
import { formatResults } from './report.ts';
import { score } from './score.ts';
import { Simulation } from './simulation.ts';
import { runThroughOtlp } from './through-otlp.ts';
import { parseShape } from './world.ts';

const mean = (numbers) => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
const setting = { seed: 1, shape: '1x1,1x2', historyDays: 0.1, days: 0.21, spacing: 2.5 };

it('finds planted incidents through OTLP as it does in memory, and names their causes', async () => {
  const stored = await runThroughOtlp(setting, { every: 120, causesAfter: 5 });
  const times = ({ outcomes }) => outcomes.map(({ alarm }) => alarm?.opened);
  expect(times(stored)).toEqual(times(runInMemory(setting)));
  expect(stored.falseAlarms).toEqual([]);

  const plain = stored.outcomes.filter(({ incident }) => !incident.kind.endsWith(' 3%'));
  expect(plain.length).toBeGreaterThan(1);
  expect(plain.map(({ alarm, isCauseFirst }) => alarm !== undefined && isCauseFirst !== false)).not.toContain(
    false,
  );
  expect(formatResults([stored])).toContain('True cause first');
}, 180_000);

it('plants incidents of the size that it says, whatever their cause', () => {
  const simulation = new Simulation({ seed: 2, shape: '4x3', historyDays: 0, days: 8, spacing: 2.5 });
  const requestsTo = (service, request) =>
    request.service === service ? [request] : request.calls.flatMap((call) => requestsTo(service, call));
  const sizes = { 'errors 1% to 3%': [], 'latency 1.5x': [] };
  for (const { kind, service, start } of simulation.plan.incidents.filter(({ kind }) => kind in sizes)) {
    const [before, during] = [-16, 1].map((offset) => {
      const requests = [];
      for (let minute = 0; minute < 15; minute++)
        simulation.play(Math.floor(start) + offset + minute, (root) =>
          requests.push(...requestsTo(service, root)),
        );
      return mean(requests.map(({ ms, failed }) => (kind === 'latency 1.5x' ? ms : Number(failed))));
    });
    sizes[kind].push([before, during]);
  }
  expect(mean(sizes['errors 1% to 3%'].map(([before]) => before))).toBeCloseTo(0.01, 2);
  expect(mean(sizes['errors 1% to 3%'].map(([, during]) => during))).toBeCloseTo(0.03, 2);
  expect(mean(sizes['latency 1.5x'].map(([before, during]) => during / before))).toBeCloseTo(1.5, 1);
});

it('counts a problem of the wrong signal, service or time as false', () => {
  const { trees, plan, period } = new Simulation({ ...setting, shape: '1x1,1x1' });
  const [{ service, start, end, kind }] = plan.incidents;
  const right = { id: '', kind: kind.split(' ')[0], service: service.name, opened: start + 1 };
  const wrong = [{ kind: 'logs' }, { service: 'other' }, { opened: start - 1 }, { opened: end + 6 }];
  const result = score(trees, plan, period, [right, ...wrong.map((change) => ({ ...right, ...change }))]);
  expect(result.outcomes[0].alarm).toBe(right);
  expect(result.falseAlarms).toHaveLength(wrong.length);
});

it('refuses a shape that it cannot read', () => {
  expect(parseShape('0.5x2, 12x1')).toEqual([
    { rate: 0.5, size: 2 },
    { rate: 12, size: 1 },
  ]);
  for (const text of ['', '3', '0x2', '3x0']) expect(() => parseShape(text)).toThrow('is no tree');
});

it('works out the ceiling that the binomial distribution gives', () => {
  const step = { kind: 'errors 1% to 3%', tree: { errorShare: 0.01 }, start: 0, full: 0 };
  expect([1, 2, 3, 5].map((rate) => Math.round(100 * ceilingOf(step, rate)))).toEqual([12, 44, 75, 96]);
  expect(ceilingOf({ ...step, kind: 'errors ramp to 3%', full: 60 }, 1)).toBeGreaterThan(0.75);
});
