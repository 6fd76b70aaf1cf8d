import { readFile } from 'node:fs/promises';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { spanId, traceId } from '../support/spans.ts';
import { eventually, panel, setUpBrowser } from './browser.ts';
import { HOSTILE, INHERITED, SCRIPT, startWithHostileTelemetry, TAG } from './hostile-telemetry.ts';
import { linksOf, pageOf, walk } from './walk.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startWithHostileTelemetry>>;

beforeAll(async () => {
  truespan = await startWithHostileTelemetry();
});
afterAll(() => truespan?.stop());

async function faultsOf(page: Page): Promise<string[]> {
  const links = await linksOf(page);
  return [
    ...(await page.locator('[data-injected]').evaluateAll((all) => all.map(({ outerHTML }) => outerHTML))),
    ...links.filter((href) => !/^https?:/.test(href)),
    ...(await page.getByRole('alert').allTextContents()),
    // What a lookup of an inherited name would print.
    ...((await page.locator('main').innerText()).match(/\[native code\]|\[object Object\]/g) ?? []),
  ];
}

/** A link that carries a filter is a kind of its own, since it must quote what it names. */
function kindOf(address: URL): string {
  const narrowed = ['label', 'endpoint', 'system'].filter((name) => address.searchParams.has(name));
  const lastField = address.searchParams.get('q')?.split(' AND ').at(-1).split(':')[0];
  return [pageOf(address), narrowed, lastField].join(' ');
}

test('every page shows it as text, and every kind of link on them leads to an answer', async () => {
  const page = await openPage(truespan.url);
  const grouped = [HOSTILE, ...INHERITED].flatMap((groupBy) => [
    `/explore?${new URLSearchParams({ groupBy })}`,
    `/metric?${new URLSearchParams({ metric: HOSTILE, groupBy })}`,
  ]);
  const starts = [
    '/',
    `/compare?a=${traceId(1)}&b=${traceId(100)}`,
    '/logs?view=patterns',
    '/metric?view=cardinality',
    ...grouped,
  ];
  const showing = new Set<string>();
  for await (const address of walk(page, starts, kindOf)) {
    expect.soft(await faultsOf(page), address.href).toEqual([]);
    if ((await page.locator('main').textContent()).includes(TAG)) showing.add(address.pathname.split('/')[1]);
  }
  const pages =
    'service traces compare map search explore changes exceptions exception databases statement messaging logs metric profiles problems problem';
  expect([...showing]).toEqual(expect.arrayContaining(['', ...pages.split(' ')]));
}, 1_200_000);

test('so do the details of a span and of a log record, and the palette', async () => {
  const page = await openPage(`${truespan.url}/traces/${traceId(1)}?span=${spanId(1)}`);
  for (const shown of [HOSTILE, SCRIPT, ...INHERITED])
    await eventually(() => panel(page, 'Span details').textContent()).toContain(shown);
  expect(await page.title()).toBe(`${HOSTILE} · Truespan`);

  await page.goto(`${truespan.url}/logs`);
  await page.getByRole('grid', { name: 'Log records' }).locator('.mono').first().click();
  await panel(page, 'Record').getByText(SCRIPT).first().waitFor();
  expect(await faultsOf(page)).toEqual([]);

  await page.keyboard.press('Control+k');
  await page.getByRole('dialog').getByRole('combobox').fill('<img');
  await page.getByRole('option', { name: TAG }).click();
  await page.getByRole('heading', { name: HOSTILE }).waitFor();
  expect(await faultsOf(page)).toEqual([]);
});

test.each(['spans', 'traces'])('no cell of the CSV of %s is a formula, and none is split', async (mode) => {
  const page = await openPage(`${truespan.url}/search?mode=${mode}&q=status:error`);
  await page.getByRole('button', { name: 'Export' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'CSV' }).click(),
  ]);
  const csv = await readFile(await download.path(), 'utf8');
  const cells = [...csv.matchAll(/"((?:[^"]|"")*)"|[^,\r\n]+/g)].map(
    ([whole, quoted]) => quoted?.replaceAll('""', '"') ?? whole,
  );
  expect(cells).toContain(`'${HOSTILE}`);
  expect(cells.filter((cell) => /^\s*[=+@-]/.test(cell))).toEqual([]);
});
