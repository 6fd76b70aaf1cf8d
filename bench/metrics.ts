import type { QueryAnswer } from '../src/metrics/answers.ts';
import { WireWriter } from '../src/otlp/wire-writer.ts';
import { Export } from './metric-export.ts';
import { createPod, GENERATIONS, PODS_A_SERVICE, type Pod, REQUESTS, SERVICES } from './metric-fleet.ts';
import { type Question, type ReadRow, unalignedWindows } from './rows/row.ts';
import type { Generated, Subject, Traffic } from './subject.ts';

const dayMs = 86_400_000;
const pods = SERVICES * PODS_A_SERVICE;
const seriesAPod = 70;
const stepSeconds = 300;

const nanoseconds = (ms: number, micros = 0): bigint =>
  (BigInt(Math.floor(ms)) * 1000n + BigInt(micros)) * 1000n;

/**
 * A day of 100 pods, each exporting in its turn. Ten million points make that about once a minute, as SDKs do.
 * With the day's deploys, the request counter has 10,000 series. A request ends with the pod whose points fill it.
 */
function* generate(records: number, requestSize: number, traffic: Traffic = {}): Iterable<Generated> {
  const { hours = 24, nowMs = Date.now() } = traffic;
  const rounds = Math.ceil(records / (pods * seriesAPod));
  const intervalMs = Math.floor((hours * 3_600_000) / rounds);
  const firstMs = nowMs - rounds * intervalMs - 600_000;
  const running = new Map<number, { pod: Pod; generation: number; start: bigint }>();
  const begin = () => ({ out: new WireWriter(requestSize * 200), records: 0, samples: 0, fromMs: Infinity });
  let request = begin();
  for (let turn = 0; turn < rounds * pods; turn++) {
    const slot = turn % pods;
    const service = slot % SERVICES;
    const elapsedMs = (turn / pods) * intervalMs;
    const ms = Math.floor(firstMs + elapsedMs);
    // Services are deployed at different times, up to half a generation early or late.
    const shifted = (elapsedMs / dayMs) * GENERATIONS + (service / SERVICES - 0.5) * 0.9;
    const generation = Math.min(Math.max(Math.floor(shifted), 0), GENERATIONS - 1);
    let state = running.get(slot);
    if (state?.generation !== generation) {
      state = {
        pod: createPod(service, slot, generation),
        generation,
        start: nanoseconds(ms - intervalMs + 1),
      };
      running.set(slot, state);
    }
    // A timer fires a few milliseconds late, and Java's clock has microseconds.
    const time = nanoseconds(ms, state.pod.random.integer(0, 4000));
    const load = 1 + 0.6 * Math.sin((2 * Math.PI * elapsedMs) / dayMs);
    const { points, samples } = new Export(request.out, state.pod, { start: state.start, time, load });
    request.records += points;
    request.samples += samples;
    request.fromMs = Math.min(request.fromMs, ms);
    if (request.records < requestSize && turn < rounds * pods - 1) continue;
    const { out, ...counts } = request;
    yield { body: out.finish(), ...counts, toMs: ms + 5 };
    request = begin();
  }
}

/** Rates by service and step. */
type Rates = Map<string, number>;

const windowAndSeries = `
  WITH parseDateTimeBestEffort({from:String}) AS first, parseDateTimeBestEffort({to:String}) AS last,
    cityHash64(ResourceAttributes['service.instance.id'], Attributes) AS series`;
const points = `otel.otel_metrics_sum WHERE MetricName = '${REQUESTS}' AND TimeUnix >= first - 600 AND TimeUnix < last`;
const rates = `
  SELECT ServiceName AS service, point,
    sum(multiIf(NOT follows, if(StartTimeUnix >= first, Value, Value - lowest), Value < before, Value, Value - before))
      / (least(point + ${stepSeconds}, toUInt32(last)) - greatest(point, toUInt32(first))) AS rate`;
const pointOfRow = `if(TimeUnix < first, 0, intDiv(toUInt32(TimeUnix), ${stepSeconds}) * ${stepSeconds})`;
const predecessor = 'lagInFrame(Value) OVER run AS before, lagInFrame(true) OVER run AS follows';

