import type { ZodError } from 'zod';
import { parseYaml } from '../feature/options.ts';
import { readYamlText } from '../feature/yaml-file.ts';
import { type Config, OPTIONS, type OptionName } from './config.ts';

const NAMES = Object.keys(OPTIONS) as OptionName[];

export const flagName = (name: string): string =>
  name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
export const variableName = (name: string): string =>
  `TRUESPAN_${flagName(name).replaceAll('-', '_').toUpperCase()}`;

/** A flag wins over a variable, a variable over the file, and the file over the default. */
export function loadConfig(
  flags: Partial<Record<OptionName | 'config', unknown>>,
  variables: NodeJS.ProcessEnv = process.env,
): Config {
  const path = flags.config ?? variables[variableName('config')];
  const file = path ? readConfigFile(String(path)) : new Map<OptionName, unknown>();
  const entries = NAMES.map((name) => {
    const sources: [where: string, value: unknown][] = [
      [`--${flagName(name)}`, flags[name]],
      [variableName(name), variables[variableName(name)] || undefined],
      [`${flagName(name)} in ${path}`, file.get(name)],
    ];
    const [where, value] = sources.find(([, value]) => value != null) ?? ['', OPTIONS[name].fallback];
    const result = OPTIONS[name].schema.safeParse(value);
    // The value is not repeated, as it may be a secret.
    if (!result.success) throw new Error(`${where}: ${describe(result.error)}.`);
    return [name, result.data];
  });
  return Object.fromEntries(entries) as Config;
}

function describe({ issues: [issue] }: ZodError): string {
  const place = issue?.path.map((key) => (typeof key === 'number' ? `item ${key + 1}` : String(key))) ?? [];
  return [...place, issue?.message].join(': ');
}

/** Keys may be written `data-dir`, `data_dir` or `dataDir`, in any letter case. */
function readConfigFile(path: string): Map<OptionName, unknown> {
  let document: unknown;
  try {
    document = parseYaml(readYamlText(path)) ?? {};
  } catch (cause) {
    throw new Error(`${path} cannot be read: ${(cause as Error).message.split(':\n')[0]}`, { cause });
  }
  if (typeof document !== 'object' || Array.isArray(document)) {
    throw new Error(`${path} must be UTF-8 YAML with lines such as "port: 4318".`);
  }
  const values = new Map<OptionName, unknown>();
  for (const [key, value] of Object.entries(document as object)) {
    const name = NAMES.find((name) => name.toLowerCase() === key.replace(/[-_]/g, '').toLowerCase());
    if (name === undefined)
      throw new Error(`${path} has an unknown key "${key}". Known: ${NAMES.map(flagName).join(', ')}.`);
    if (values.has(name)) throw new Error(`${path} sets ${flagName(name)} twice.`);
    values.set(name, value);
  }
  return values;
}
