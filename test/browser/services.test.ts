import { afterAll, beforeAll, expect, test } from 'vitest';
import { MINUTE, send, service, span, spanId, text, traceId } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, searchOf, seriousViolations, setUpBrowser } from './browser.ts';

const MARKUP = '<img src=x onerror=alert(1)>/../&b="+';
const ALL = ['checkout', 'cron', 'cart', MARKUP];
const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

beforeAll(async () => {
  truespan = await startTruespan({ args: ['--anomalies', 'off'] });
  const many = (count, make) => Array.from({ length: count }, (_, n) => span(make(n + 1)));
  const marked = { name: MARKUP, attributes: [text(MARKUP, MARKUP)] };
  await send(truespan.url, [
    service('checkout', [
      ...many(30, (n) => ({ trace: n, name: 'POST /pay', ago: (n + 5) * MINUTE, ms: 100 + n })),
      ...many(10, (n) => ({ trace: 100 + n, name: 'GET /total', status: { code: n <= 4 ? 2 : 0 } })),
    ]),
    service(
      'cron',
      many(3, (n) => ({ trace: 200 + n, name: 'sweep', kind: 1 })),
    ),
    service(
      'cart',
      many(2, (n) => ({ trace: 300 + n })),
      'staging',
    ),
    service(MARKUP, [
      span({ trace: 400, ...marked, events: [marked], status: { code: 2, message: MARKUP } }),
    ]),
  ]);
});
afterAll(() => truespan?.stop());

const summary = (page) => panel(page, 'Summary').getByRole('definition').allTextContents();

test.each(['light', 'dark'])(
  'two clicks lead from the services to the slowest span, in %s',
  async (colorScheme) => {
    const page = await openPage(truespan.url, { colorScheme });
    await eventually(() => firstCells(page, 'Services')).toEqual(ALL.with(1, 'cronall spans'));
    expect(await seriousViolations(page)).toEqual([]);

    await link(page, 'checkout').click();
    await eventually(() => summary(page)).toEqual(expect.arrayContaining(['40', '10%']));
    await eventually(() => firstCells(page, 'Endpoints')).toEqual(['POST /pay', 'GET /total']);
    expect(await seriousViolations(page)).toEqual([]);

    await panel(page, 'Example traces').getByRole('link').first().click();
    await panel(page, 'Span details').getByText('130 ms', { exact: true }).waitFor();
    expect(page.url()).toBe(`${truespan.url}/traces/${traceId(30)}?span=${spanId(1)}`);
    expect(await seriousViolations(page)).toEqual([]);
  },
);

test('a number leads to its traces with the filters kept, through reload and Back', async () => {
  const page = await openPage(`${truespan.url}/service?service=checkout&from=now-3h&to=now&env=production`);
  await link(panel(page, 'Endpoints'), '40%').click();
  const scope = { from: 'now-3h', to: 'now', env: 'production' };
  const q = 'service:checkout AND endpoint:"GET /total" AND kind:(server OR consumer) AND status:error';
  await eventually(() => searchOf(page)).toEqual({ ...scope, q });
  await page.reload();
  await eventually(() => firstCells(page, 'Spans')).toEqual(Array(4).fill('GET /total'));

  await page.goBack();
  await eventually(async () => (await summary(page))[0]).toBe('40');
  expect(searchOf(page)).toEqual({ ...scope, service: 'checkout' });
});

test('the count of a service with no entry spans leads to all its spans', async () => {
  const page = await openPage(truespan.url);
  await link(page, '3').click();
  await eventually(() => firstCells(page, 'Spans')).toEqual(Array(3).fill('sweep'));
});

