import { type Command, Option } from 'commander';
import { clientCommand } from './client-command.ts';

export function auditCommands(program: Command): void {
  clientCommand(program, 'audit', 'check a schema against the storage contract; exits 1 on an error finding')
    .argument('[files...]', 'check these .sql files, or directories of them, instead of a running Truespan')
    .addOption(
      new Option('--clickhouse-url <url>', 'check a database on this server instead, read-only').env(
        'TRUESPAN_CLICKHOUSE_URL',
      ),
    )
    .addOption(
      new Option('--database <name>', 'that database, unless the address names it').env('TRUESPAN_DATABASE'),
    )
    .option('--json', 'print the findings as JSON', false)
    .action(async (files: string[], options, command: Command) => {
      const given = (name: string): boolean => command.getOptionValueSource(name) === 'cli';
      if ([files.length > 0, given('url'), given('clickhouseUrl')].filter(Boolean).length > 1) {
        throw new Error('Give one thing to check: files, --url or --clickhouse-url.');
      }
      // The variable is also set where Truespan itself runs on a server, and there it means no other database.
      const remote = given('clickhouseUrl') || (!given('url') && options.database !== undefined);
      if (given('database') && (files.length > 0 || !remote || !options.clickhouseUrl))
        throw new Error('--database needs --clickhouse-url.');
      const report = await (await import('./audit.ts')).runAudit({
        ...options,
        files,
        clickhouseUrl: remote ? options.clickhouseUrl : undefined,
      });
      if (report.findings.some(({ severity }) => severity === 'error')) process.exitCode = 1;
    });
}
