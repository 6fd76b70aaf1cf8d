// Opens a problem in a stopped store. Detectors look only at the present, and the benchmark's traffic is hours old.
// It is a program of its own because the embedded engine binds a process to one store.
import { pino } from 'pino';
import { type Finding, report } from '../../src/problems/report.ts';
import { loadConfig } from '../../src/server/load-config.ts';
import { startTruespan } from '../../src/server/start.ts';
import { add, fromMillis, minutes } from '../../src/time/time.ts';

const [dataDir, service, sinceMs] = process.argv.slice(2);
const since = fromMillis(Number(sinceMs));
const finding: Finding = {
  key: 'planted',
  since,
  source: 'rule',
  kind: 'errors',
  severity: 'critical',
  service,
  title: 'Requests fail',
  reason: 'The benchmark says so.',
  evidence: [],
};

const truespan = await startTruespan(
  loadConfig({ dataDir, port: 0, grpcPort: 0 }, {}),
  pino({ level: 'silent' }),
);
const { storage } = truespan.core;
await report(storage, { detector: 'benchmark', now: add(since, minutes(9)), findings: [finding] });
await report(storage, { detector: 'benchmark', now: add(since, minutes(10)), findings: [] });
await truespan.stop();
