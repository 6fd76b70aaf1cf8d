import { afterAll, beforeAll, expect, test } from 'vitest';
import { createMeter } from '../../src/demo/metrics.ts';
import { createShop } from '../../src/demo/shop.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, searchOf, seriousViolations, setUpBrowser } from './browser.ts';
import { scrollToEnd } from './walk.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

const DURATION = 'http.server.request.duration';

beforeAll(async () => {
  truespan = await startTruespan();
  const send = (signal: string, request: object) =>
    fetch(`${truespan.url}/v1/${signal}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(request),
    });
  const window = { fromMs: Date.now() - 180_000, toMs: Date.now() };
  const meter = createMeter();
  for (const request of createShop({ anchorMs: window.toMs, tracesPerSecond: 2, incidents: false }).requests(
    window,
  )) {
    meter.observe(request);
    await send('traces', request);
  }
  for (const request of meter.requests(window)) await send('metrics', request);
  await truespan.flush();
});
afterAll(() => truespan?.stop());

async function aggregatesOffered(page) {
  await page.getByRole('combobox', { name: 'Aggregate' }).click();
  await page.getByRole('option').first().waitFor();
  return page.getByRole('option').allTextContents();
}

test('a receiver’s database that no span names is listed apart, and left out by a filter on callers', async () => {
  const page = await openPage(`${truespan.url}/databases`);
  await eventually(() => firstCells(page, 'Known only from metrics')).toContain(
    'reports-db.production.svc:5432 postgresql',
  );
  expect(await seriousViolations(page)).toEqual([]);
  await page.goto(`${truespan.url}/databases?service=checkout`);
  await eventually(() => panel(page, 'Known only from metrics').textContent()).toContain(
    'which service calls',
  );
});

test('the catalogue leads to a counter, which offers no mean', async () => {
  const page = await openPage(`${truespan.url}/metric`);
  await page.getByRole('textbox', { name: 'Find a metric' }).fill('cpu.TIME');
  await eventually(() => firstCells(page, 'Metrics')).toEqual(['process.cpu.time', 'system.cpu.time']);
  expect(await seriousViolations(page)).toEqual([]);
  await link(page, 'system.cpu.time').click();
  expect(await aggregatesOffered(page)).toEqual(['Rate', 'Increase', 'Last']);

  await page.goto(`${truespan.url}/metric?metric=system.cpu.time&agg=avg`);
  await eventually(() => page.getByRole('alert').textContent()).toContain('avg means nothing');
});

test('a group narrows the question, and an exemplar opens its span', async () => {
  const page = await openPage(`${truespan.url}/metric?metric=${DURATION}`, { colorScheme: 'dark' });
  await page.getByRole('combobox', { name: 'Group by' }).fill('service');
  await page.keyboard.press('Enter');
  await page.keyboard.press('Escape');
  await page.getByRole('grid', { name: 'Groups' }).getByText('checkout').click();
  await eventually(() => searchOf(page).label).toBe('service=checkout');
  await eventually(() => page.getByRole('grid', { name: 'Groups' }).textContent()).toMatch(/All[\d.]+ m?s$/);
  expect(await seriousViolations(page)).toEqual([]);

  await page
    .getByTitle(/in checkout. Open its trace/)
    .last()
    .click();
  await eventually(() => panel(page, 'Span details').textContent()).toContain('POST /v1/checkouts');
  await page.goBack();
  await panel(page, 'Exemplars').getByRole('link').first().click();
  await eventually(() => panel(page, 'Span details').textContent()).toContain('POST /v1/checkouts');
});

test('the cardinality report leads to the values of the label that adds most', async () => {
  const page = await openPage(`${truespan.url}/metric?view=cardinality&service=frontend`);
  const driver = link(page, 'http.route');
  await driver.waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await driver.click();
  await eventually(() => firstCells(page, 'Groups')).toContain('/search');
});

test('a service shows latency from spans and from metrics apart, beside its runtime and hosts', async () => {
  const page = await openPage(`${truespan.url}/service?service=checkout`);
  await eventually(() => panel(page, 'Span latency').textContent()).toContain('From spans');
  await scrollToEnd(page);
  for (const title of ['Mean latency, from metrics', 'JVM memory', 'Host CPU time']) {
    await panel(page, title).getByRole('img').waitFor();
    expect(await panel(page, title).textContent()).toContain('From metrics');
  }
  expect(await firstCells(page, `${DURATION} by route`)).toEqual(['/v1/checkouts']);
  expect(await panel(page, 'Goroutines').count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);

  await link(page.getByRole('main'), 'Profiles').click();
  await eventually(() => page.url()).toContain('/profiles?service=checkout');
});
