import { setTimeout as sleep } from 'node:timers/promises';
import { launchChromium } from '../../test/support/chromium.ts';

interface Visit {
  /** From the address until the page last changed, with nothing left to fetch. */
  filledMs: number;
  apiRequests: number;
  /** As sent, and so compressed. */
  scriptBytes: number;
}

export interface Visitor {
  /** Loads the address with an empty cache. Fails if the page throws, or one of its requests fails. */
  visit(url: string): Promise<Visit>;
  stop(): Promise<void>;
}

const CALM_MS = 300;
const PATIENCE_MS = 60_000;

const WATCH_CHANGES = `new MutationObserver(() => { window.changedMs = performance.now(); })
  .observe(document, { subtree: true, childList: true })`;

const READ_STATE = `({
  isBusy: !document.querySelector('main') || !!document.querySelector('[aria-busy=true]'),
  filledMs: window.changedMs,
  calmMs: performance.now() - window.changedMs,
  fetched: performance.getEntriesByType('resource').map(({ name, encodedBodySize }) => ({ name, encodedBodySize })),
})`;

interface PageState {
  isBusy: boolean;
  filledMs: number;
  calmMs: number;
  fetched: { name: string; encodedBodySize: number }[];
}

export async function startVisitor(): Promise<Visitor> {
  const browser = await launchChromium();

  async function visit(url: string): Promise<Visit> {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    const problems: string[] = [];
    let inFlight = 0;
    page.on('request', () => inFlight++);
    page.on('requestfinished', () => inFlight--);
    page.on('requestfailed', () => inFlight--);
    page.on('pageerror', ({ message }) => problems.push(message));
    page.on('response', (response) => {
      if (response.status() >= 400) problems.push(`${response.url()} gave ${response.status()}`);
    });
    try {
      await page.addInitScript(WATCH_CHANGES);
      await page.goto(url, { timeout: PATIENCE_MS });
      for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(100)) {
        if (problems.length > 0) throw new Error(problems.join('\n'));
        if (inFlight > 0) continue;
        const state = await page.evaluate<PageState>(READ_STATE);
        if (inFlight === 0 && !state.isBusy && state.calmMs >= CALM_MS) return summarise(state);
      }
      throw new Error('The page was not filled within a minute.');
    } finally {
      await page.close();
    }
  }

  return { visit, stop: () => browser.close() };
}

function summarise({ filledMs, fetched }: PageState): Visit {
  return {
    filledMs,
    apiRequests: fetched.filter(({ name }) => name.includes('/api/')).length,
    scriptBytes: fetched.reduce(
      (sum, each) => sum + (each.name.endsWith('.js') ? each.encodedBodySize : 0),
      0,
    ),
  };
}
