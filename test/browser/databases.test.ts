import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, firstCells, link, panel, searchOf, seriousViolations, setUpBrowser } from './browser.ts';
import { startDemo } from './demo.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startDemo>>;

beforeAll(async () => {
  truespan = await startDemo();
});
afterAll(() => truespan?.stop());

test("three clicks lead from the services, through checkout's slow statement, to a span that ran it", async () => {
  const page = await openPage(truespan.url);
  await link(page, 'checkout').click();
  await eventually(async () => (await firstCells(page, 'Statements'))[0]).toContain('coupon_redemptions');

  await panel(page, 'Statements')
    .getByRole('link', { name: /coupon_redemptions/ })
    .click();
  await eventually(() => page.locator('pre').textContent()).toBe(
    'select count(*) from coupon_redemptions where lower(user_id) = ? and redeemed_at > now() - interval ?',
  );
  await eventually(() => firstCells(page, 'Callers')).toContain('checkout');
  expect(await seriousViolations(page)).toEqual([]);

  await panel(page, 'Example traces').getByRole('link').first().click();
  await eventually(() => panel(page, 'Span details').textContent()).toContain("interval '90 days'");
});

test('choosing a database narrows the statements, and a repeated one leads to its traces', async () => {
  const page = await openPage(`${truespan.url}/databases`, { colorScheme: 'dark' });
  await page.getByRole('grid', { name: 'Databases' }).getByText('mysql').first().click();
  await eventually(async () => `${await firstCells(page, 'Statements')}`).toMatch(
    /^(?!.*coupon).*order_items/,
  );
  expect(searchOf(page).system).toBe('mysql');
  expect(await seriousViolations(page)).toEqual([]);

  await page
    .getByRole('grid', { name: 'Repeated statements' })
    .getByRole('link', { name: /order_items/ })
    .click();
  await panel(page, 'Traces that repeat it (N+1)').getByRole('link').first().click();
  await eventually(() => panel(page, 'Span details').textContent()).toContain('SELECT order_items');
});

test("a destination shows who consumes it, and a consumer's trace links to its producer and back", async () => {
  const page = await openPage(`${truespan.url}/messaging`);
  await page.getByRole('grid', { name: 'Destinations' }).getByText('kafka').first().click();
  const { system, destination } = searchOf(page);
  const { destinations } = await truespan.get('/api/messaging', { peer_system: system, peer: destination });
  const consumers = destinations[0].consumers.services.map(({ service }) => service);
  await eventually(async () => (await firstCells(page, 'Consumers')).sort()).toEqual(consumers.sort());
  expect(await seriousViolations(page)).toEqual([]);

  const linked = { q: 'kind:consumer AND peer:orders.placed', to: 'now-1m', limit: 1 };
  const [{ traceId, spanId }] = (await truespan.get('/api/spans', linked)).spans;
  await page.goto(`${truespan.url}/traces/${traceId}?span=${spanId}`);
  await panel(page, 'Span details')
    .getByRole('heading', { name: /^send / })
    .waitFor();
  await panel(page, 'Span details')
    .getByRole('link', { name: /^Span / })
    .click();
  await eventually(() => panel(page, 'Span details').textContent()).toContain('Linked from');
  await page.getByRole('button', { name: /^\d+ links?$/ }).click();
  const back = link(panel(page, 'Linked from'), `Span ${spanId} of trace ${traceId}`);
  await back.click({ trial: true });
  expect(await seriousViolations(page)).toEqual([]);
  await back.click();

  await eventually(() => searchOf(page).span).toBe(spanId);
  await page.getByRole('button', { name: 'Compare' }).click();
  await eventually(() => searchOf(page).a).toBe(traceId);
});
