import type { Page } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { startTruespan } from '../support/truespan.ts';
import { seriousViolations, setUpBrowser } from './browser.ts';
import { startDemo } from './demo.ts';
import { pageOf, walk } from './walk.ts';

const openPage = setUpBrowser();

/** Those that only a control opens. */
const VIEWS = [
  '/problems?view=resolved',
  '/problems?view=silences',
  '/logs?view=patterns',
  '/metric?view=promql&query=count(target_info)',
  '/metric?view=cardinality',
];

const LOOKS = [
  { colorScheme: 'light', width: 1440 },
  { colorScheme: 'dark', width: 900 },
] as const;

async function faultsOf(page: Page): Promise<string[]> {
  const faults = await page.getByRole('alert').allTextContents();
  const charts = page.getByRole('region').filter({ has: page.locator('.uplot') });
  const keep = page.getByRole('button', { name: 'Add to dashboard' });
  if (new URL(page.url()).pathname !== '/dashboard') {
    for (const chart of await charts.filter({ hasNot: keep }).all())
      faults.push(`${await chart.getAttribute('aria-label')} cannot be added to a dashboard`);
  }
  for (const { colorScheme, width } of LOOKS) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize({ width, height: 900 });
    faults.push(...(await seriousViolations(page)).map((violation) => `${colorScheme}: ${violation}`));
    if (await page.locator('main').evaluate((main) => main.scrollWidth > main.clientWidth))
      faults.push(`It scrolls sideways at ${width} pixels`);
  }
  return faults;
}

/** Returns the pages that it found. */
async function checkEveryPage(url: string, starts: string[]): Promise<string[]> {
  const page = await openPage(url);
  // Time stands still for the page's cache, so a request that is repeated is not a refresh.
  await page.addInitScript(() => {
    window.setInterval = (() => 0) as never;
    const loadedAt = Date.now();
    Date.now = () => loadedAt;
  });
  let asked: string[] = [];
  await page.reload();
  page.on('request', (request) => {
    if (request.url().includes('/api/')) asked.push(request.url() + (request.postData() ?? ''));
  });
  const pages: string[] = [];
  for await (const address of walk(page, starts)) {
    const repeats = asked.filter((each, index) => asked.indexOf(each) < index);
    expect.soft([...repeats, ...(await faultsOf(page))], address.href).toEqual([]);
    pages.push(pageOf(address));
    asked = [];
  }
  return pages;
}

test('with an empty store, every page is accessible, fits, and asks nothing twice', async () => {
  const truespan = await startTruespan();
  onTestFinished(() => truespan.stop());
  const pages = await checkEveryPage(truespan.url, ['/', '/compare', '/no-such-page']);
  expect(pages).toEqual(expect.arrayContaining(['/map', '/profiles', '/system']));
}, 900_000);

test('with the demo they are too, and each chart can be added to a dashboard', async () => {
  const truespan = await startDemo();
  onTestFinished(() => truespan.stop());
  const [a, b] = (await truespan.get('/api/spans', { q: 'service:checkout', limit: 200 })).spans
    .map(({ traceId }) => traceId)
    .filter((id, index, all) => all.indexOf(id) === index);
  const pages = await checkEveryPage(truespan.url, [
    '/',
    '/service?service=checkout',
    `/compare?a=${a}&b=${b}`,
    ...VIEWS,
  ]);
  const details = ['/traces/ID', '/statement', '/exception', '/problem', '/slo', '/alert', '/dashboard'];
  expect(pages).toEqual(expect.arrayContaining([...details, '/metric?metric']));
}, 1_200_000);