test('the pickers, the filter and the sort order live in the URL', async () => {
  const page = await openPage(truespan.url);
  await page.getByRole('button', { name: 'All environments' }).click();
  await page.getByRole('option', { name: 'staging' }).click();
  await eventually(() => firstCells(page, 'Services')).toEqual(['cart']);
  await page.getByRole('button', { name: 'staging' }).click();
  await page.getByRole('option', { name: 'All environments' }).click();

  await page.getByRole('button', { name: 'Last hour' }).click();
  await page.getByRole('button', { name: 'Last 6 hours' }).click();
  await page.getByRole('button', { name: 'Service', exact: true }).click();
  await page.getByRole('textbox', { name: 'Filter services' }).fill('T');
  await eventually(() => searchOf(page)).toEqual({ from: 'now-6h', to: 'now', sort: 'name', find: 'T' });
  await page.reload();
  await eventually(() => firstCells(page, 'Services')).toEqual([MARKUP, 'cart', 'checkout']);
});

test('a range is typed in local time', async () => {
  const page = await openPage(truespan.url, { timezoneId: 'Asia/Kolkata' });
  await page.getByRole('button', { name: 'Last hour' }).click();
  await page.getByLabel('From', { exact: true }).fill('2024-03-01T10:00');
  await page.getByLabel('To', { exact: true }).fill('2024-03-01T11:00');
  await page.getByRole('button', { name: 'Apply range' }).click();
  await eventually(() => searchOf(page)).toEqual({
    from: '2024-03-01T04:30:00Z',
    to: '2024-03-01T05:30:00Z',
  });
});

test('dragging across half a chart halves the window, in one step of history', async () => {
  const page = await openPage(`${truespan.url}/service?service=checkout`);
  const plot = panel(page, 'Rate').locator('.u-over');
  await plot.hover();
  const { x, y, width } = await plot.boundingBox();
  await page.mouse.move(x + width / 4, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + (width * 3) / 4, y + 20, { steps: 4 });
  await page.mouse.up();
  const minutes = () => (Date.parse(searchOf(page).to) - Date.parse(searchOf(page).from)) / MINUTE;
  await eventually(minutes).toBeCloseTo(30, -0.5);
  await page.goBack();
  await eventually(() => searchOf(page)).toEqual({ service: 'checkout' });
});

test('keys alone open a row, a service with no entry spans, and a pasted trace', async () => {
  const page = await openPage(truespan.url);
  await page.getByRole('grid').press('ArrowDown');
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'checkout' }).waitFor();

  await page.keyboard.press('Control+k');
  await page.getByRole('dialog').getByRole('combobox').fill('cro');
  await page.getByRole('option', { name: 'cron' }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press('Enter');
  await eventually(() => firstCells(page, 'Endpoints')).toEqual(['sweep']);

  await page.keyboard.press('Control+k');
  await page
    .getByRole('dialog')
    .getByRole('combobox')
    .fill(`00-${traceId(30).toUpperCase()}-${spanId(1)}-01`);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'POST /pay' }).waitFor();
});

test('markup in telemetry stays text on every page', async () => {
  const page = await openPage(truespan.url);
  const images = () => page.locator('main img').count();
  await link(page, MARKUP).waitFor();
  expect(await images()).toBe(0);
  await link(page, MARKUP).click();
  await eventually(() => firstCells(page, 'Endpoints')).toEqual([MARKUP]);
  expect(await images()).toBe(0);
  await link(panel(page, 'Example traces'), MARKUP).click();
  await panel(page, 'Span details').getByText(`error: ${MARKUP}`).waitFor();
  expect(await images()).toBe(0);
  expect(await page.title()).toBe(`${MARKUP} · Truespan`);
});

test('a failure shows its cause, and Retry recovers', async () => {
  const page = await openPage(`${truespan.url}/?from=teatime`);
  await eventually(() => page.getByRole('alert').innerText()).toMatch(/from|teatime/);
  expect(await seriousViolations(page)).toEqual([]);

  await page.route('**/api/services*', (route) => route.abort());
  await page.goto(`${truespan.url}/?from=now-1h&to=${new Date().toISOString()}`);
  await page.getByText('Truespan did not answer').waitFor();
  await page.unrouteAll();
  await page.getByRole('button', { name: 'Retry' }).click();
  await link(page, 'checkout').waitFor();
});
