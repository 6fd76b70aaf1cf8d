/** The grid of a dashboard. The web UI uses this too, so it imports nothing. */

export const MAX_TITLE = 200;
export const COLUMNS = 12;
export const MIN_SIZE = { w: 2, h: 3 };
export const MAX_HEIGHT = 40;

export interface Place {
  x: number;
  y: number;
  w: number;
  h: number;
}

const SIZES: Record<string, Pick<Place, 'w' | 'h'>> = { stat: { w: 3, h: 4 }, logs: { w: 12, h: 8 } };
const USUAL_SIZE = { w: 6, h: 7 };

const overlap = (a: Place, b: Place): boolean =>
  a.x < b.x + b.w && b.x < a.x + a.w && a.y < b.y + b.h && b.y < a.y + a.h;

/** Beside the lowest panel if there is room, and else in a new row. */
export function nextPlace(taken: Place[], { w, h }: Pick<Place, 'w' | 'h'>): Place {
  const y = Math.max(0, ...taken.map((place) => place.y));
  const beside = Array.from({ length: COLUMNS - w + 1 }, (_, x) => ({ x, y, w, h }));
  const bottom = Math.max(0, ...taken.map((place) => place.y + place.h));
  return beside.find((place) => !taken.some((other) => overlap(place, other))) ?? { x: 0, y: bottom, w, h };
}

/** Gives a place to each panel that has none, after those that have. */
export function placed<Panel extends { type: string; place?: Place }>(
  panels: Panel[],
): (Panel & { place: Place })[] {
  const taken = panels.flatMap(({ place }) => place ?? []);
  return panels.map((panel) => {
    const place = panel.place ?? nextPlace(taken, SIZES[panel.type] ?? USUAL_SIZE);
    if (!panel.place) taken.push(place);
    return { ...panel, place };
  });
}
