import { setTimeout as sleep } from 'node:timers/promises';
import type { SignalName } from '../api/signals.ts';
import { createShop } from './shop.ts';
import { metricsOf, recordsOf, type Stream } from './streams.ts';

interface FeedOptions {
  send: (signal: SignalName, request: Buffer) => Promise<void>;
  /** One hour unless given, which holds all the incidents. */
  historyMs?: number;
  /** Told when live traffic could not be sent. That traffic is lost, and the feed goes on. */
  onError?: (error: unknown) => void;
  signal: AbortSignal;
}

interface Feed {
  /** Sends the older spans, logs and profiles, newest first, and then the metrics. It reports the share done. */
  sendHistory(onProgress?: (share: number) => void): Promise<void>;
  /** Resolves once the signal has aborted and no live send is in flight. */
  stopped(): Promise<unknown>;
}

/** Short enough that the server, which shares this thread, keeps answering. */
const STEP_MS = 60_000;
const RECENT_MS = 3 * STEP_MS;

/**
 * Resolves once the last few minutes are sent, so that there is something to look at. Live traffic then follows
 * each second, until the signal aborts.
 */
export async function feedDemo({ send, historyMs = 3_600_000, onError, signal }: FeedOptions): Promise<Feed> {
  const anchorMs = Date.now();
  const oldestMs = anchorMs - historyMs;
  const recentMs = Math.max(oldestMs, anchorMs - RECENT_MS);
  const shop = createShop({ anchorMs });
  const [records, metrics] = [recordsOf(shop), metricsOf(shop)];

  async function sendWindow(stream: Stream, fromMs: number, toMs: number): Promise<void> {
    for (const [name, request] of stream({ fromMs, toMs })) {
      if (signal.aborted) return;
      await send(name, request);
    }
  }

  async function sendLive(stream: Stream): Promise<void> {
    for (let fromMs = anchorMs; !signal.aborted; ) {
      const toMs = Math.max(fromMs, Date.now());
      await sendWindow(stream, fromMs, toMs).catch((error) => onError?.(error));
      fromMs = toMs;
      // The sleep rejects only on abort, which ends the loop.
      await sleep(1000, undefined, { signal }).catch(() => {});
    }
  }

  await sendWindow(records, recentMs, anchorMs);
  const live = [sendLive(records)];
  return {
    async sendHistory(onProgress) {
      const steps = [
        ...stepsOf(oldestMs, recentMs)
          .reverse()
          .map((step) => [records, ...step] as const),
        ...stepsOf(oldestMs, anchorMs).map((step) => [metrics, ...step] as const),
      ];
      for (const [index, step] of steps.entries()) {
        if (signal.aborted) return;
        await sendWindow(...step);
        onProgress?.((index + 1) / steps.length);
      }
      live.push(sendLive(metrics));
    },
    stopped: () => Promise.all(live),
  };
}

function stepsOf(fromMs: number, toMs: number): [fromMs: number, toMs: number][] {
  return Array.from({ length: Math.ceil((toMs - fromMs) / STEP_MS) }, (_, index) => [
    fromMs + index * STEP_MS,
    Math.min(toMs, fromMs + (index + 1) * STEP_MS),
  ]);
}
