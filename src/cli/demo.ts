import { replayAnomalies } from '../anomalies/feature.ts';
import { feedDemo } from '../demo/feed.ts';
import { demoObjectives, evaluateHistory } from '../demo/objectives.ts';
import { withoutEvaluations } from '../problems/evaluation.ts';
import type { Config } from '../server/config.ts';
import { hours, now, subtract } from '../time/time.ts';
import { startProgress } from './progress.ts';
import { announce, onTemporaryStore, runUntilStopped } from './running.ts';

export async function demo(given: Config): Promise<void> {
  const config = given.slos.length + given.rules.length > 0 ? given : { ...given, ...demoObjectives };
  await runUntilStopped(await onTemporaryStore(config), async (running) => {
    const { core, receiver, stopping } = running;
    const from = subtract(now(), hours(1));
    // Half a history would look like an outage.
    const feed = await withoutEvaluations(core.storage, async () => {
      const feed = await feedDemo({
        send: async (signal, request) => void (await receiver.export(signal, request)),
        onError: (error) =>
          console.error(`The shop's traffic could not be stored: ${(error as Error).message}`),
        signal: stopping,
      });
      announce(running);
      console.log(
        'A made-up shop is sending traces, logs, metrics and profiles. All of it goes when you stop the demo.',
      );

      const progress = startProgress('Filling in the last hour', 1);
      await feed.sendHistory(progress.update).finally(progress.stop);
      if (stopping.aborted) return feed;
      await core.flush();
      await Promise.all([replayAnomalies(core, from), evaluateHistory(core, config, stopping)]);
      return feed;
    });
    if (!stopping.aborted) console.log(`The shop has had a few incidents. Start at ${running.url}/problems`);
    await feed.stopped();
  });
}
