import { expect, it } from 'vitest';
import { startInProcess } from '../../../test/support/in-process.ts';
import { counter, DELTA, fromService, hoursAgo } from '../../../test/support/metrics.ts';

it("takes `http.target` for the route of a server's metric that has no other", async ({ onTestFinished }) => {
  const truespan = await startInProcess();
  onTestFinished(truespan.stop);
  const time = hoursAgo(1);
  const points = [
    { time, value: 1, labels: { 'http.target': '/orders/<id>' } },
    { time, value: 2, labels: { 'http.target': '/carts/7', 'http.route': '/carts/<id>' } },
  ];
  const names = ['http.server.calls', 'http.client.calls'];
  const metrics = names.map((name) => counter(name, points, { temporality: DELTA }));
  await truespan.sendJson('metrics', { resourceMetrics: [fromService('shop', metrics)] });

  async function byRoute(metric) {
    const query = { metric, agg: 'increase', groupBy: 'route', from: 'now-3h' };
    const { series } = await truespan.get('/api/metrics/query', query);
    return Object.fromEntries(series.map(({ group, total }) => [group.route, total]));
  }
  expect(await byRoute('http.server.calls')).toEqual({ '/orders/<id>': 1, '/carts/<id>': 2 });
  expect(await byRoute('http.client.calls')).toEqual({ '': 1, '/carts/<id>': 2 });
});
