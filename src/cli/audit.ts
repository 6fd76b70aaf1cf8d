import type { Report } from '../audit/answers.ts';
import { audit } from '../audit/audit.ts';
import { loadFiles } from '../audit/files/load.ts';
import { withRemoteDatabase } from '../audit/remote.ts';
import { type Connection, callApi } from './client.ts';
import { startProgress } from './progress.ts';
import { harmless } from './query-output.ts';

interface AuditOptions extends Connection {
  files: string[];
  clickhouseUrl: string | undefined;
  database: string | undefined;
  json: boolean;
}

export async function runAudit(options: AuditOptions): Promise<Report> {
  const report = await findBreaches(options);
  console.log(options.json ? JSON.stringify(report, null, 2) : describe(report));
  return report;
}

async function findBreaches({
  files,
  clickhouseUrl,
  database,
  json,
  ...connection
}: AuditOptions): Promise<Report> {
  if (files.length === 0 && clickhouseUrl === undefined)
    return callApi<Report>(connection, 'GET', '/api/audit');
  // In a log, the findings are all that is wanted.
  const bar = process.stderr.isTTY && !json ? startProgress('Auditing', 1) : undefined;
  try {
    if (clickhouseUrl === undefined || files.length > 0)
      return await audit(await loadFiles(files, (done, total) => bar?.update(done / total)));
    return await withRemoteDatabase(clickhouseUrl, database, (subject) =>
      audit({ ...subject, progress: (done) => bar?.update(done / subject.tables.length) }),
    );
  } finally {
    bar?.stop();
  }
}

const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

function describe({ tables, findings, exceptions }: Report): string {
  const qualified = new Set(findings.flatMap(({ database }) => database ?? [])).size > 1;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const lines = [
    ...findings.flatMap(({ severity, rule, database, table, message, fix }) => [
      `${severity} ${rule} ${qualified && database ? `${database}.` : ''}${table}`,
      `  ${message}`,
      `  Fix: ${fix}`,
      '',
    ]),
    ...exceptions.map(({ rule, table, reason }) => `allowed ${rule} ${table}: ${reason}`),
    `Checked ${counted(tables, 'table')}: ${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}.`,
  ];
  // Names and comments come from outside, and must not steer the terminal.
  return lines.map((line) => harmless(line.replace(/\s/g, ' '))).join('\n');
}
