import { SIGNAL_NAMES } from '../api/signals.ts';
import type { Disk, SenderCounts, Status } from './answers.ts';

type Sample = [value: number | null, labels?: Record<string, string>];

export interface Health {
  status: Status;
  senders: SenderCounts[];
  /** Absent while ClickHouse is away. */
  disk: Disk | undefined;
  /** Of the latest audit and the latest verify, where there has been one. */
  auditFindings: { severity: string }[] | undefined;
  verifyDifferences: number | undefined;
}

const secondsOf = (time: string | null): number | null => (time === null ? null : Date.parse(time) / 1000);

function byReason(counts: Record<string, number>, labels: Record<string, string> = {}): Sample[] {
  return Object.entries(counts).map(([reason, count]) => [count, { ...labels, reason }]);
}

/** Truespan's own state, in Prometheus's text format. */
export function exposition({ status, senders, disk, auditFindings, verifyDifferences }: Health): string {
  const { ingest, spool, storage } = status;
  const ofSignals = (outcome: 'accepted' | 'repeated'): Sample[] =>
    SIGNAL_NAMES.map((signal) => [ingest[signal][outcome], { signal }]);
  const ofTables = (measure: 'rows' | 'bytes' | 'parts'): Sample[] =>
    storage.tables.map((table) => [table[measure], { table: table.name }]);
  const ofSenders = (samples: (sender: SenderCounts, labels: Record<string, string>) => Sample[]): Sample[] =>
    senders.flatMap((sender) => samples(sender, { address: sender.address, agent: sender.agent }));
  const oldestUnloaded = secondsOf(spool.oldestUnloaded);
  return [
    family('build_info', 'The version that runs.', [[1, { version: status.version }]]),
    family('records_accepted_total', 'Records stored.', ofSignals('accepted')),
    family('records_repeated_total', 'Records of resent requests, not stored again.', ofSignals('repeated')),
    family(
      'records_rejected_total',
      'Records left out.',
      SIGNAL_NAMES.flatMap((signal) => byReason(ingest[signal].rejectedByReason, { signal })),
    ),
    family('requests_refused_total', 'Requests turned down whole.', byReason(ingest.refusedRequests)),
    family(
      'sender_records_accepted_total',
      'Records stored, by sender.',
      ofSenders(({ accepted }, labels) =>
        Object.entries(accepted).map(([signal, count]) => [count, { ...labels, signal }]),
      ),
    ),
    family(
      'sender_records_rejected_total',
      'Records left out, by sender.',
      ofSenders(({ rejectedByReason }, labels) => byReason(rejectedByReason, labels)),
    ),
    family('spool_bytes', 'Acknowledged and not yet loaded.', [[spool.bytes]]),
    family('spool_limit_bytes', 'Of all signals together.', [[spool.limitBytes]]),
    family('spool_lag_seconds', 'The age of the oldest request that is not loaded.', [
      [oldestUnloaded === null ? 0 : Date.now() / 1000 - oldestUnloaded],
    ]),
    family('spool_accepting', '0 while senders get 503.', [[Number(spool.problem === null)]]),
    family('spool_refused_batches', 'Batches that ClickHouse refuses.', [[spool.refusedBatches.length]]),
    family('spool_damaged_files', 'Files with records that were lost.', [[spool.damagedFiles.length]]),
    family('storage_up', '0 while ClickHouse cannot be reached.', [[Number(storage.problem === null)]]),
    family('storage_active_merges', 'Merges in progress.', [[storage.activeMerges]]),
    family('table_bytes', 'On disk.', ofTables('bytes')),
    family('table_rows', 'In active parts.', ofTables('rows')),
    family('table_parts', 'Active parts.', ofTables('parts')),
    family(
      'table_complete_from_timestamp_seconds',
      'The table holds all that was accepted since then.',
      disk?.tables.map(({ name, completeFrom }) => [secondsOf(completeFrom) ?? 0, { table: name }]) ?? [],
    ),
    family('disk_free_bytes', 'On the node that has least.', [[disk?.freeBytes ?? null]]),
    family(
      'disk_left_seconds',
      'Until the disk is full at present rates.',
      disk ? [[(disk.daysLeft ?? Number.POSITIVE_INFINITY) * 86_400]] : [],
    ),
    family(
      'audit_findings',
      'Breaches of the storage contract.',
      ['error', 'warning'].map((severity) => [
        auditFindings?.filter((finding) => finding.severity === severity).length ?? null,
        { severity },
      ]),
    ),
    family('verify_differences', 'Left by the latest verify of each hour at this process.', [
      [verifyDifferences ?? null],
    ]),
  ].join('');
}

function family(suffix: string, help: string, samples: Sample[]): string {
  const name = `truespan_${suffix}`;
  const lines = samples.flatMap(([value, labels = {}]) => {
    const pairs = Object.entries(labels).map(
      ([key, text]) => `${key}="${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`,
    );
    return value === null
      ? []
      : `${name}${pairs.length > 0 ? `{${pairs}}` : ''} ${String(value).replace('Infinity', '+Inf')}\n`;
  });
  return `# HELP ${name} ${help}\n# TYPE ${name} ${suffix.endsWith('_total') ? 'counter' : 'gauge'}\n${lines.join('')}`;
}
