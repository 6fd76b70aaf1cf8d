import { afterAll, beforeAll, expect, test } from 'vitest';
import { fromService, gauge } from '../support/metrics.ts';
import { apiAt, startTruespan } from '../support/truespan.ts';
import { eventually, firstCells, link, panel, searchOf, seriousViolations, setUpBrowser } from './browser.ts';

const openPage = setUpBrowser();
const token = 'an-admin-token-for-the-promql-test';
let truespan: Awaited<ReturnType<typeof startTruespan>>;
let api: ReturnType<typeof apiAt>;

beforeAll(async () => {
  truespan = await startTruespan({ args: ['--admin-token', token] });
  api = apiAt(truespan.url, { authorization: `Bearer ${token}` });
  const now = Math.floor(Date.now() / 1000);
  const points = Object.entries({ mail: 3, 'a.b$1': 40 }).flatMap(([queue, value]) =>
    [900, 600, 300, 120, 1].map((age) => ({ time: now - age, value, labels: { queue } })),
  );
  await api.post(
    '/v1/metrics',
    {},
    { resourceMetrics: [fromService('jobs', [gauge('queue.depth', points)])] },
  );
  await api.flush();
});
afterAll(() => truespan?.stop());

async function signedIn(path: string, options = {}) {
  const localStorage = [{ name: 'truespan.token', value: token }];
  const storageState = { cookies: [], origins: [{ origin: truespan.url, localStorage }] };
  return openPage(truespan.url + path, { storageState, ...options });
}

const button = (page, name) => page.getByRole('button', { name, exact: true });

test('an expression is completed under the token, run, narrowed to a series, and kept', async () => {
  const page = await signedIn('/metric?view=promql');
  const box = page.getByRole('textbox', { name: 'PromQL' });
  await box.pressSequentially('queue_d');
  await page.getByRole('option', { name: /^queue_depth/ }).waitFor();
  await page.getByRole('option', { name: /^queue_depth/ }).click();
  await page.keyboard.press('Enter');
  await eventually(() => firstCells(page, 'Series')).toEqual(['a.b$1', 'mail']);
  expect(searchOf(page).query).toBe('queue_depth');
  expect(await seriousViolations(page)).toEqual([]);

  await page.getByRole('grid', { name: 'Series' }).getByText('a.b$1').click();
  await eventually(() => firstCells(page, 'Series')).toEqual([expect.stringContaining('a.b$1')]);
  await page.goBack();
  await eventually(() => box.textContent()).toBe('queue_depth');

  await button(page, 'Add to dashboard').click();
  await page.getByLabel('Its name').fill('Queues');
  await button(page, 'Add').click();
  await link(page, 'Queues').click();
  await link(panel(page, 'queue_depth'), 'mail').waitFor();
});

test('Enter runs what was typed and Tab completes it, and neither leaves the list open', async () => {
  const page = await signedIn('/metric?view=promql');
  const box = page.getByRole('textbox', { name: 'PromQL' });
  const option = page.getByRole('option', { name: /^queue_depth/ });
  await box.pressSequentially('queue_d');
  await option.waitFor();
  await page.keyboard.press('Enter');
  await eventually(() => searchOf(page).query).toBe('queue_d');
  expect(await option.count()).toBe(0);

  await box.pressSequentially('e');
  await option.waitFor();
  // The editor ignores keys for a moment after the list opens.
  await eventually(() => box.press('Tab').then(() => box.textContent())).toBe('queue_depth');
  expect(await option.count()).toBe(0);
});

test.each(['Enter', 'blur'])('completions that arrive after %s do not open the list', async (leaving) => {
  const page = await signedIn('/metric?view=promql');
  const box = page.getByRole('textbox', { name: 'PromQL' });
  const held = [];
  await page.route('**/label/__name__/values*', (route) => held.push(route));
  await box.pressSequentially('queue_d');
  await eventually(() => held.length).toBeGreaterThan(0);
  await (leaving === 'blur' ? box.blur() : box.press(leaving));
  await Promise.all(held.map((route) => route.continue()));
  await eventually(() => searchOf(page).query).toBe('queue_d');
  expect(await seriousViolations(page)).toEqual([]);
  expect(await page.getByRole('listbox', { name: 'Completions' }).count()).toBe(0);
});

test('a mistake is shown in Prometheus’s words', async () => {
  const page = await signedIn('/metric?view=promql&query=rate(queue_depth)', { colorScheme: 'dark' });
  await eventually(() => page.getByRole('alert').textContent()).toContain('range vector');
  expect(await seriousViolations(page)).toEqual([]);
});

test('a panel is written in PromQL, with a variable of a label', async () => {
  const variables = [{ name: 'queue', source: 'promql', key: 'queue' }];
  const { id } = await api.post('/api/dashboards', {}, { name: 'Depths', variables });
  const page = await signedIn(`/dashboard?id=${id}`);
  const choose = async (label, option) => {
    await page.getByRole('combobox', { name: label, exact: true }).click();
    await page.getByRole('option', { name: option, exact: true }).click();
  };
  await button(page, 'Edit').click();
  await button(page, 'Add panel').click();
  await choose('Show as', 'Stat');
  await page.getByRole('dialog').getByText('PromQL').click();
  await page
    .getByRole('textbox', { name: 'PromQL' })
    .fill('sum(max_over_time(queue_depth{queue=~"$queue"}[$__range]))');
  await page.getByLabel('Title').fill('Depth');
  await button(page, 'Apply').click();
  await button(page, 'Save').click();
  await button(page, 'Edit').waitFor();
  const depth = () => panel(page, 'Depth').locator('a strong').textContent();
  await eventually(depth).toBe('43');
  await choose('queue', 'a.b$1');
  await eventually(depth).toBe('40');
});
