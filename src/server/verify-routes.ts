import { z } from 'zod';
import type { App } from '../api/app.ts';
import { flag, parameters, parseWindow } from '../api/parameters.ts';
import { SIGNAL_NAMES } from '../api/signals.ts';
import { derivedHours, verifyDerived } from '../derived/verify.ts';
import { sumBy } from '../lists/lists.ts';
import { type Verdict, verdictSchema, verify } from '../rollup/verify.ts';
import { hoursOf, hoursWithRows } from '../rollup/verify-hours.ts';
import { isAggregate } from '../schema/ddl.ts';
import type { Storage } from '../schema/storage.ts';
import { formatWindow } from '../time/text.ts';
import { intersect, isEmpty, now } from '../time/time.ts';
import { clientGone } from './client-gone.ts';
import { DERIVATIONS, TABLES } from './features.ts';

const tags = ['Operations'];
const aggregates = TABLES.filter(isAggregate);

/** `told` gets what each hour's latest comparison found, since a store is verified a few hours at a time. */
export function verifyRoutes(
  app: App,
  storage: Storage,
  told: (found: Pick<Verdict, 'differences'>) => void,
): void {
  let known: Verdict['differences'] = [];

  app.get(
    '/api/verify/hours',
    {
      schema: {
        tags,
        summary: 'The hours that hold data, for verifying a few at a time',
        querystring: parameters({}),
        response: { 200: z.object({ hours: z.array(z.object({ from: z.string(), to: z.string() })) }) },
      },
    },
    async () => {
      const found = [
        ...(await hoursWithRows(storage, aggregates)),
        ...(await derivedHours(storage, DERIVATIONS)),
      ];
      const hours = hoursOf(found).map(formatWindow);
      known = known.filter(({ from }) => hours.some((hour) => hour.from === from));
      return { hours };
    },
  );

  app.post(
    '/api/verify',
    {
      schema: {
        tags,
        summary: 'Compares each rollup with its source, in each hour that the window touches',
        querystring: parameters({
          from: z.string().default('1970-01-01T00:00:00Z'),
          to: z.string().default('now+1d'),
          repair: flag.describe('Also inserts what is lacking, and takes away what is too much.'),
        }),
        response: { 200: verdictSchema },
      },
    },
    async ({ query }, reply) => {
      const options = { window: parseWindow(query, now()), repair: query.repair, signal: clientGone(reply) };
      const verdicts: Verdict[] = [];
      // Apart, so that a signal is compared only in the hours in which it has rows.
      for (const signal of SIGNAL_NAMES) {
        const own = aggregates.filter((table) => table.signal === signal);
        if (own.length > 0) verdicts.push(await verify(storage, own, options));
      }
      verdicts.push(await verifyDerived(storage, DERIVATIONS, options));
      const verdict = {
        compared: sumBy(verdicts, ({ compared }) => compared),
        differences: verdicts.flatMap(({ differences }) => differences),
      };
      const isOutside = (hour: { from: string; to: string }): boolean =>
        isEmpty(intersect(parseWindow(hour, now()), options.window));
      known = [...known.filter(isOutside), ...verdict.differences];
      told({ differences: known });
      return verdict;
    },
  );
}
