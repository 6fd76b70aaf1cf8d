import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { attempt } from '../output.ts';
import { inProject } from '../paths.ts';
import { startVisitor } from './browser.ts';
import { type Examples, windowOf } from './examples.ts';
import { type Question, signalOf } from './questions.ts';
import type { OpenStore } from './store.ts';
import { addressOf, NOTHING_TO_ASK, type Timing } from './timing.ts';

/** Read from the UI's source, so that a new page is not forgotten. */
function pagePaths(): string[] {
  return readdirSync(inProject('web/src/pages'))
    .map((folder) => inProject(`web/src/pages/${folder}/route.ts`))
    .filter(existsSync)
    .flatMap((file) =>
      Array.from(readFileSync(file, 'utf8').matchAll(/path: '(.+?)'/g), ([, path]) => path as string),
    );
}

/** The pages that need more than a window, and further views of some. */
function particularPages({ service, metric, traceIds, buckets, profile, ...ids }: Examples): Question[] {
  const [traceId, a, b] = traceIds.slice(-3);
  return [
    { path: '/service', query: { service } },
    { path: '/traces/$traceId', query: { traceId } },
    { path: '/compare', query: { a, b } },
    { path: '/changes', query: { service } },
    { path: '/outliers', query: { errors: true } },
    { path: '/statement', query: { id: ids.statement } },
    { path: '/exception', query: { id: ids.exception } },
    { path: '/problem', query: { id: ids.problem } },
    { path: '/dashboard', query: { id: ids.dashboard } },
    { path: '/slo', query: { name: 'Up' } },
    { path: '/profiles', query: { service: profile?.service, type: profile?.type } },
    { path: '/search', about: 'traces', query: { mode: 'traces', q: 'status:error' } },
    { path: '/map', about: 'of a service', query: { service } },
    { path: '/logs', about: 'patterns', query: { view: 'patterns' } },
    { path: '/metric', about: 'a histogram', query: { metric } },
    {
      path: '/metric',
      about: 'PromQL',
      query: { view: 'promql', query: buckets && `sum(rate(${buckets}[5m]))` },
    },
  ];
}

/** Each page is loaded once in a new tab, with an empty cache. */
export async function* timePages(store: OpenStore, examples: Examples, match: RegExp): AsyncIterable<Timing> {
  const particular = particularPages(examples);
  const plain = pagePaths().filter((path) => !particular.some((page) => page.path === path && !page.about));
  const { visit, stop } = await startVisitor();
  try {
    await attempt('Warming the browser', () => visit(`${store.readUrl}/setup`));
    for (const { path, about, query } of [...plain.map((path): Question => ({ path })), ...particular]) {
      const name = `\`${path}\`${about ? `, ${about}` : ''}`;
      if (!match.test(name)) continue;
      const address = addressOf(path, { ...windowOf(store, signalOf(path)), ...query });
      const seen = address && (await attempt(`The page ${name}`, () => visit(store.readUrl + address)));
      if (seen) yield { name, ms: seen.filledMs, note: `${seen.apiRequests} requests to the API` };
      else yield { name, note: address ? '**failed**' : NOTHING_TO_ASK };
    }
  } finally {
    await stop();
  }
}
