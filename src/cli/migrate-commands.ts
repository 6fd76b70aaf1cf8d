import type { Command } from 'commander';
import { clientCommand } from './client-command.ts';

function exitUnless(isSound: boolean): void {
  if (!isSound) process.exitCode = 1;
}

export function migrateCommands(program: Command): void {
  const migrate = program
    .command('migrate')
    .description('compare the store with the declared schema, and change it');
  clientCommand(migrate, 'plan', 'show the steps and backfills that are due; exits 1 if there are any')
    .option('--json', 'print the plan as JSON')
    .action(async (options) => exitUnless(await (await import('./migrate.ts')).plan(options)));
  clientCommand(migrate, 'apply', 'show the plan, and take its steps')
    .option('--yes', 'do not ask before rewriting or dropping data')
    .action(async (options) => exitUnless(await (await import('./migrate.ts')).apply(options)));
  clientCommand(migrate, 'status', 'show the ledger and the plan; exits 1 if anything is due')
    .option('--all', 'show the whole ledger')
    .action(async (options) => exitUnless(await (await import('./migrate.ts')).status(options)));
  clientCommand(migrate, 'undo', 'undo a step of the ledger')
    .argument('<step...>', 'its name, as migrate status shows it')
    .option('--yes', 'do not ask first')
    .action(async (words, options) => (await import('./migrate.ts')).undo(words.join(' '), options));

  const dimension = program
    .command('dimension')
    .description('make span attributes dimensions of the wide rollups');
  clientCommand(dimension, 'add', 'add a dimension and backfill it; exits 1 if no span has the attribute')
    .argument('<attribute>', 'of spans or their resources, such as tenant.id')
    .option('--yes', 'do not ask before rewriting stored spans')
    .action(async (name, options) =>
      exitUnless(await (await import('./migrate-dimensions.ts')).add(name, options)),
    );
  clientCommand(dimension, 'remove', 'remove a dimension')
    .argument('<attribute>')
    .action(async (name, options) => (await import('./migrate-dimensions.ts')).remove(name, options));
  clientCommand(dimension, 'list', 'show each dimension, and how well it is filled').action(async (options) =>
    (await import('./migrate-dimensions.ts')).list(options),
  );
}
