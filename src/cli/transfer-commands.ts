import type { Command } from 'commander';
import { clientCommand } from './client-command.ts';

export function transferCommands(program: Command): void {
  clientCommand(
    program,
    'backup',
    'save all that a running Truespan holds; run it again to go on after an interruption',
  )
    .argument('<directory>', 'new, empty, or that of an unfinished backup')
    .option('--replace', 'bring a finished backup up to date, fetching only what has changed', false)
    .action(async (directory, options) => (await import('./transfer.ts')).backup(directory, options));

  clientCommand(
    program,
    'restore',
    'add to a running Truespan what it lacks of a backup; exits 1 if a count falls short',
  )
    .argument('<directory>', 'the backup')
    .action(async (directory, options) => (await import('./transfer.ts')).restore(directory, options));

  clientCommand(
    program,
    'copy',
    'copy a store to a ClickHouse server or cluster; exits 1 if a count falls short',
  )
    .requiredOption('--to <url>', 'the target, as for --clickhouse-url')
    .option('--to-cluster <name>', 'as for --cluster')
    .option('--to-shards <nodes>', 'as for --shards')
    .option('--to-replication <mode>', 'as for --replication')
    .option(
      '--from <store>',
      'a stopped store instead of a running Truespan: its data directory, or its --clickhouse-url',
    )
    .action(async (options, command: Command) => {
      if (options.from !== undefined && command.getOptionValueSource('url') === 'cli')
        throw new Error('Give --from or --url, not both.');
      await (await import('./transfer.ts')).copy(options);
    });
}
