import { RUN_EVERY } from '../../src/anomalies/feature.ts';
import { SETTLE } from '../../src/anomalies/spells.ts';
import { inSeconds } from '../../src/time/time.ts';
import { createPlan, type Period, type Plan } from './plan.ts';
import { type Sink, Traffic } from './traffic.ts';
import { createTrees, DAY, type Tree } from './world.ts';

export interface Setting {
  seed: number;
  shape: string;
  /** Days before those that are scored. */
  historyDays: number;
  days: number;
  /** Hours from one incident of a tree to its next. */
  spacing: number;
}

/** The longest that a problem can take to open after the end of the minute that shows it. */
export const DELAY = (inSeconds(SETTLE) + inSeconds(RUN_EVERY)) / 60;

/** History is sampled down to about this many traces a second for each tree, but for its last hours. */
const HISTORY_RATE = 0.25;
const UNSAMPLED_LEAD = 120;

export class Simulation {
  readonly trees: Tree[];
  readonly period: Period;
  readonly plan: Plan;
  /** The first minute from which every trace is kept. */
  readonly wholeFrom: number;
  readonly traffic: Traffic[];

  constructor({ seed, shape, historyDays, days, spacing }: Setting) {
    const from = Math.round(historyDays * DAY);
    this.trees = createTrees(seed, shape);
    this.period = { from, to: from + Math.round(days * DAY), spacing: spacing * 60 };
    this.plan = createPlan(seed, this.trees, this.period);
    this.wholeFrom = Math.max(0, from - UNSAMPLED_LEAD);
    this.traffic = this.trees.map((tree) => new Traffic(seed, tree, this.plan));
  }

  /** Call it for each minute in turn, from 0. */
  play(minute: number, sink: Sink, some = this.traffic): void {
    for (const traffic of some) {
      const halvings = Math.max(0, Math.min(8, Math.round(Math.log2(traffic.tree.rate / HISTORY_RATE))));
      traffic.play(minute, minute < this.wholeFrom ? 2 ** halvings : 1, sink);
    }
  }
}
