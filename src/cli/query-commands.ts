import { type Command, Option } from 'commander';
import { clientCommand } from './client-command.ts';
import type { QUESTIONS } from './query.ts';

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function queryCommands(program: Command): void {
  const query = program.command('query').description('print spans, logs, RED, PromQL or SQL');

  const question = (name: keyof typeof QUESTIONS, description: string): Command =>
    clientCommand(query, name, description)
      .addOption(
        new Option('--format <format>', 'how to print').choices(['table', 'json', 'csv']).default('table'),
      )
      .action(async (text, options) => (await import('./query.ts')).query(name, text, options));

  const filtered = (name: keyof typeof QUESTIONS, description: string, example: string): Command =>
    question(name, description)
      .argument('[filter]', `such as '${example}'. Put -- before one that begins with a minus`)
      .option('--from <time>', 'RFC 3339, or relative', 'now-1h')
      .option('--to <time>', 'the same forms', 'now')
      .option('--service <name>', 'only this service; may be repeated', repeated)
      .option('--env <name>', 'only this environment; may be repeated', repeated);

  const listing = (command: Command, orders: string[]): Command =>
    command
      .option('--field <name>', 'a further field or attribute to print; may be repeated', repeated)
      .option('--limit <count>', 'the most rows, up to 10000', '100')
      .addOption(new Option('--order <order>', 'which come first').choices(orders).default('newest'));

  listing(filtered('spans', 'the spans that match a filter', 'status:error duration:>500ms'), [
    'newest',
    'slowest',
  ]);
  listing(filtered('logs', 'the log records that match a filter', 'level:>=warn "timed out"'), [
    'newest',
    'oldest',
  ]);

  filtered('red', 'rate, errors and duration of entry spans', 'endpoint:*checkout*')
    .option('--group-by <dimension>', 'may be repeated (default: service)', repeated)
    .option('--step <time>', 'a row for each such stretch, such as 5m, in place of totals')
    .option('--limit <count>', 'the most groups, up to 10000', '100');

  question('promql', 'the value of a PromQL expression, at one time or over a range')
    .argument('<expression>')
    .option('--from <time>', 'the start of a range: RFC 3339, or relative')
    .option('--to <time>', 'the one time, or the end of the range', 'now')
    .option('--step <time>', 'between the points of a range (default: a hundredth of it)');

  question('sql', 'one SELECT on the tables of telemetry; for admins').argument(
    '<statement>',
    'or - to read it from standard input',
  );
}
