import { afterAll, beforeAll, expect, test } from 'vitest';
import { MINUTE, send, service, span, spanId, text, traceId } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, searchOf, seriousViolations, setUpBrowser } from './browser.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

function thrown(type) {
  const attributes = [
    text('exception.type', `shop.${type}`),
    text('exception.message', '<b>No stock</b>'),
    text('exception.stacktrace', `shop.${type}\n\tat shop.Cart.pay(Cart.java:7)`),
  ];
  return { events: [{ name: 'exception', attributes }] };
}

beforeAll(async () => {
  truespan = await startTruespan();
  await send(truespan.url, [
    service('shop', [
      span({ trace: 1, name: 'order', ms: 20, ...thrown('SoldOut') }),
      span({ trace: 2, name: 'order', ms: 320, ...thrown('SoldOut') }),
      span({ trace: 2, id: 2, parent: 1, name: 'audit', ms: 300, ...thrown('Refused') }),
    ]),
  ]);
});
afterAll(() => truespan?.stop());

const button = (page, name) => page.getByRole('button', { name, exact: true });

test('an exception is opened, resolved, and marked when it returns', async () => {
  const page = await openPage(`${truespan.url}/exceptions`);
  await eventually(() => firstCells(page, 'Exceptions')).toEqual([
    'SoldOutNew<b>No stock</b>',
    'RefusedNew<b>No stock</b>',
  ]);
  expect(await seriousViolations(page)).toEqual([]);

  await link(page, 'SoldOut').click();
  await eventually(() => panel(page, 'Stack trace').innerText()).toContain('shop.Cart.pay');
  await eventually(() => firstCells(page, 'Sample traces')).toEqual(['order', 'order']);
  expect(await seriousViolations(page)).toEqual([]);
  await button(page, 'Resolve').click();
  await button(page, 'Reopen').waitFor();
  await page.goBack();
  await eventually(() => firstCells(page, 'Exceptions')).toEqual([expect.stringContaining('Refused')]);

  await send(truespan.url, [service('shop', [span({ trace: 3, ago: -4 * MINUTE, ...thrown('SoldOut') })])]);
  await page.reload();
  await eventually(() => firstCells(page, 'Exceptions')).toContainEqual(expect.stringContaining('Returned'));
});

test('two traces are compared, and a change leads to its span', async () => {
  const page = await openPage(`${truespan.url}/compare?a=${traceId(1)}`);
  await page.getByLabel('Trace B').fill(`${truespan.url}/traces/${traceId(2)}`);
  await button(page, 'Compare').click();
  await eventually(() => firstCells(page, 'Changes')).toEqual(['added']);
  expect(await seriousViolations(page)).toEqual([]);
  await link(panel(page, 'What changed from A to B'), '300 ms').click();
  await eventually(() => page.url()).toContain(`/traces/${traceId(2)}?span=${spanId(2)}`);
});

test('a view is saved, renamed, opened from the palette with its own scope, and deleted', async () => {
  const page = await openPage(`${truespan.url}/exceptions?find=sold&from=now-3h`);
  await button(page, 'Views').click();
  await page.getByLabel('Name for this view').fill('Stock');
  await button(page, 'Save').click();
  await button(page, 'Rename Stock').click();
  await page.getByLabel('New name').fill('Sold out');
  await page.keyboard.press('Enter');
  await button(page, 'Delete Sold out').waitFor();
  expect(await seriousViolations(page)).toEqual([]);

  await page.goto(`${truespan.url}/status?env=production`);
  await page.getByRole('button', { name: /Find a service/ }).click();
  await page.getByRole('option', { name: /Sold out/ }).click();
  await eventually(() => searchOf(page)).toEqual({ find: 'sold', from: 'now-3h' });

  await button(page, 'Views').click();
  await button(page, 'Delete Sold out').click();
  await button(page, 'Delete').click();
  await eventually(() => truespan.get('/api/views')).toEqual({ views: [] });
});
