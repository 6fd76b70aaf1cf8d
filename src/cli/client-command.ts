import { type Command, Option } from 'commander';

/** A command that talks to a running Truespan. */
export function clientCommand(parent: Command, name: string, description: string): Command {
  return parent
    .command(name)
    .description(description)
    .addOption(
      new Option('--url <url>', 'the running Truespan').env('TRUESPAN_URL').default('http://127.0.0.1:4318'),
    )
    .addOption(new Option('--token <token>', 'its token, if it requires one').env('TRUESPAN_TOKEN'));
}
