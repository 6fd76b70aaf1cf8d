import { afterAll, beforeAll, expect, test } from 'vitest';
import { send, service, span, text } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, searchOf, seriousViolations, setUpBrowser } from './browser.ts';
import { scrollToEnd } from './walk.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

beforeAll(async () => {
  truespan = await startTruespan();
  const database = [text('db.system', 'redis'), text('server.address', 'cart')];
  // Service n calls services 3n + 1 to 3n + 3.
  const fleet = Array.from({ length: 500 }, (_, n) =>
    service(
      `s${n}`,
      [span({ trace: 2, id: n + 1, parent: n === 0 ? undefined : Math.ceil(n / 3) })],
      'fleet',
    ),
  );
  await send(truespan.url, [
    service('web', [span({ trace: 1 })]),
    service('cart', [
      span({ trace: 1, id: 2, parent: 1, name: 'GET /items' }),
      span({ trace: 1, id: 3, parent: 2, kind: 3, attributes: database }),
    ]),
    ...fleet,
  ]);
});
afterAll(() => truespan?.stop());

test('a service is focused by keyboard, and is not confused with a database of its name', async () => {
  const page = await openPage(`${truespan.url}/map?env=production`);
  await page.getByRole('link', { name: 'cart (redis database)' }).waitFor();
  await page.getByRole('link', { name: 'cart (service)' }).press('Enter');
  await eventually(() => searchOf(page).service).toBe('cart');
  await eventually(() => firstCells(page, 'Operations')).toEqual(['web GET /']);
  expect(await seriousViolations(page)).toEqual([]);

  await link(page, 'Open service').click();
  await page.getByRole('heading', { name: 'cart', level: 1 }).waitFor();
  await scrollToEnd(page);
  await eventually(() => firstCells(page, 'Callers')).toEqual(['web']);
  await eventually(() => firstCells(page, 'Dependencies')).toEqual(['cart']);
});

test('500 services give a map with no overlaps, and a table of every call', async () => {
  const page = await openPage(`${truespan.url}/map?env=fleet`);
  await page.getByText('60 of 500 nodes').waitFor();
  const nodes = page.getByRole('link', { name: '(service)' });
  await eventually(() => nodes.count()).toBe(60);
  const boxes = await nodes.evaluateAll((all) => all.map((node) => node.getBoundingClientRect().toJSON()));
  const overlap = (a, b) =>
    a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  expect(boxes.filter((a) => boxes.some((b) => overlap(a, b)))).toEqual([]);

  await page.getByText('Table', { exact: true }).click();
  await eventually(() => page.getByRole('grid', { name: 'Calls' }).getAttribute('aria-rowcount')).toBe('500');
});
