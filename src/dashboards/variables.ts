/** Puts the values of variables into a question. A value is only ever text: it cannot change the question's form. */
import type { Question } from './definition.ts';

/** By name. An empty value means All. A `$name` that is not among them stays as it is. */
export type Chosen = ReadonlyMap<string, string>;

const REFERENCE = /\$(?:\{(\w+)\}|(\w+))/g;
const ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r' };

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** For the inside of quotation marks, in a filter and in PromQL alike. */
const escapeQuoted = (text: string): string =>
  text.replace(/["\\\n\r]/g, (char) => ESCAPES[char] ?? `\\${char}`);

/** `write` may decline a value, which leaves the reference. */
export function fill(text: string, chosen: Chosen, write: (value: string) => string | undefined): string {
  return text.replace(REFERENCE, (whole, braced, bare) => {
    const value = chosen.get(braced ?? bare);
    return (value === undefined ? undefined : write(value)) ?? whole;
  });
}

const usesAll = (text: string, chosen: Chosen): boolean =>
  [...text.matchAll(REFERENCE)].some(([, braced, bare]) => chosen.get(braced ?? bare ?? '') === '');

const WORDS = /(?:"(?:\\.|[^"\\])*"|\\.|\S)+/gs;
const VARIABLE_TERM = /^[\w.@/-]+:("?)\$(?:\{\w+\}|\w+)\1$/;

/**
 * Leaves out each `key:$name` that is All and is joined to the whole by AND. As a wildcard it would miss what lacks
 * the key, and keep a rollup from answering.
 */
function withoutAll(filter: string, chosen: Chosen): string {
  const words = filter.match(WORDS) ?? [];
  const kept: string[] = [];
  let depth = 0;
  for (const word of words) {
    if (depth === 0 && /^(or|\|\|)($|[("])/i.test(word)) return filter;
    const syntax = word.replace(/"(?:\\.|[^"\\])*"|\\./gs, '');
    if (depth === 0 && VARIABLE_TERM.test(word) && usesAll(word, chosen)) {
      while (/^(not|and|&&)$/i.test(kept.at(-1) ?? '')) kept.pop();
    } else if (kept.length > 0 || !/^(and|&&)$/i.test(word)) kept.push(word);
    depth += syntax.split('(').length - syntax.split(')').length;
  }
  return kept.join(' ');
}

/** Pieces of a value that touch are joined, so All can step out of quotation marks to be a wildcard. */
function fillFilter(filter: string, chosen: Chosen): string {
  return withoutAll(filter, chosen).replace(/"(?:\\.|[^"\\])*"|(?:\\.|[^"\\])+/gs, (piece) =>
    piece.startsWith('"')
      ? fill(piece, chosen, (value) => (value === '' ? '"*"' : escapeQuoted(value)))
      : fill(piece, chosen, (value) => (value === '' ? '*' : `"${escapeQuoted(value)}"`)),
  );
}

function fillLabelFilter(filter: string, chosen: Chosen): string[] {
  const [, key = '', operator = '', value = ''] = /^(.+?)(=~|!~|!=|=)(.*)$/s.exec(filter) ?? [];
  if (operator === '') return [filter];
  if (!usesAll(value, chosen))
    return [key + operator + fill(value, chosen, operator.endsWith('~') ? escapePattern : String)];
  const pattern = patternOf(value, operator, chosen);
  // One that holds for everything is left out, since it could keep a rollup from answering.
  return operator.startsWith('!') || pattern === '.*' ? [] : [`${key}=~${pattern}`];
}

/** The pattern for what is compared by `=` or `=~`, in which All matches anything. */
function patternOf(
  text: string,
  operator: string,
  chosen: Chosen,
  quote = (pattern: string) => pattern,
): string {
  // Odd pieces are references.
  const pieces = text.split(/(\$\{\w+\}|\$\w+)/);
  return pieces
    .map((piece, index) => {
      const value = index % 2 === 1 ? chosen.get(piece.replace(/\W/g, '')) : undefined;
      if (value !== undefined) return value === '' ? '.*' : quote(escapePattern(value));
      return operator.endsWith('~') ? piece : quote(escapePattern(piece));
    })
    .join('');
}

/** A string with the operator before it, a string or comment in which nothing is filled, or a reference. */
const PROMQL_PIECE =
  /(?:(=~|!~|!=|=)\s*)?"((?:\\.|[^"\\])*)"|'(?:\\.|[^'\\])*'|`[^`]*`|#[^\n]*|(\$\{\w+\}|\$\w+)/gs;

export function fillPromql(query: string, chosen: Chosen): string {
  return query.replace(PROMQL_PIECE, (whole, operator: string = '', text?: string, reference?: string) => {
    // Outside a string, a value can only be a name, a number or a duration.
    if (reference) return fill(reference, chosen, (value) => (/^[\w.:]+$/.test(value) ? value : undefined));
    if (text === undefined) return whole;
    const all = operator !== '' && usesAll(text, chosen);
    if (all && operator.startsWith('!')) return '=~".*"';
    if (all || operator.endsWith('~'))
      return `${all ? '=~' : operator}"${patternOf(text, operator, chosen, escapeQuoted)}"`;
    return `${operator}"${fill(text, chosen, escapeQuoted)}"`;
  });
}

export function fillQuestion<Asked extends Question>(question: Asked, chosen: Chosen): Asked {
  const given: Question = question;
  if (given.source === 'promql') return { ...question, query: fillPromql(given.query, chosen) };
  if (given.source === 'exception') return question;
  // These need one name, so All is left unfilled, and the panel says that nothing has that name.
  const named = (text: string) => fill(text, chosen, (value) => value || undefined);
  if (given.source === 'slo') return { ...question, name: named(given.name) };
  if (given.source === 'profiles') return { ...question, service: named(given.service) };
  const unlessAll = (text: string) => (usesAll(text, chosen) ? [] : [fill(text, chosen, String)]);
  const groupBy = given.groupBy?.flatMap(unlessAll);
  if (given.source !== 'metrics') return { ...question, groupBy, q: given.q && fillFilter(given.q, chosen) };
  return {
    ...question,
    groupBy,
    service: given.service && unlessAll(given.service)[0],
    label: given.label?.flatMap((filter) => fillLabelFilter(filter, chosen)),
  };
}
