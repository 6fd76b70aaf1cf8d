import type { Command } from 'commander';
import { clientCommand } from './client-command.ts';

export function checkCommands(program: Command): void {
  program
    .command('check')
    .description('validate configuration files, with their objectives and alert rules')
    .argument('<files...>', 'YAML files, as for --config')
    .action(async (files: string[]) => {
      const { check } = await import('./check.ts');
      if (!check(files)) process.exitCode = 1;
    });

  clientCommand(program, 'replay', 'show when alert rules would have fired over past data')
    .argument('[file]', "a configuration file. Without one, the running Truespan's own rules are replayed")
    .option('--rule <name...>', 'only these rules')
    .option('--from <time>', 'RFC 3339, or relative', 'now-24h')
    .option('--to <time>', 'the same forms', 'now')
    .action(async (file: string | undefined, options) => {
      const { replayRules } = await import('./check-replay.ts');
      if (!(await replayRules(file, options))) process.exitCode = 1;
    });
}
