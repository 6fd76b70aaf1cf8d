import { describe, expect, it } from 'vitest';
import { createRandom } from '../demo/random.ts';
import { Fleet } from './fleet.ts';
import { DAY } from './history.ts';

const ORIGIN = 1000 * DAY;
const HEALTHY = { rate: 1200, errors: 0.01, ms: 100, weight: 1 };
const SIGMA = 0.6;

/** A minute's sums, drawn from their normal approximations, which is far cheaper than drawing each request. */
function draw(random, { rate, errors, ms, weight }) {
  const normal = () => Math.log(random.logNormal(1, 1));
  const around = (mean) => Math.max(0, Math.round(mean + normal() * Math.sqrt(mean)));
  const spans = around(rate / weight);
  const calls = spans * weight;
  const log = Math.log(ms) + (normal() * SIGMA) / Math.sqrt(spans);
  return {
    minutes: 1,
    spans,
    calls,
    errors: Math.min(spans, around(spans * errors)) * weight,
    ms: calls * Math.exp(log + SIGMA ** 2 / 2),
    msSquares: calls * Math.exp(2 * log + 2 * SIGMA ** 2),
    logs: calls * log,
    logSquares: calls * (log ** 2 + SIGMA ** 2),
  };
}

/** `at(minute, service)` says how a minute differs from a healthy one. Minutes in the result count from 0. */
function watch(length, at, { seed = 1, services = ['cart'], every = length, from = 0 } = {}) {
  const random = createRandom(seed, 0);
  const fleet = new Fleet(ORIGIN + from);
  const found = new Map();
  let samples = [];
  for (let minute = 0; minute < length; minute++) {
    for (const service of services) {
      const tally = draw(random, { ...HEALTHY, ...at(minute, service) });
      if (tally.spans > 0) samples.push({ service, env: '', minute: ORIGIN + minute, tally });
    }
    if (minute >= from && (minute + 1) % every !== 0 && minute + 1 < length) continue;
    if (minute < from) fleet.addMinutes(samples);
    else {
      const { episodes, silences } = fleet.advance(samples, ORIGIN + minute + 1);
      for (const { service, signal = 'silence', start, opened, closed } of [...episodes, ...silences]) {
        const times = { start: start - ORIGIN, opened: opened - ORIGIN, closed: closed && closed - ORIGIN };
        found.set(`${service} ${signal} ${opened}`, { service, signal, ...times });
      }
    }
    samples = [];
  }
  return [...found.values()].sort((a, b) => a.opened - b.opened);
}

const between = (from, to, change) => (minute) => (from <= minute && minute < to ? change : {});

describe.each([1, 2, 3])('with seed %i', (seed) => {
  it.each([
    ['errors', { errors: 0.03 }],
    ['latency', { ms: 150 }],
    ['traffic', { rate: 400 }],
    ['traffic', { rate: 0 }],
    ['traffic', { rate: 4000 }],
  ])('a step in %s to %o is one episode, with its start and end', (signal, change) => {
    const [episode, ...others] = watch(200, between(120, 150, change), { seed });
    expect(others).toEqual([]);
    expect(episode.signal).toBe(signal);
    expect(Math.abs(episode.start - 120)).toBeLessThanOrEqual(1);
    expect(episode.opened).toBeLessThanOrEqual(124);
    expect(episode.closed).toBeGreaterThan(150);
    expect(episode.closed).toBeLessThanOrEqual(160);
  });

  it.each([
    ['getting faster', between(120, 200, { ms: 20 })],
    ['failing less', between(120, 200, { errors: 0 })],
    ['a sure but small slowdown', between(120, 200, { ms: 115 })],
    ['two bad minutes', between(120, 122, { errors: 0.5, ms: 900, rate: 300 })],
    ['a change in sampling', between(120, 200, { weight: 64 })],
    ['half a millisecond more', (minute) => ({ ms: minute < 120 ? 0.4 : 0.9 })],
    [
      'a service that starts slowly',
      (minute) => ({ rate: Math.min(1200, 60 * minute), ms: minute < 9 ? 300 : 100 }),
    ],
  ])('%s is no episode', (_, at) => {
    expect(watch(200, at, { seed })).toEqual([]);
  });

  it('an earlier incident in a short record does not hide the next', () => {
    const at = (minute) => ({
      ...between(80, 120, { ms: 200 })(minute),
      ...between(280, 300, { ms: 150 })(minute),
    });
    expect(watch(300, at, { seed }).map(({ start }) => start)).toEqual([80, 280]);
  });

  it('a service that wanders widely is given room', () => {
    const wandering = (minute) => ({ ms: 100 * 1.35 ** Math.sin(minute / 25) });
    expect(watch(DAY, wandering, { seed, from: 600 })).toEqual([]);
  });

  it('a ramp over two hours is found before it has reached 1.5 times', () => {
    const ramp = (minute) => ({ ms: 100 + (50 * Math.max(0, minute - 400)) / 120 });
    expect(watch(520, ramp, { seed })).toMatchObject([{ signal: 'latency' }]);
  });

  it('catching up gives what a run at every minute gives', () => {
    const at = (minute) => ({
      ...between(50, 70, { errors: 0.04 })(minute),
      ...between(90, 130, { ms: 170 })(minute),
    });
    const eachMinute = watch(300, at, { seed, every: 1 });
    expect(eachMinute).toHaveLength(2);
    for (const every of [7, 60, 300]) expect(watch(300, at, { seed, every })).toEqual(eachMinute);
  });
});

