import { readFileSync } from 'node:fs';

/** Where YAML needs a plain space: in indentation, and after a dash or a colon. */
const LAYOUT_SPACES = /^[ \u00a0]+|[-:,][ \u00a0]+/gm;

/**
 * The text of a YAML file that a person has saved. Pasting from a web page brings no-break spaces, which YAML would take
 * for part of a key or value. Any encoding but UTF-8 is an error, since it would change names silently.
 */
export function readYamlText(path: string): string {
  return new TextDecoder('utf-8', { fatal: true })
    .decode(readFileSync(path))
    .replace(/\r(?!\n)/g, '\n')
    .replace(LAYOUT_SPACES, (spaces) => spaces.replaceAll('\u00a0', ' '));
}
