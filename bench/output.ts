import { cpus, release, totalmem } from 'node:os';

// Markdown goes to standard output as each table is ready, and progress and failures to standard error.

export function print(...blocks: string[]): void {
  console.log(`${blocks.join('\n\n')}\n`);
}

export function fail(what: string, why: string): void {
  console.error(`FAILED ${what}: ${why}`);
  process.exitCode = 1;
}

/** A failure costs its own figure and the exit code, not the rest of a long run. */
export async function attempt<Result>(
  what: string,
  work: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    fail(what, (error as Error).message);
    return undefined;
  }
}

export function describeHardware(): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  return `${cpus().length} cores (${cpus()[0]?.model}), ${memory}, Linux ${release()}, Node ${process.version}`;
}

export function amount(value: number | undefined, unit = ''): string {
  if (value === undefined) return '–';
  const digits = value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString('en', digits) + unit;
}

export function ratio(value: number): string {
  return value < 10 ? value.toFixed(2) : amount(value);
}

/** Missed targets are in bold. */
export function judged(text: string, met: boolean): string {
  return met ? text : `**${text}**`;
}

/** The first `labels` columns are text, and the rest are figures. */
export function table(header: string[], rows: string[][], labels = 1): string {
  const rule = header.map((_, index) => (index < labels ? '---' : '--:'));
  return [header, rule, ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');
}
