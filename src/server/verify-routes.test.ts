import { expect, it, onTestFinished } from 'vitest';
import { startInProcess } from '../../test/support/in-process.ts';
import { log, logsOf } from '../../test/support/logs.ts';
import { MINUTE } from '../../test/support/spans.ts';

it('keeps a difference in /metrics while other hours are verified, until it is repaired', async () => {
  const truespan = await startInProcess();
  onTestFinished(truespan.stop);
  await truespan.sendJson('logs', { resourceLogs: [logsOf('shop', [log('sold', { ago: 200 * MINUTE })])] });
  await truespan.execute('INSERT INTO log_levels_1h SELECT * FROM log_levels_1h');
  async function gaugeAfter(query) {
    await truespan.post('/api/verify', query);
    return (await (await fetch(`${truespan.url}/metrics`)).text()).match(
      /^truespan_verify_differences (.*)/m,
    )[1];
  }
  expect(await gaugeAfter({})).toBe('1');
  expect(await gaugeAfter({ from: 'now-1h' })).toBe('1');
  expect(await gaugeAfter({ repair: true })).toBe('0');
});
