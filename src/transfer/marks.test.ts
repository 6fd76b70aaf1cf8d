import { rm } from 'node:fs/promises';
import { expect, it, onTestFinished } from 'vitest';
import { temporaryDirectory } from '../../test/support/truespan.ts';
import { openEmbedded } from '../clickhouse/embedded.ts';
import { dependencies } from '../dependencies/tables.ts';
import { marksTable } from '../derived/marks.ts';
import { metricTiers } from '../metrics/tiers/families.ts';
import { createStorage } from '../schema/storage.ts';
import { unsettledSchema } from './answers.ts';
import { leaveMarks, markSerial, minutesUnsettledSince } from './marks.ts';

// A mark for a signal that it was not meant for would be declared a loss, where that signal's raw rows have gone.
it('passes on unfinished minutes for their own signal alone, and invents none', async () => {
  const directory = await temporaryDirectory();
  const engine = await openEmbedded(directory);
  onTestFinished(() => engine.close().then(() => rm(directory, { recursive: true })));
  const storage = createStorage(engine, [marksTable, dependencies.tiers[0], metricTiers.tiers[0]]);
  await storage.schema();

  await leaveMarks(engine, [metricTiers], []);
  expect(await markSerial(engine)).not.toBe('0');
  const minute = Math.floor(Date.now() / 60_000);
  await leaveMarks(engine, [dependencies], [minute]);
  const unsettled = await minutesUnsettledSince(storage, await markSerial(engine));
  expect(unsettledSchema.parse(unsettled)).toEqual({ traces: [minute], logs: [], metrics: [], profiles: [] });
});
