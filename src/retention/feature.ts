import type { Context, Feature, Job } from '../feature/feature.ts';
import type { Values } from '../feature/options.ts';
import { bytesOf, type Partition } from '../schema/partitions.ts';
import { believedTime } from '../state/believed-time.ts';
import { formatInstant } from '../time/text.ts';
import { floorTo, hours, type Instant, minutes } from '../time/time.ts';
import { keepWithinBudget } from './budget.ts';
import { enforceRetention } from './enforce.ts';
import type { retentionOptions } from './options.ts';
import { retentionRoutes } from './routes.ts';

type Config = Values<typeof retentionOptions>;

function describe(partitions: Partition[]): string {
  const ends = new Map(
    partitions.map(({ table, window }) => [table.name, formatInstant(window.to).slice(0, 10)]),
  );
  return `${bytesOf(partitions)} bytes: ${[...ends].map(([table, end]) => `${table} before ${end}`).join(', ')}`;
}

function budgetJob({ storage, log }: Context<Config>, budget: number): Job {
  let wasOver = false;
  return {
    name: 'disk budget',
    every: minutes(1),
    async run(now) {
      const { dropped, bytes } = await keepWithinBudget(storage, budget, now);
      if (dropped.length > 0) log.warn(`To keep within the disk budget, dropped ${describe(dropped)}.`);
      if (bytes > budget && !wasOver)
        log.warn(`Current data alone passes the disk budget of ${budget} bytes, and is never dropped.`);
      wasOver = bytes > budget;
    },
  };
}

/** Once in each hour, and soon after the start: in the embedded engine, nothing else drops what has expired. */
function retentionJob(context: Context<Config>): Job {
  let lastHour: Instant | undefined;
  return {
    name: 'retention',
    every: minutes(1),
    async run(now) {
      const hour = floorTo(now, hours(1));
      if (hour === lastHour) return;
      const expired = await enforceRetention(context.storage, await believedTime(context, now));
      if (expired.length > 0) context.log.info(`Expired ${describe(expired)}.`);
      lastHour = hour;
    },
  };
}

export const retentionFeature: Feature<Config> = {
  tables: [],
  routes: (app, { storage, config }) => retentionRoutes(app, storage, config.diskBudget),
  jobs: (context) => [
    retentionJob(context),
    ...(context.config.diskBudget === undefined ? [] : [budgetJob(context, context.config.diskBudget)]),
  ],
};
