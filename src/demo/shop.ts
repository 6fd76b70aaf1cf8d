import type { TraceRequest } from '../otlp/model.ts';
import { batchSpans } from './batches.ts';
import type { Operation } from './blueprint.ts';
import { type ExportedSpan, exportDrafts } from './draft.ts';
import { type Incident, scheduleIncidents } from './incidents.ts';
import { journeys, scheduledJob } from './journeys.ts';
import { createRandom } from './random.ts';
import { createSite, type Site } from './site.ts';
import { playVisit } from './visit.ts';

interface ShopOptions {
  seed?: number;
  /** Incidents lie in the hour before this time. */
  anchorMs: number;
  /** The day's mean, over all copies. A visit makes about 23 spans. */
  tracesPerSecond?: number;
  /** False gives healthy traffic with no deploys. */
  incidents?: boolean;
  /** Each copy of the shop adds 15 services. */
  copies?: number;
}

interface RequestOptions {
  fromMs: number;
  toMs: number;
  spansPerRequest?: number;
}

export interface Shop {
  incidents: Incident[];
  /**
   * The whole traces that end in [fromMs, toMs), oldest first. However a period is cut into windows, the
   * spans are the same. Requests share their resource and scope objects, so do not change them.
   */
  requests(options: RequestOptions): Generator<TraceRequest>;
}

const stagingShare = 0.08;
const lostRootShare = 0.1;
const secondsInDay = 86_400;

/** A made-up shop whose traffic depends only on the options. */
export function createShop(options: ShopOptions): Shop {
  const { seed = 1, anchorMs, tracesPerSecond = 3, copies = 1 } = options;
  const incidents = options.incidents === false ? [] : scheduleIncidents(anchorMs);
  const fleet = Array.from({ length: copies }, (_, copy) => {
    const suffix = copy === 0 ? '' : `-${copy + 1}`;
    return {
      production: createSite({
        seed,
        suffix,
        environment: 'production',
        incidents: copy === 0 ? incidents : [],
      }),
      staging: createSite({ seed, suffix, environment: 'staging', incidents: [] }),
    };
  });

  /** A second is always played whole, from a random stream of its own, so that windows agree. */
  function playSecond(second: number, { fromMs, toMs }: RequestOptions): ExportedSpan[] {
    const random = createRandom(seed, second);
    const spans: ExportedSpan[] = [];

    function play(operation: Operation, site: Site, offsetMs: number): void {
      const atMs = second * 1000 + Math.floor(offsetMs);
      const drafts = playVisit(operation, site, atMs, random);
      // A browser tab that closes early never sends its root span.
      if (operation.service.language === 'webjs' && random.chance(lostRootShare)) drafts.pop();
      const exported = exportDrafts(drafts, { second, offsetMs }, random);
      if (fromMs <= atMs && atMs < toMs) spans.push(...exported);
    }

    const meanGapMs = 1000 / (tracesPerSecond * dailyCycle(second));
    const nextGapMs = () => -Math.log(1 - random.fraction()) * meanGapMs;
    for (let offsetMs = nextGapMs(); offsetMs < 1000; offsetMs += nextGapMs()) {
      const copy = random.pick(fleet);
      const site = random.chance(stagingShare) ? copy.staging : copy.production;
      play(random.pickWeighted(journeys).operation, site, offsetMs);
    }
    for (const [index, { production }] of fleet.entries()) {
      if ((second + index) % scheduledJob.everySeconds !== 0) continue;
      play(scheduledJob.operation, production, random.fraction() * 1000);
    }
    return spans;
  }

  function* playWindow(window: RequestOptions): Generator<ExportedSpan[]> {
    for (let second = Math.floor(window.fromMs / 1000); second * 1000 < window.toMs; second++) {
      yield playSecond(second, window);
    }
  }

  return { incidents, requests: (window) => batchSpans(playWindow(window), window.spansPerRequest ?? 2048) };
}

/** A fifth above the mean at 18:00 UTC, and a fifth below at 06:00. */
function dailyCycle(second: number): number {
  return 1 - 0.2 * Math.sin((2 * Math.PI * (second % secondsInDay)) / secondsInDay);
}
