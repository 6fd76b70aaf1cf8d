import type { Page } from 'playwright-core';

/** Call it before the work begins. The function that it gives returns once the page has nothing left to load or draw. */
export function watchLoading(page: Page): () => Promise<void> {
  const open = new Set();
  let begun = 0;
  page.on('request', (request) => open.add(request) && begun++);
  page.on('requestfinished', (request) => open.delete(request));
  page.on('requestfailed', (request) => open.delete(request));
  return async () => {
    await page.locator('main').waitFor();
    for (let before = -1, busy = true; busy || open.size > 0 || begun !== before; ) {
      before = open.size === 0 ? begun : -1;
      busy = await page.evaluate(async () => {
        // Without the timeout, a headless page that draws nothing may never be called back.
        await new Promise((resolve) => setTimeout(() => requestIdleCallback(resolve, { timeout: 500 }), 100));
        return document.querySelector('[aria-busy=true]') !== null;
      });
    }
  };
}

/** Panels below the fold load only then. */
export async function scrollToEnd(page: Page): Promise<void> {
  await page.locator('main h1').waitFor();
  await page.locator('main').evaluate((main) => main.scrollTo(0, main.scrollHeight));
}

/** The page that an address opens, whatever it asks. */
export function pageOf({ pathname, searchParams }: URL): string {
  const view = searchParams.get('view') ?? (searchParams.has('metric') ? 'metric' : undefined);
  return pathname.replace(/[0-9a-f]{32}/, 'ID') + (view ? `?${view}` : '');
}

export const linksOf = (page: Page): Promise<string[]> =>
  page.locator('a[href]').evaluateAll((all) => all.map(({ href }) => href));

/**
 * Goes to the given addresses, and then to all that their links lead to, but only to one address of each kind. So a
 * new page is tested as soon as anything links to it.
 */
export async function* walk(page: Page, starts: string[], kindOf = pageOf): AsyncGenerator<URL> {
  const settled = watchLoading(page);
  const { origin } = new URL(page.url());
  const queue = starts.map((start) => new URL(start, origin));
  const seen = new Set(queue.map(kindOf));
  await settled();
  for (const address of queue) {
    await page.evaluate((href) => history.pushState(history.state, '', href), address.href);
    await settled();
    if (address.pathname === '/service') await scrollToEnd(page).then(settled);
    for (const found of (await linksOf(page)).map((href) => new URL(href))) {
      if (found.origin !== origin || found.pathname.startsWith('/api/') || seen.has(kindOf(found))) continue;
      seen.add(kindOf(found));
      queue.push(found);
    }
    yield address;
  }
}
