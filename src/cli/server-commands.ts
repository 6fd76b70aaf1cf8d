import type { Command } from 'commander';
import type { Config, OptionName } from '../server/config.ts';

const STORE_OPTIONS: OptionName[] = ['dataDir', 'clickhouseUrl', 'cluster', 'shards', 'replication', 'role'];

export const FILES_HELP =
  'OTLP traces, logs or metrics as JSON, JSON Lines, a protobuf request or length-prefixed protobuf; plain, gzip or zstd. Or pprof profiles';

/** The commands that start the product, and so take its options. */
export async function serverCommands(program: Command): Promise<void> {
  const serve = program
    .command('serve')
    .description('receive, store and show telemetry')
    .action(async (flags) => {
      const config = await configOf(flags);
      const { announce, runUntilStopped } = await import('./running.ts');
      await runUntilStopped(config, async (running) => announce(running));
    });
  const demo = program
    .command('demo')
    .description('serve a made-up shop with a few incidents, from a temporary store')
    .action(async (flags) => (await import('./demo.ts')).demo(await configOf(flags)));
  const open = program
    .command('open')
    .description('show OTLP files of any age, from a temporary store')
    .argument('<files...>', FILES_HELP)
    .action(async (files, flags) => (await import('./open.ts')).open(files, await configOf(flags)));

  await addOptions(serve, []);
  await addOptions(demo, STORE_OPTIONS);
  await addOptions(open, [...STORE_OPTIONS, 'retention']);
}

const configOf = async (flags: object): Promise<Config> =>
  (await import('../server/load-config.ts')).loadConfig(flags);

async function addOptions(command: Command, without: string[]): Promise<void> {
  // The options' schemas bring in several parsers, which no other command should wait for.
  if (!process.argv.includes(command.name())) return;
  const { OPTION_GROUPS } = await import('../server/config.ts');
  const { flagName } = await import('../server/load-config.ts');
  command.option('--config <file>', 'read options from a YAML file').helpOption(true);
  for (const [heading, options] of Object.entries(OPTION_GROUPS)) {
    command.optionsGroup(`${heading}:`);
    for (const [name, { placeholder, help, fallback }] of Object.entries(options)) {
      if (without.includes(name)) continue;
      command.option(
        `--${flagName(name)} <${placeholder}>`,
        fallback ? `${help} (default: ${fallback})` : help,
      );
    }
  }
  command.addHelpText(
    'after',
    '\nEach option is also a variable and a key in the YAML file: --grpc-port is TRUESPAN_GRPC_PORT and grpc-port.',
  );
}
