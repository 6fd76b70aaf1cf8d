import { Problem } from '../api/problem.ts';
import { type Token, tokenize } from '../audit/syntax/tokens.ts';
import type { Reader } from './reader.ts';

// ClickHouse's grants and grammar confine a statement. The refusals here say so earlier and more plainly. On a server,
// whose functions cannot be replaced, they also keep a subquery's SETTINGS from lifting the limits.

/** They ask for no grant, though they can open a file or a connection, or tell of the server. */
export const UNGUARDED_FUNCTIONS =
  '^(file|hasColumnInTable|catboostEvaluate|(ai|AI)[A-Z].*|structureTo.*|formatRow.*|filesystem.*|getServer.*|getMacro|getClientHTTPHeader|showCertificate|generateSerialID)$';

const HARMLESS_TABLE_FUNCTIONS = ['numbers', 'generate_series', 'generateseries'];
const REFUSED_DATABASES = ['system', 'information_schema'];

const PREPARE = `
  SELECT formatQuerySingleLine({text:String}), groupArray(lower(name))
  FROM system.table_functions WHERE name NOT IN (SELECT name FROM system.functions)`;

const isName = ({ kind }: Token): boolean => kind === 'word' || kind === 'name';

export const namesIn = (text: string): string[] =>
  tokenize(text)
    .filter(isName)
    .map(({ value }) => value);

/**
 * The statement to run in place of `text`. What is checked and run is the engine's own rendering, which is one
 * statement with no comments and one way to quote.
 */
export async function confine(reader: Reader, text: string, signal: AbortSignal): Promise<string> {
  const { data } = await reader.run(PREPARE, signal, { text });
  const [rendered, tableFunctions] = data[0] as [string, string[]];
  const refused = new Set(tableFunctions);
  const unguarded = new RegExp(UNGUARDED_FUNCTIONS, 'i');
  for (const name of HARMLESS_TABLE_FUNCTIONS) refused.delete(name);

  if (!/^\(*(SELECT|WITH)\b/.test(rendered)) refuse('Only a SELECT can be run.');
  const tokens = tokenize(rendered);
  for (const [index, token] of tokens.entries()) {
    if (!isName(token)) continue;
    const [name, before, after] = [token.value.toLowerCase(), tokens[index - 1], tokens[index + 1]];
    if (token.kind === 'word' && name === 'settings') refuse('A statement cannot have SETTINGS.');
    if (token.text === 'OUTFILE' || token.text === 'FORMAT')
      refuse('A statement cannot have INTO OUTFILE or FORMAT.');
    if (after?.text === '.' && REFUSED_DATABASES.includes(name))
      refuse(`The database ${token.value} cannot be read.`);
    const called = (after?.text === '(' && after.gap === '') || before?.text === 'APPLY';
    if (called && (refused.has(name) || unguarded.test(name)))
      refuse(`The function ${token.value} cannot be used.`);
  }
  return asSubquery(rendered);
}

/** There the grammar has no room for a write, INTO OUTFILE or FORMAT, and the limits of the outer query stay. */
export const asSubquery = (statement: string): string => `SELECT * FROM (${statement})`;

function refuse(message: string): never {
  throw new Problem(400, message);
}
