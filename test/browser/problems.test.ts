import { afterAll, beforeAll, expect, test } from 'vitest';
import { requestSpans, steadily } from '../support/requests.ts';
import { MINUTE, send } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, seriousViolations, setUpBrowser } from './browser.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

const rules = [{ name: '<b>Failing</b>', measure: 'errorRate', groupBy: 'service', above: '20%' }];

beforeAll(async () => {
  // An anomaly of the same service would lead the group, and fold the rule's problem away.
  truespan = await startTruespan({ args: ['--anomalies', 'off', '--rules', JSON.stringify(rules)] });
  // The traffic runs on into the future, so that it fails for as long as the tests take.
  const origin = Math.floor(Date.now() / MINUTE) * MINUTE;
  const failing = (index, minute) => ({ service: 'pay', failed: minute >= -10 && index % 2 === 0 });
  await send(truespan.url, requestSpans(steadily(origin, [-30, 9], 4, failing)));
});
afterAll(() => truespan?.stop());

const button = (page, name) => page.getByRole('button', { name, exact: true });

test('an objective is made, read, changed and deleted', async () => {
  const page = await openPage(`${truespan.url}/slos`);
  await button(page, 'New objective').click();
  await page.getByLabel('Name', { exact: true }).fill('Pay is up');
  await page.getByRole('combobox', { name: 'Service', exact: true }).fill('pay');
  await page.getByLabel('Target').fill('0.5');
  await page.getByLabel('A fast burn').selectOption('false');
  await button(page, 'Save').click();
  await eventually(() => page.getByRole('alert').textContent()).toMatch(/such as 99.9/);
  expect(await seriousViolations(page)).toEqual([]);
  await page.getByLabel('Target').fill('99');
  await button(page, 'Save').click();
  await eventually(() => firstCells(page, 'Objectives')).toEqual(['Pay is upExhausted']);

  await link(page, 'Pay is up').click();
  await page.getByRole('img', { name: /Error budget left/ }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Edit').click();
  await page.getByLabel('Target').fill('50');
  await button(page, 'Save').click();
  await page.getByText('Met', { exact: true }).waitFor();
  await button(page, 'Delete').click();
  await button(page, 'Delete for good').click();
  await page.getByText('No objectives yet').waitFor();
});

test('a rule is replayed while it is edited, and then saved', async () => {
  const page = await openPage(`${truespan.url}/alert`);
  await panel(page, 'It would have fired 1 time').waitFor();
  await page.getByLabel('Threshold', { exact: true }).fill('90');
  await eventually(() => panel(page, 'Replay').textContent()).toMatch(/Write 5%/);
  await page.getByLabel('Threshold', { exact: true }).fill('90%');
  await page.getByText('It would not have fired in this window.').waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByLabel('Name', { exact: true }).fill('Nearly all fail');
  await button(page, 'Save').click();
  await link(page, 'Nearly all fail').waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await link(page, 'Nearly all fail').click();
  expect(await page.getByLabel('Threshold', { exact: true }).inputValue()).toBe('90%');
});

test('the worker opens a problem, which is acknowledged, silenced and resolved', async () => {
  const title = '<b>Failing</b>: pay';
  const opened = async () => (await truespan.get('/api/problems', { source: 'rule' })).problems;
  // The worker evaluates once a minute, and may have just done so when the spans arrived.
  await expect.poll(opened, { timeout: 150_000, interval: 1000 }).toHaveLength(1);
  const page = await openPage(`${truespan.url}/problems`);
  await button(page, `Acknowledge: ${title}`).click();
  await page.getByText('Acknowledged', { exact: true }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await page.goto(`${truespan.url}/problem?id=${(await opened())[0].id}`);
  await page.getByRole('img', { name: 'Error rate over time' }).waitFor();
  await button(page, `Silence: ${title}`).click();
  await page.getByRole('menuitem', { name: 'For an hour' }).click();
  await page.getByText('Silenced', { exact: true }).waitFor();
  await button(page, `Resolve: ${title}`).click();
  await eventually(() => panel(page, 'About').textContent()).toMatch(/Resolved.*by/);
  expect(await seriousViolations(page)).toEqual([]);
  await link(page, 'The spans that failed').click();
  await page.getByRole('grid').first().waitFor();

  await page.goto(`${truespan.url}/problems?view=silences`);
  await page.getByLabel('Service', { exact: true }).fill('pay');
  await page.getByLabel('From (empty').fill('2099-01-01T02:00');
  await page.getByLabel('Until').fill('2099-01-01T03:00');
  await page.getByLabel('Repeat').selectOption('weekly');
  await button(page, 'Add silence').click();
  await eventually(() => panel(page, 'Silences').textContent()).toMatch(
    /Scheduledpay.*60 min, weekly.*ActiveOne problem/,
  );
  expect(await seriousViolations(page)).toEqual([]);
}, 240_000);
