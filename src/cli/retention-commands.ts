import { Argument, type Command } from 'commander';
import { SIGNAL_NAMES } from '../api/signals.ts';
import { clientCommand } from './client-command.ts';

export function retentionCommands(program: Command): void {
  const retention = program.command('retention').description('show or change how long each signal is kept');
  clientCommand(retention, 'show', 'show the retention and size of each signal').action(async (options) =>
    (await import('./retention.ts')).show(options),
  );
  clientCommand(retention, 'set', 'change a retention; shows what that would drop, and asks first')
    .addArgument(new Argument('<signal>').choices(SIGNAL_NAMES))
    .argument('<time>', 'such as 12h or 30d, or forever')
    .option('--yes', 'do not ask before dropping data')
    .action(async (signal, time, options) => (await import('./retention.ts')).set(signal, time, options));
}
