import { get } from 'node:http';
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { send, service, span } from '../support/spans.ts';
import { startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, setUpBrowser } from './browser.ts';
import { watchLoading } from './walk.ts';

const BUDGET_BYTES = 300_000;
const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startTruespan>>;

beforeAll(async () => {
  truespan = await startTruespan();
  await send(truespan.url, [service('checkout', [span({ trace: 1 })])]);
});
afterAll(() => truespan?.stop());

/** The body as it crosses the wire, which `fetch` would decompress. */
function wireBody(url: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    get(url, { headers: { 'accept-encoding': 'gzip' } }, (response) =>
      response.toArray().then((chunks) => resolve(Buffer.concat(chunks)), reject),
    ).on('error', reject);
  });
}

// Besides the first page, those that a notification or a colleague's link opens.
test.each(['/', '/problems', '/service?service=checkout'])(
  '%s loads under 300 kB of script',
  async (path) => {
    const page = await openPage(truespan.url + path);
    await page.locator('main h1').waitFor();
    await watchLoading(page)();
    const loaded = await page.evaluate(() =>
      performance.getEntriesByType('resource').map(({ name }) => name),
    );
    const bodies = await Promise.all([...new Set(loaded)].filter((url) => url.endsWith('.js')).map(wireBody));
    expect(Buffer.concat(bodies.map((body) => gunzipSync(body))).length).toBeGreaterThan(BUDGET_BYTES);
    expect(Buffer.concat(bodies).length).toBeLessThan(BUDGET_BYTES);
  },
);

test.each([
  ['/', 'Services', 'checkout', '/api/services'],
  ['/service?service=checkout', 'Endpoints', 'GET /', '/api/rollup/red'],
])('%s fills its main table while all other answers are held back', async (path, table, cell, route) => {
  const page = await openPage(`${truespan.url}/setup`);
  await page.route('**/api/**', async (request) => {
    if (new URL(request.request().url()).pathname === route) await request.continue();
  });
  await page.goto(truespan.url + path);
  await eventually(() => firstCells(page, table)).toEqual([cell]);
});
