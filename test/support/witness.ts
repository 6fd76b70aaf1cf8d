import { expect } from 'vitest';
import { log, logsOf } from './logs.ts';
import { counter, DELTA, fromService } from './metrics.ts';
import { service, span } from './spans.ts';
import type { apiAt } from './truespan.ts';

type Api = ReturnType<typeof apiAt>;

const firstSecond = Math.floor(Date.now() / 1000) - 600;

/** Sends each signal through a fault, and remembers what was acknowledged. */
export class Witness {
  private sent = 0;
  private readonly acknowledged = { traces: 0, logs: 0, metrics: 0 };

  /** One call between two services, one log record and one point. Returns the three answers. */
  async send(truespan: Api) {
    const trace = ++this.sent;
    const point = { start: firstSecond + (trace - 1) / 100, time: firstSecond + trace / 100, value: 1 };
    const requests = {
      traces: {
        resourceSpans: [
          service('front', [span({ trace, kind: 3 })]),
          service('back', [span({ trace, id: 2, parent: 1 })]),
        ],
      },
      logs: { resourceLogs: [logsOf('back', [log(`order ${trace}`)])] },
      metrics: {
        resourceMetrics: [fromService('back', [counter('orders', [point], { temporality: DELTA })])],
      },
    };
    const answers = [];
    for (const [signal, request] of Object.entries(requests)) {
      const { status, body } = await truespan.call('POST', `/v1/${signal}`, {}, request);
      if (status === 200 && !body.partialSuccess) this.acknowledged[signal]++;
      answers.push({ status, message: body.message ?? body.partialSuccess?.errorMessage ?? '' });
    }
    return answers;
  }

  /** Sends once more, and then finds each acknowledged record once: in raw rows, rollups and derived tables. */
  async expectAllStored(truespan: Api): Promise<void> {
    expect(await this.send(truespan)).toEqual(Array(3).fill({ status: 200, message: '' }));
    await truespan.flush();
    const hour = Math.floor(firstSecond / 3600) * 3600;
    const [from, to] = [hour - 3600, hour + 7200].map((second) => new Date(second * 1000).toISOString());
    const total = async (path: string, query = {}) =>
      (await truespan.get(path, { from, to, step: 3600, ...query })).series[0]?.total;
    const { storage, spool } = await truespan.get('/api/status');
    const { traces, logs, metrics } = this.acknowledged;
    expect({
      rows: Object.fromEntries(storage.tables.map(({ name, rows }) => [name, rows])),
      calls: (await total('/api/rollup/red'))?.calls,
      edge: (await truespan.get('/api/topology', { from, to })).edges[0]?.calls,
      logs: await total('/api/logs/counts'),
      increase: await total('/api/metrics/query', { metric: 'orders', agg: 'increase' }),
      spool,
      differences: (await truespan.post('/api/verify')).differences,
    }).toMatchObject({
      rows: { spans: 2 * traces, logs, metric_points: metrics },
      calls: traces,
      edge: traces,
      logs,
      increase: metrics,
      spool: { batches: 0, refusedBatches: [], problem: null },
      differences: [],
    });
  }
}
