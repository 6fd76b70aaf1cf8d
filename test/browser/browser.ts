import axe from 'axe-core';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../support/chromium.ts';

/** Starts one Chromium for the file. A page that throws, or calls another host, fails its test. */
export function setUpBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());

  return async function openPage(url, options = {}) {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, ...options });
    page.setDefaultTimeout(20_000);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => {
      if (message.text().includes('Content Security Policy')) problems.push(message.text());
    });
    page.on('request', (request) => {
      if (new URL(request.url()).origin !== new URL(url).origin) problems.push(request.url());
    });
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Like `expect`, but reads again until the page has caught up. */
export const eventually = (read) => expect.poll(read, { timeout: 20_000 });

export const searchOf = (page) => Object.fromEntries(new URL(page.url()).searchParams);
export const panel = (page, name) => page.getByRole('region', { name, exact: true });
export const link = (within, name) => within.getByRole('link', { name, exact: true });

/** The text of the first cell in each row of a table. */
export const firstCells = (page, name) =>
  page.getByRole('grid', { name }).locator('[role=gridcell]:first-child').allTextContents();

export async function seriousViolations(page) {
  await eventually(() => page.locator('[aria-busy=true]').count()).toBe(0);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run()');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}
