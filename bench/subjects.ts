import type { OtlpSignalName } from '../src/otlp/signals.ts';
import { logsSubject } from './logs.ts';
import { metricsSubject } from './metrics.ts';
import type { Subject } from './subject.ts';
import { tracesSubject } from './traces.ts';

export const subjects: Record<OtlpSignalName, Subject> = {
  traces: tracesSubject,
  logs: logsSubject,
  metrics: metricsSubject,
};
