import { readFileSync } from 'node:fs';

export const manual = readFileSync(new URL('../../docs/sending.md', import.meta.url), 'utf8');

/** The code blocks of docs/sending.md, each with the heading that it stands under. */
export const snippets = manual.split(/^(?=##+ )/m).flatMap((section) =>
  Array.from(section.matchAll(/^```\w+\n(.*?)^```$/gms), ([, code]) => ({
    heading: /^#+ (.*)/.exec(section)[1],
    code,
  })),
);

/** The clients are set up by the manual's own text, so that it cannot go stale. */
export function snippet(heading: string): string {
  const found = snippets.filter((each) => each.heading === heading);
  if (found.length !== 1) throw new Error(`docs/sending.md must have one code block under "${heading}".`);
  return found[0].code;
}

/** Fails where `replace` would do nothing, and so leave a client sending to a default port. */
export function substitute(code: string, from: string, to: string): string {
  if (!code.includes(from)) throw new Error(`The snippet no longer has "${from}":\n${code}`);
  return code.replace(from, to);
}
