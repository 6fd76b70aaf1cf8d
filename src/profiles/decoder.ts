import { SideRow } from '../attributes/side-row.ts';
import { sum } from '../lists/lists.ts';
import { BlockWriter } from '../schema/block-writer.ts';
import type { Ticket } from '../spool/batch.ts';
import type { Decoded, Feed } from '../spool/feed.ts';
import { formatInstant } from '../time/text.ts';
import { toMillis, type Window } from '../time/time.ts';
import { type Measure, type ParsedProfile, parsePprof } from './pprof.ts';
import { functionsTable, MERGES, profilesTable, stacksTable } from './tables.ts';
import { splitRequest } from './upload.ts';

/** Past this many, all are forgotten, and written once more as they come again. */
const MAX_REMEMBERED_ROWS = 200_000;

/** A profile of the change between two snapshots has negative values, which a flame graph cannot draw. */
const isStorable = ({ amounts }: Measure): boolean =>
  amounts.every((amount) => amount >= 0) && sum(amounts) < 2 ** 63;

/** Decodes what `profileRequest` makes: one profile, which counts as one record. */
export class ProfileDecoder implements Feed {
  private readonly functions = new BlockWriter(functionsTable);
  private readonly stacks = new BlockWriter(stacksTable);
  private readonly remembered = new Map<string, SideRow>();
  readonly sides = [this.functions, this.stacks];
  readonly raw = new BlockWriter(profilesTable);

  decode(request: Buffer, ticket: Ticket, acceptable: Window): Decoded {
    const { origin, plain } = splitRequest(request);
    const profile = parsePprof(plain);
    const { time } = profile;
    const rejected: Decoded['rejected'] = new Map();
    if (time < acceptable.from || time >= acceptable.to) {
      const [reason, why] =
        time < acceptable.from
          ? ['too_old', 'is older than the retention']
          : ['in_the_future', 'lies in the future'];
      const message = `the profile's time, ${formatInstant(time)}, ${why}`;
      return { accepted: 0, rejected: rejected.set(reason, { count: 1, message }), minutes: new Set() };
    }

    const measures = profile.measures.filter(isStorable);
    if (measures.length < profile.measures.length) {
      const names = profile.measures.flatMap((each) => (measures.includes(each) ? [] : each.name)).join(', ');
      rejected.set('bad_values', { count: 1, message: `the values of ${names} are negative or too large` });
    }
    const stacks = this.writeStacks(origin.service, profile, ticket);
    const row = this.raw.fields;
    for (const { name, unit, merge, preferred, amounts } of measures) {
      row.time.pushHalves(Number(BigInt.asUintN(32, time)), Number(time >> 32n));
      row.service.push(origin.service);
      row.type.push(origin.type ?? typeOf(profile));
      row.env.push(origin.env ?? '');
      row.measure.push(name);
      row.unit.push(unit);
      row.merge.push(MERGES.indexOf(merge));
      row.preferred.push(Number(preferred));
      row.duration.push(profile.durationNs);
      row.samples.push(profile.samples);
      row.total.push(sum(amounts));
      for (const [index, amount] of amounts.entries()) {
        if (amount === 0) continue;
        (stacks[index] as SideRow).writeId(row.stacks.items);
        row.amounts.items.push(amount);
      }
      row.stacks.endRow();
      row.amounts.endRow();
    }
    const minutes = new Set([Math.floor(toMillis(time) / 60_000)]);
    return { accepted: Math.min(measures.length, 1), rejected, minutes };
  }

  private writeStacks(service: string, profile: ParsedProfile, ticket: Ticket): SideRow[] {
    const day = Math.floor(toMillis(profile.time) / 86_400_000);
    const [functions, stacks] = [this.functions.fields, this.stacks.fields];
    const named = profile.frames.map(({ name, file }) => {
      const row = this.sideRow([service, name]);
      if (row.begin(functions, day, ticket)) {
        functions.service.push(service);
        functions.name.push(name);
        functions.file.push(file);
      }
      return row;
    });
    return profile.stacks.map((indexes) => {
      const frames = indexes.map((index) => named[index] as SideRow);
      const row = this.sideRow([service, frames.map(({ hex }) => hex)]);
      if (row.begin(stacks, day, ticket)) {
        stacks.service.push(service);
        for (const frame of frames) frame.writeId(stacks.frames.items);
        stacks.frames.endRow();
      }
      return row;
    });
  }

  private sideRow(content: unknown): SideRow {
    const made = new SideRow(content);
    const known = this.remembered.get(made.hex);
    if (known) return known;
    if (this.remembered.size >= MAX_REMEMBERED_ROWS) this.remembered.clear();
    this.remembered.set(made.hex, made);
    return made;
  }
}

function typeOf({ measures }: ParsedProfile): string {
  if (measures.some(({ name }) => /^(inuse_|alloc_)?space$/.test(name))) return 'heap';
  return measures.find(({ preferred }) => preferred)?.name || 'unknown';
}
