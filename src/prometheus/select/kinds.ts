import { groupBy } from '../../lists/lists.ts';
import { seriesTable } from '../../metrics/tables.ts';
import { keyOf } from '../../promql/labels.ts';
import type { Matcher } from '../../promql/select.ts';
import type { Reading } from '../../rollup/reading.ts';
import { days, type Window, widen } from '../../time/time.ts';
import { SPLIT_BY } from '../names.ts';
import { findMembers, type Member } from './members.ts';

/** Dashboards ask with the same selectors again and again. Each remembered series takes about a kilobyte. */
const REMEMBERED_SERIES = 50_000;

/** Series that are read in one way, in the order in which they are stored. */
export interface Kind {
  members: Member[];
  /** Whether they may appear under the same labels as another stored series. */
  hasNamesakes: boolean;
}

function toKinds(members: Member[]): Kind[] {
  const showings = members.flatMap((member) => member.views.map((view) => ({ member, view })));
  const splitNames = new Set(showings.flatMap(({ view }) => (SPLIT_BY[view.part] ? view.name : [])));
  const splitLabels = Object.values(SPLIT_BY);
  const namesakes = groupBy(showings, ({ view: { name, labels } }) => {
    const counts = (label: string): boolean => !(splitNames.has(name) && splitLabels.includes(label));
    return keyOf(labels, counts);
  });
  const shared = new Set(
    [...namesakes.values()].flatMap((group) => (group.length > 1 ? group.map(({ member }) => member) : [])),
  );
  const sorted = members.toSorted((a, b) => (a.service < b.service ? -1 : Number(a.service > b.service)));
  const kinds = groupBy(sorted, (each) =>
    [each.type, each.temporality, each.monotonic, shared.has(each)].join(),
  );
  return [...kinds.values()].map((alike) => ({
    members: alike,
    hasNamesakes: shared.has(alike[0] as Member),
  }));
}

interface Memory {
  loads: number;
  series: number;
  kinds: Map<string, Kind[]>;
}

const memories = new WeakMap<object, Memory>();

/** What is remembered of the series table as it is now, if that can be told. */
function memoryOf(reading: Reading): Memory | undefined {
  const edition = reading.editionOf(seriesTable);
  if (edition === undefined) return undefined;
  const memory = memories.get(edition.store);
  if (memory?.loads === edition.loads && memory.series < REMEMBERED_SERIES) return memory;
  const empty = { loads: edition.loads, series: 0, kinds: new Map() };
  memories.set(edition.store, empty);
  return empty;
}

/** The stored series that a selector may match, on the days that the window touches. */
export async function findKinds(
  reading: Reading,
  window: Window,
  matchers: readonly Matcher[],
): Promise<Kind[]> {
  const { from, to } = widen(window, days(1));
  const key = `${from} ${to} ${JSON.stringify(matchers)}`;
  const memory = memoryOf(reading);
  const known = memory?.kinds.get(key);
  if (known) return known;
  const members = await findMembers(reading, window, matchers);
  const kinds = toKinds(members);
  if (memory && members.length < REMEMBERED_SERIES) {
    memory.kinds.set(key, kinds);
    memory.series += members.length + Math.ceil(key.length / 1000);
  }
  return kinds;
}
