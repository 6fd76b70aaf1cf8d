import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { startClickHouseNode } from '../../test/support/clickhouse-node.ts';
import { amount, attempt, fail } from '../output.ts';
import { inProject } from '../paths.ts';
import { scratchFolder } from '../stores.ts';
import { subjects } from '../subjects.ts';
import { timed } from '../timing.ts';
import { startTruespan } from '../truespan.ts';
import { type Examples, windowOf } from './examples.ts';
import type { OpenStore } from './store.ts';
import type { Timing } from './timing.ts';

const LAUNCHER = inProject('bin/truespan.js');
const FILE_SPANS = 20_000;

const LEFT_OUT: Record<string, string> = { 'migrate undo': 'a store of one release has no step to undo' };

interface Run {
  args: string[];
  note?: string;
  /** It goes on running, and is timed until it says that it is ready. */
  serves?: boolean;
}

interface Places {
  store: OpenStore;
  /** A second Truespan and a ClickHouse server, both empty. Commands that change a store change only these. */
  spareUrl: string;
  clickhouseUrl: string;
  folder: string;
}

/** In an order in which each can succeed. */
function runsOf(
  { store, spareUrl, clickhouseUrl, folder }: Places,
  { buckets = 'up' }: Examples,
): Record<string, Run> {
  const [main, spare] = [
    ['--url', store.readUrl],
    ['--url', spareUrl],
  ];
  const during = (signal: keyof typeof subjects): string[] => {
    const { from, to } = windowOf(store, signal);
    return [...main, '--from', from, '--to', to];
  };
  const anyPorts = ['--port', '0', '--grpc-port', '0'];
  const [file, backup] = [join(folder, 'spans.binpb'), join(folder, 'backup')];
  const ofFile = `${amount(FILE_SPANS)} spans`;
  return {
    serve: { args: [...anyPorts, '--data-dir', join(folder, 'new')], serves: true, note: 'a new store' },
    demo: { args: anyPorts, serves: true },
    open: { args: [file, ...anyPorts], serves: true, note: ofFile },
    check: { args: [join(folder, 'truespan.yaml')] },
    'query spans': { args: ['status:error', ...during('traces')] },
    'query logs': { args: ['failed', ...during('logs')] },
    'query red': { args: during('traces') },
    'query promql': { args: [`sum(rate(${buckets}[5m]))`, ...during('metrics')] },
    'query sql': { args: ['SELECT count() FROM spans', ...main] },
    replay: { args: during('traces'), note: "the demo's rules" },
    audit: { args: main },
    verify: { args: main },
    'migrate plan': { args: main },
    'migrate status': { args: main },
    'dimension list': { args: main },
    'retention show': { args: main },
    backup: { args: [backup, ...main] },
    copy: { args: ['--to', `${clickhouseUrl}/truespan`, ...main] },
    restore: { args: [backup, ...spare] },
    import: { args: [file, ...spare], note: ofFile },
    'dimension add': { args: ['http.method', '--yes', ...spare], note: 'with its backfill' },
    'dimension remove': { args: ['http.method', ...spare] },
    'migrate apply': { args: ['--yes', ...spare], note: 'with nothing due' },
    'retention set': { args: ['logs', '7d', '--yes', ...spare] },
  };
}

/** Runs each command once, and fails if `--help` lists one that is not known here. */
export async function* timeCommands(
  store: OpenStore,
  examples: Examples,
  match: RegExp,
): AsyncIterable<Timing> {
  const folder = await scratchFolder();
  const bodies = Array.from(subjects.traces.generate(FILE_SPANS, 1000, { hours: 0.1 }), ({ body }) => body);
  await writeFile(join(folder, 'spans.binpb'), bodies);
  await writeFile(
    join(folder, 'truespan.yaml'),
    'slos: [{ name: up, service: a, type: availability, target: 99 }]',
  );
  const [spare, node] = await Promise.all([
    startTruespan(join(folder, 'spare'), 'spans'),
    startClickHouseNode({ directory: join(folder, 'server') }),
  ]);
  try {
    const runs = runsOf({ store, spareUrl: spare.readUrl, clickhouseUrl: node.url, folder }, examples);
    for (const [command, { args, note = '', serves }] of Object.entries(runs)) {
      if (!match.test(command)) continue;
      const all = [...command.split(' '), ...args];
      const ms = await attempt(command, async () =>
        serves ? untilReady(all) : (await timed(() => run(all))).ms,
      );
      const about = [serves && 'until it is ready', note].filter(Boolean).join(', with ');
      yield { name: `\`${command}\``, ms, note: ms === undefined ? '**failed**' : about };
    }
    for (const command of await unknownCommands([], Object.keys(runs))) {
      if (command in LEFT_OUT) yield { name: `\`${command}\``, note: LEFT_OUT[command] as string };
      else fail(command, 'the benchmark does not know how to run this command.');
    }
  } finally {
    await Promise.all([spare.stop(), node.stop()]);
  }
}

async function run(args: string[]): Promise<string> {
  const running = promisify(execFile)(process.execPath, [LAUNCHER, ...args], { maxBuffer: 2 ** 28 });
  const { stdout } = await running.catch((error) => {
    throw new Error(`${error.message}${error.stdout.slice(-1000)}`);
  });
  return stdout;
}

async function untilReady(args: string[]): Promise<number> {
  const startMs = performance.now();
  const child = spawn(process.execPath, [LAUNCHER, ...args], { stdio: ['ignore', 'pipe', 'inherit'] });
  const stop = () => child.kill();
  process.once('exit', stop);
  const exited = once(child, 'exit').then(() => process.off('exit', stop));
  let ms: number | undefined;
  for await (const line of createInterface(child.stdout)) {
    if (ms !== undefined || !line.includes('is ready')) continue;
    ms = performance.now() - startMs;
    stop();
  }
  await exited;
  if (ms === undefined) throw new Error('It ended before it was ready.');
  return ms;
}

async function unknownCommands(group: string[], known: string[]): Promise<string[]> {
  const listed = (await run([...group, '--help'])).split('\nCommands:\n')[1];
  if (listed === undefined) return [group.join(' ')];
  const unknown: string[] = [];
  for (const [, word = ''] of listed.matchAll(/^ {2}([a-z-]+)/gm)) {
    const command = [...group, word];
    if (word !== 'help' && !known.includes(command.join(' ')))
      unknown.push(...(await unknownCommands(command, known)));
  }
  return unknown;
}
