import { RECORD_NOUNS, SIGNAL_NAMES, type SignalName } from '../api/signals.ts';
import { harmless } from './query-output.ts';

/** How many kinds of reason or failure are kept, so that a huge bad file cannot fill memory or the screen. */
const MAX_NOTES = 20;

const ABOUT_AGE = /retention|older|too.old/i;

/** Something that happened once or more, with its first occurrence as the example. */
interface Note {
  file: string;
  /** Such as `line 3`; empty for the file as a whole. */
  place: string;
  message: string;
  count: number;
}

export interface ImportSummary {
  /** Records stored. */
  accepted: number;
  bySignal: Partial<Record<SignalName, number>>;
  /** Records that the server left out; `reasons` counts them by cause. */
  rejected: number;
  reasons: Note[];
  /** Files, lines and requests that could not be read or were refused whole; `failures` says which. */
  failed: number;
  failures: Note[];
  /** The times that the records sent cover, after any shift. Absent when none was accepted. */
  earliest?: Date;
  newest?: Date;
  /** Why the records, though stored, may not be readable yet. */
  flushError?: string;
}

/** Adds a note, or counts it with an earlier one of its file that differs only in numbers. */
export function addNote(notes: Note[], note: Note): void {
  const kind = (message: string) => message.replace(/\d+/g, '');
  const earlier = notes.find(
    ({ file, message }) => file === note.file && kind(message) === kind(note.message),
  );
  if (earlier) earlier.count += note.count;
  else if (notes.length < MAX_NOTES) notes.push(note);
}

export function printSummary(summary: ImportSummary, write: (line: string) => void = console.log): void {
  // A message may quote the file.
  const print = (line: string): void => write(harmless(line));
  const { bySignal, rejected, reasons, failed, failures, earliest, newest, flushError } = summary;
  const period = earliest && newest ? `, from ${earliest.toISOString()} to ${newest.toISOString()}` : '';
  const stored = SIGNAL_NAMES.flatMap((signal) =>
    bySignal[signal] ? counted(bySignal[signal], RECORD_NOUNS[signal]) : [],
  );
  print(`Imported ${new Intl.ListFormat('en-GB').format(stored) || 'nothing'}${period}.`);

  if (rejected > 0) print(`Rejected ${counted(rejected, 'record')}:`);
  for (const note of reasons)
    print(`  ${location(note)}: ${note.message} (${counted(note.count, 'record')} in all)`);
  printUnlisted(rejected, reasons, print);
  if (reasons.some(({ message }) => ABOUT_AGE.test(message))) {
    print('To load old records, import with --shift-to-now, or look at them with "truespan open FILE".');
  }

  if (failed > 0) print(`Could not load ${counted(failed, 'part')} of the input:`);
  for (const note of failures) {
    const others = note.count > 1 ? ` (and ${(note.count - 1).toLocaleString('en-US')} more like it)` : '';
    print(`  ${location(note)}: ${note.message}${others}`);
  }
  printUnlisted(failed, failures, print);

  if (flushError) print(`The records are stored, but may take a moment to show. ${flushError}`);
}

function printUnlisted(total: number, notes: Note[], print: (line: string) => void): void {
  const unlisted = notes.reduce((rest, { count }) => rest - count, total);
  if (unlisted > 0) print(`  and ${unlisted.toLocaleString('en-US')} more`);
}

function location({ file, place }: Note): string {
  return place ? `${file}, ${place}` : file;
}

function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;
}