/** The exporter keeps whole seconds only. */
const toSecond = (time = ''): string => time.replace(/\.\d+Z$/, 'Z');

/** The whole steps of the window. VictoriaMetrics counts up to and including a time, so it is asked for each step's last millisecond. */
function askVictoria({ from = '', to = '' }: Question): string {
  const [first, last] = [Math.ceil, Math.floor].map(
    (round, index) => round(Date.parse(index === 0 ? from : to) / 1000 / stepSeconds) * stepSeconds,
  ) as [number, number];
  return `/api/v1/query_range?${new URLSearchParams({
    query: `sum by ("service.name") (increase_pure({__name__="${REQUESTS}"}[${stepSeconds}s])) / ${stepSeconds}`,
    start: String(first + stepSeconds - 0.001),
    end: String(last - 0.001),
    step: String(stepSeconds),
    nocache: '1',
  })}`;
}

interface Matrix {
  data: { result: { metric: Record<string, string>; values: [seconds: number, value: string][] }[] };
}

const isNear = (rate: number, other: unknown): boolean => Math.abs(rate - Number(other)) <= 1e-9 * (1 + rate);

const dayOfRates: ReadRow<Rates> = {
  name: "A day's rate over 10,000 series, by service",
  target: 5,
  questions: (dataset) =>
    unalignedWindows(dataset).map(({ from, to }) => ({ from: toSecond(from), to: toSecond(to) })),
  path: (window) =>
    `/api/metrics/query?${new URLSearchParams({ ...window, metric: REQUESTS, agg: 'rate', groupBy: 'service', step: String(stepSeconds) })}`,
  fromTruespan: (body) =>
    new Map(
      (body as QueryAnswer).series.flatMap(({ group, points }) =>
        points.map(({ time, value }): [string, number] => [
          `${group.service} ${Date.parse(time) / 1000}`,
          Number(value),
        ]),
      ),
    ),
  peerQueries: {
    'each point against the one before': `${windowAndSeries} ${rates}
      FROM (
        SELECT ServiceName, StartTimeUnix, Value, Value AS lowest, ${pointOfRow} AS point, ${predecessor} FROM ${points}
        WINDOW run AS (PARTITION BY series, StartTimeUnix ORDER BY TimeUnix ROWS 1 PRECEDING))
      WHERE point > 0 GROUP BY service, point`,
    // It misses a reset that keeps its start time, of which this workload has none.
    "each step's highest against the one before": `${windowAndSeries} ${rates}
      FROM (
        SELECT ServiceName, StartTimeUnix, highest AS Value, lowest, point, ${predecessor} FROM (
          SELECT ServiceName, series AS id, StartTimeUnix, ${pointOfRow} AS point,
            max(Value) AS highest, min(Value) AS lowest FROM ${points}
          GROUP BY ServiceName, id, StartTimeUnix, point)
        WINDOW run AS (PARTITION BY id, StartTimeUnix ORDER BY point ROWS 1 PRECEDING))
      WHERE point > 0 GROUP BY service, point`,
  },
  fromPeer: (rows) =>
    new Map(
      (rows as { service: string; point: number | string; rate: number }[]).map(
        ({ service, point, rate }) => [`${service} ${point}`, rate],
      ),
    ),
  agree: (ours, theirs) =>
    ours.size > 0 &&
    ours.size === theirs.size &&
    [...ours].every(([key, rate]) => isNear(rate, theirs.get(key))),
  victoria: {
    paths: { increase_pure: askVictoria },
    agrees(ours, [answer]) {
      const { result } = (answer as Matrix).data;
      return (
        result.length === SERVICES &&
        result.every(({ metric, values }) =>
          values.every(([end, rate]) =>
            isNear(Number(rate), ours.get(`${metric['service.name']} ${Math.round(end) - stepSeconds}`)),
          ),
        )
      );
    },
  },
};

export const metricsSubject: Subject = {
  signal: 'metrics',
  table: 'metric_points',
  generate,
  rows: [dayOfRates],
};
