import { afterAll, beforeAll, expect, test } from 'vitest';
import { eventually, link, panel, setUpBrowser } from './browser.ts';
import { HOSTILE, startWithHostileTelemetry } from './hostile-telemetry.ts';

const openPage = setUpBrowser();
let truespan: Awaited<ReturnType<typeof startWithHostileTelemetry>>;

beforeAll(async () => {
  truespan = await startWithHostileTelemetry();
});
afterAll(() => truespan?.stop());

const button = (within, name) => within.getByRole('button', { name, exact: true });

test('charts of an exception, an objective, a problem, a replay and a profile are drawn on a dashboard', async () => {
  const { id } = await truespan.post('/api/dashboards', {}, { name: 'Kept' });
  const [exception] = (await truespan.get('/api/exceptions', { from: 'now-1h' })).groups;
  const [problem] = (await truespan.get('/api/problems', { source: 'rule' })).problems;
  const charts = [
    [`/exception?id=${exception.id}`, 'Occurrences'],
    ['/slo?name=Up', 'Error budget left'],
    [`/problem?id=${problem.id}`, 'Error rate'],
    ['/alert?name=Failing', 'Replay'],
    ['/profiles', 'For each profiled second'],
  ];
  const page = await openPage(truespan.url);
  for (const [path, title] of charts) {
    await page.goto(truespan.url + path);
    await button(panel(page, title), 'Add to dashboard').click();
    await page.getByLabel('Title').fill(title);
    await page.getByRole('combobox', { name: 'Dashboard' }).click();
    await page.getByRole('option', { name: 'Kept' }).click();
    await button(page, 'Add').click();
    await link(page, 'Kept').waitFor();
  }
  const questions = async () =>
    (await truespan.get(`/api/dashboards/${id}`)).definition.panels.map(({ question }) => question);
  expect(await questions()).toMatchObject([
    { source: 'exception', id: exception.id },
    { source: 'slo', name: 'Up', measure: 'budget' },
    { source: 'spans', measure: 'errorRate', q: expect.stringMatching(/^service:.* AND endpoint:/) },
    { source: 'spans', measure: 'errorRate', groupBy: ['service', 'endpoint'] },
    { source: 'profiles', service: HOSTILE, type: 'cpu' },
  ]);

  await link(page, 'Kept').click();
  for (const [, title] of charts) {
    await panel(page, title).scrollIntoViewIfNeeded();
    await panel(page, title).getByRole('img').waitFor();
  }

  await button(page, 'Edit').click();
  await button(page, 'Edit Error budget left').click();
  await page.getByRole('combobox', { name: 'Measure' }).click();
  await page.getByRole('option', { name: 'Burn rate' }).click();
  await button(page, 'Apply').click();
  await button(page, 'Save').click();
  await eventually(async () => (await questions())[1].measure).toBe('burnRate');
});
