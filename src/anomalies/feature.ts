import type { Context, Feature, Job } from '../feature/feature.ts';
import type { Values } from '../feature/options.ts';
import { type Instant, now, seconds } from '../time/time.ts';
import type { anomalyOptions } from './options.ts';
import { Watcher } from './watcher.ts';

/** Most runs find that no minute has ended, and cost nothing. */
export const RUN_EVERY = seconds(5);

export const anomaliesFeature: Feature<Values<typeof anomalyOptions>> = {
  tables: [],
  routes() {},
  jobs(context) {
    if (!context.config.anomalies) return [];
    const watcher = new Watcher(context);
    const name = 'anomalies';
    const run: Job['run'] = (at, abort) =>
      context.storage.lock(name, () => watcher.run(at, abort), { abort });
    return [{ name, every: RUN_EVERY, run }];
  },
};

/** Opens and ends the problems that the job would have, had it been running since a time in the last hours. */
export function replayAnomalies(context: Context, from: Instant): Promise<void> {
  return new Watcher(context).run(now(), undefined, from);
}
