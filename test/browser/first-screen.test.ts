import { expect, onTestFinished, test } from 'vitest';
import { log, logsOf, sendLogs } from '../support/logs.ts';
import { MINUTE, send, service, span } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, seriousViolations, setUpBrowser } from './browser.ts';

const openPage = setUpBrowser();

async function emptyTruespan(args = []) {
  const truespan = await startTruespan({ args });
  onTestFinished(() => truespan.stop());
  return truespan;
}

test('the first screen gives the settings, and gives way to the first span by itself', async () => {
  const { url } = await emptyTruespan();
  const page = await openPage(url);
  await page.getByText('Waiting for the first span').waitFor();
  expect(await panel(page, 'Settings').innerText()).toContain(`OTEL_EXPORTER_OTLP_ENDPOINT=${url}`);
  await panel(page, 'Settings').getByText('Collector').click();
  expect(await panel(page, 'Settings').innerText()).toContain(`endpoint: ${url}`);
  expect(await seriousViolations(page)).toEqual([]);

  await sendLogs(url, [logsOf('first', [log('hello')])]);
  await link(page, 'See the logs.').waitFor();
  await send(url, [service('first', [span({ trace: 1 })])]);
  await eventually(() => firstCells(page, 'Services')).toEqual(['first']);
});

test('an empty window offers a jump to older data, and a rejected span is reported', async () => {
  const { url } = await emptyTruespan();
  const spans = [span({ trace: 1, ago: 300 * MINUTE }), span({ trace: 0 })];
  await send(url, [service('nightly', spans)]);
  const page = await openPage(url);
  await page.getByRole('button', { name: 'Jump to the newest data' }).click();
  await eventually(() => firstCells(page, 'Services')).toEqual(['nightly']);

  await page.getByText('Rejected spans: 1').waitFor();
  await link(page, 'See why').click();
  await eventually(() => panel(page, 'Senders').innerText()).toMatch(
    /127\.0\.0\.1.*1 span.*rejected: .*trace/is,
  );
  await eventually(() => panel(page, 'Disk and coverage').innerText()).toContain('spans');
  await page.getByRole('button', { name: 'Verify the last 3 hours' }).click();
  await page.getByText('Every rollup agrees').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
});
