import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { auditCommands } from './audit-commands.ts';
import { checkCommands } from './check-commands.ts';
import { clientCommand } from './client-command.ts';
import { migrateCommands } from './migrate-commands.ts';
import { queryCommands } from './query-commands.ts';
import { retentionCommands } from './retention-commands.ts';
import { FILES_HELP, serverCommands } from './server-commands.ts';
import { transferCommands } from './transfer-commands.ts';

// Each command loads its own code when it runs, so that `--help` and the client commands start quickly.

const program = new Command('truespan')
  .description('An OpenTelemetry APM on ClickHouse. To look around, run: truespan demo')
  .version(manifest.version)
  .showHelpAfterError('(add --help for the options)');

program.commandsGroup('Run:');
await serverCommands(program);

program.commandsGroup('Send and ask:');
clientCommand(program, 'import', 'send OTLP files to a running Truespan; exits 1 if any of it was not stored')
  .argument('<files...>', FILES_HELP)
  .option('--service <name>', "the service that profiles belong to (default: each file's name)")
  .option('--shift-to-now', 'move all times alike, so that the newest is now', false)
  .action(async (files, options) => {
    const { importFiles, printSummary } = await import('./import.ts');
    const summary = await importFiles({ files, ...options });
    printSummary(summary);
    if (summary.rejected + summary.failed > 0) process.exitCode = 1;
  });

queryCommands(program);

program.commandsGroup('Check:');
clientCommand(program, 'verify', 'compare every rollup with its source; exits 1 on a difference that remains')
  .option('--repair', 'mend the differences')
  .action(async (options) => {
    const agrees = await (await import('./verify.ts')).verify(options);
    if (!agrees) process.exitCode = 1;
  });

auditCommands(program);
checkCommands(program);

program.commandsGroup('Look after a store:');
retentionCommands(program);
migrateCommands(program);
transferCommands(program);

program.parseAsync().catch((error: Error) => {
  console.error(`truespan: ${error.message}`);
  process.exitCode = 1;
});
