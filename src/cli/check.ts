import { isNode, LineCounter, parseDocument } from 'yaml';
import { readYamlText } from '../feature/yaml-file.ts';
import { OPTIONS } from '../server/config.ts';
import { loadConfig } from '../server/load-config.ts';

const LISTS = ['slos', 'rules'] as const;

/** Every mistake in the objectives and rules of a file, each with its line. A start would stop at the first. */
function mistakesInLists(file: string): string[] {
  const lineCounter = new LineCounter();
  const document = parseDocument(readYamlText(file), { lineCounter });
  const values = document.errors.length > 0 ? undefined : document.toJS();
  return LISTS.flatMap((list) => {
    const issues = OPTIONS[list].schema.safeParse(values?.[list] ?? undefined).error?.issues ?? [];
    return issues.map((issue) => {
      const [index, ...fields] = issue.path;
      const path = [list, ...issue.path, ...(issue.code === 'unrecognized_keys' ? issue.keys : [])];
      // A field that is missing has no line, so that of its item is given.
      const node = path.map((_, length) => document.getIn(path.slice(0, length + 1), true)).findLast(isNode);
      const { line } = lineCounter.linePos(node?.range?.[0] ?? 0);
      const item = typeof index === 'number' ? [values[list][index]?.name ?? `item ${index + 1}`] : [];
      return [`${file}:${line}`, list, ...item, ...fields, `${issue.message}.`].join(': ');
    });
  });
}

/** Prints what is wrong with each file. Returns whether Truespan would accept them all. */
export function check(files: string[]): boolean {
  const verdicts = files.map((file) => {
    try {
      const { slos, rules } = loadConfig({ config: file }, {});
      console.log(`${file} is valid. Objectives: ${slos.length}. Rules: ${rules.length}.`);
      return true;
    } catch (error) {
      const { message, cause } = error as Error;
      const listed = cause === undefined ? mistakesInLists(file) : [];
      const isListed = listed.length > 0 && LISTS.some((list) => message.startsWith(`${list} in `));
      console.error([...(isListed ? [] : [message]), ...listed].join('\n'));
      return false;
    }
  });
  return !verdicts.includes(false);
}
