import type { Parameters } from './questions.ts';

/** The time of one route, command or page. */
export interface Timing {
  name: string;
  /** Undefined if it failed, or was not tried. */
  ms?: number;
  /** What else is known of it, or why it has no time. */
  note: string;
  /** Whether more data should leave its time nearly the same. */
  flat?: boolean;
}

export const NOTHING_TO_ASK = 'the store has nothing to ask it about';

/** Fills the path's `{name}` or `$name`, and puts the rest in the query. Undefined if any value is. */
export function addressOf(path: string, parameters: Parameters = {}): string | undefined {
  const search = new URLSearchParams();
  let filled = path;
  for (const [name, value] of Object.entries(parameters)) {
    if (value === undefined) return undefined;
    const place = [`{${name}}`, `$${name}`].find((each) => path.includes(each));
    if (place) filled = filled.replace(place, encodeURI(String(value)));
    else for (const item of [value].flat()) search.append(name, String(item));
  }
  return search.size > 0 ? `${filled}?${search}` : filled;
}