it('takes a nightly job for an episode only on the first night', () => {
  const nightly = (minute) => between(485, 520, { rate: 4000, ms: 200 })(minute % DAY);
  const episodes = watch(4 * DAY, nightly);
  expect(episodes.map(({ signal }) => signal).sort()).toEqual(['latency', 'traffic']);
  expect(Math.max(...episodes.map(({ opened }) => opened))).toBeLessThan(DAY);
});

it('finds the same thing at another time of day, and worse than usual at that time', () => {
  const nightly = (minute) => between(485, 520, { ms: 200 })(minute % DAY);
  const lastDay = (from, ms) => (minute) => ({
    ...nightly(minute),
    ...between(3 * DAY + from, 3 * DAY + from + 30, { ms })(minute),
  });
  for (const [from, ms] of [
    [900, 200],
    [490, 400],
  ]) {
    const episodes = watch(4 * DAY, lastDay(from, ms), { from: 3 * DAY });
    expect(episodes).toMatchObject([{ signal: 'latency', start: 3 * DAY + from }]);
  }
});

it('knows a weekly job from the week before', () => {
  const weekly = (minute) => between(600, 640, { ms: 250 })(minute % (7 * DAY));
  expect(watch(8 * DAY, weekly, { from: 7 * DAY })).toEqual([]);
});

it.each([
  ['errors', 600, { errors: 0.2 }],
  ['traffic', 600, { rate: 300 }],
  ['latency', 625, { ms: 250 }],
  ['latency', 585, { ms: 250 }],
])('is not blinded to %s at minute %i by an incident at 600 the week before', (signal, start, change) => {
  const at = (minute) => ({
    ...between(600, 630, change)(minute),
    ...between(start, start + 20, change)(minute - 7 * DAY),
  });
  const [episode] = watch(7 * DAY + 660, at, { from: 7 * DAY + 500 });
  expect(episode.signal).toBe(signal);
  expect(episode.opened - 7 * DAY - start).toBeLessThanOrEqual(4);
});

it.each([603, 607, 609])('knows a weekly job or lull that begins at minute %i', (start) => {
  for (const [length, change] of [
    [25, { ms: 250 }],
    [600, { rate: 300 }],
  ]) {
    const weekly = (minute) => between(start, start + length, change)(minute % (7 * DAY));
    expect(watch(7 * DAY + 1190, weekly, { from: 7 * DAY + 500 })).toEqual([]);
  }
});

it('keeps a lasting slowdown open for hours, and then takes it as usual', () => {
  const [episode, ...others] = watch(DAY, between(400, DAY, { ms: 200 }));
  expect(others).toEqual([]);
  expect(episode.closed - episode.start).toBeGreaterThan(6 * 60);
});

it('keeps a silent service open, where a quieter one becomes usual', () => {
  expect(watch(600, between(120, 600, { rate: 0 }))).toMatchObject([{ closed: undefined }]);
  expect(watch(600, between(120, 600, { rate: 300 }))[0].closed).toBeLessThan(240);
});

it('gives one silence, and no episode, when many services stop at once', () => {
  const services = ['a', 'b', 'c', 'd', 'e', 'f'];
  expect(watch(200, between(120, 140, { rate: 0 }), { services })).toEqual([
    { service: undefined, signal: 'silence', start: 120, opened: 123, closed: 141 },
  ]);
  const onlyOne = (minute, service) => (service === 'c' ? between(120, 140, { rate: 0 })(minute) : {});
  expect(watch(200, onlyOne, { services })).toMatchObject([{ service: 'c', signal: 'traffic' }]);
});

it('does not take its own downtime for a drop in traffic', () => {
  expect(watch(200, between(112, 120, { rate: 0 }), { from: 119 })).toEqual([]);
});

it('leaves the traffic of a service that comes and goes alone', () => {
  expect(watch(600, (minute) => ({ rate: minute % 60 < 25 ? 1200 : 0 }))).toEqual([]);
});
