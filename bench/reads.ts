import { readText } from './http.ts';
import { attempt, fail } from './output.ts';
import { queryPeer } from './peer.ts';
import type { Question, ReadRow } from './rows/row.ts';
import type { SideName } from './side.ts';
import { timeEach } from './timing.ts';
import type { Dataset } from './workload.ts';

export interface ReadFigures {
  name: string;
  target: number;
  /** Median milliseconds from the request to the last byte, for each way to ask. A way that failed is missing. */
  ms: Partial<Record<SideName, Record<string, number>>>;
  /** The sides with an answer that is not Truespan's. */
  differing: SideName[];
}

interface Way {
  side: SideName;
  name: string;
  ask(question: Question): Promise<string>;
  agrees(ours: unknown, lines: unknown[]): boolean;
}

function waysOf(row: ReadRow, urls: Partial<Record<SideName, string>>): Way[] {
  const ofPeer = Object.entries(row.peerQueries).map(
    ([name, sql]): Way => ({
      side: 'peer',
      name,
      ask: (question) => queryPeer(urls.peer as string, sql, question),
      agrees: (ours, lines) => row.agree(ours, row.fromPeer(lines)),
    }),
  );
  const ofVictoria = Object.entries(row.victoria?.paths ?? {}).map(
    ([name, path]): Way => ({
      side: 'victoria',
      name,
      ask: (question) => readText(urls.victoria + path(question)),
      agrees: (ours, lines) => row.victoria?.agrees(ours, lines) === true,
    }),
  );
  return [...ofPeer, ...ofVictoria].filter(({ side }) => urls[side]);
}

/** Times the row on each side that runs, and compares every answer with Truespan's. */
export async function measureRead(
  row: ReadRow,
  dataset: Dataset,
  urls: Partial<Record<SideName, string>>,
): Promise<ReadFigures> {
  const questions = row.questions(dataset);
  const figures: ReadFigures = { name: row.name, target: row.target, ms: {}, differing: [] };
  const ours = urls.truespan
    ? await attempt(row.name, () => timeEach(questions, (each) => readText(urls.truespan + row.path(each))))
    : undefined;
  if (ours) figures.ms.truespan = { API: ours.medianMs };
  const expected = ours?.answers.map((body) => row.fromTruespan(JSON.parse(body))) ?? [];
  for (const { side, name, ask, agrees } of waysOf(row, urls)) {
    const label = `${row.name} (${side}, ${name})`;
    const theirs = await attempt(label, () => timeEach(questions, ask));
    if (!theirs) continue;
    figures.ms[side] = { ...figures.ms[side], [name]: theirs.medianMs };
    const index = theirs.answers.findIndex(
      (body, index) => index < expected.length && !agrees(expected[index], jsonLines(body)),
    );
    if (index < 0) continue;
    figures.differing.push(side);
    const details = [JSON.stringify(questions[index]), ours?.answers[index], theirs.answers[index]];
    fail(label, `the answers differ.\n${details.map((text) => text?.slice(0, 1000)).join('\n')}`);
  }
  return figures;
}

function jsonLines(text: string): unknown[] {
  return text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}
