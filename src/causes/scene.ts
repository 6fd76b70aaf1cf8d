import type { Meta } from '../api/meta.ts';
import type { Reading } from '../rollup/reading.ts';
import type { Storage } from '../schema/storage.ts';
import { allOf, term } from '../search/write.ts';
import { formatInstant } from '../time/text.ts';
import { hours, type Instant, minutes, type Window } from '../time/time.ts';
import type { Red, RedAnswer } from '../traces/answers.ts';
import { type Dimensions, parseQuestion, type SpanQuestion } from '../traces/question.ts';
import { findRed } from '../traces/red.ts';
import type { CitedEvidence, Hypothesis } from './answers.ts';
import type { Pair } from './figures.ts';

/** How long before a problem its cause may lie. A leak can take this long to show. */
export const LOOK_BACK = hours(2);

export type Evidence = Omit<CitedEvidence, 'id'>;

/** A hypothesis before it is ranked. `score` lies between 0 and 1, and is a rank, not a probability. */
export interface Suspect extends Omit<Hypothesis, 'support' | 'evidence'> {
  score: number;
  /** Of a deploy. */
  time?: Instant;
  evidence: Evidence[];
}

export interface Sources {
  reading: Reading;
  storage: Storage;
  dimensions: Dimensions;
}

export const formatWindow = ({ from, to }: Window): { from: string; to: string } => ({
  from: formatInstant(from),
  to: formatInstant(to),
});

/** The times and the environment of one problem, and what has been read about them. */
export class Scene {
  readonly metas: Meta[] = [];

  constructor(
    readonly sources: Sources,
    readonly env: string | undefined,
    readonly windows: Pair<Window>,
  ) {}

  get envs(): string[] | undefined {
    return this.env === undefined ? undefined : [this.env];
  }

  /** Keeps the `meta` of an answer for that of the whole. */
  async noted<Answer extends { meta: Meta }>(pending: Promise<Answer>): Promise<Answer> {
    const answer = await pending;
    this.metas.push(answer.meta);
    return answer;
  }

  /** The entry spans of a service that meet a filter. */
  requests(service: string, window: Window, q?: string): SpanQuestion {
    const { dimensions, reading } = this.sources;
    const query = { ...formatWindow(window), service: [service], env: this.envs, q };
    return parseQuestion({ ...query, kind: ['server', 'consumer'] }, dimensions, reading.now);
  }

  async measure(service: string, window: Window, q?: string): Promise<Red> {
    const wanted = { maxGroups: 1, quantiles: [0.9] };
    const { series } = await this.noted(
      findRed(this.sources.reading, this.requests(service, window, q), wanted),
    );
    return (series[0] as (typeof series)[number]).total;
  }

  /** The service's requests in each minute that has some. */
  async byMinute(service: string, window: Window): Promise<RedAnswer['series'][number]['points']> {
    const wanted = { maxGroups: 1, withoutQuantiles: true, resolution: { step: minutes(1) } };
    const { series } = await this.noted(
      findRed(this.sources.reading, this.requests(service, window), wanted),
    );
    return series[0]?.points ?? [];
  }

  async compare(service: string, q?: string): Promise<Pair<Red>> {
    return this.onBoth((window) => this.measure(service, window, q));
  }

  async onBoth<Side>(read: (window: Window) => Promise<Side>): Promise<Pair<Side>> {
    const [before, during] = await Promise.all([read(this.windows.before), read(this.windows.during)]);
    return { before, during };
  }

  /** A page of the UI, by default over the time of the problem. */
  link(page: string, parameters: Record<string, string>, window = this.windows.during): Evidence['link'] {
    return {
      page,
      parameters: { ...formatWindow(window), ...(this.env ? { env: this.env } : {}), ...parameters },
    };
  }

  /** From the start of the earlier window to the end of the later. */
  get whole(): Window {
    return { from: this.windows.before.from, to: this.windows.during.to };
  }

  search(service: string, ...filters: (string | false)[]): Evidence['link'] {
    return this.link('/search', { q: allOf(term('service', service), ...filters) });
  }
}
