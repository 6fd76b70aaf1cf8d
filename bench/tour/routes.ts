import type { Meta } from '../../src/api/meta.ts';
import { readJson, readText } from '../http.ts';
import { amount, attempt, fail } from '../output.ts';
import { timeEach } from '../timing.ts';
import { type Examples, windowOf } from './examples.ts';
import { LEFT_OUT, moreQuestions, parametersFor, type Question, signalOf } from './questions.ts';
import type { OpenStore } from './store.ts';
import { addressOf, NOTHING_TO_ASK, type Timing } from './timing.ts';

interface OpenApi {
  paths: Record<string, { get?: { parameters?: { name: string; required: boolean }[] } }>;
}

const TURNS = 6;
const TRACE_LOOKUP = /\/traces\/\{id\}|^\/api\/compare/;
const ROLLUP = /_\d+[smhd]$/;

/** Times each GET route of the OpenAPI document, so that a new one is timed, or fails for lack of a parameter. */
export async function* timeRoutes(
  store: OpenStore,
  examples: Examples,
  match: RegExp,
): AsyncIterable<Timing> {
  const { paths } = await readJson<OpenApi>(`${store.readUrl}/api/openapi.json`);
  let asked = 0;
  const nextTraceId = (): string => examples.traceIds[asked++ % examples.traceIds.length] as string;

  function questionsOf(turn: number): Question[] {
    const plain = Object.entries(paths).flatMap(([path, { get }]): Question[] => {
      if (!get) return [];
      const window = windowOf(store, signalOf(path), turn);
      const [known, more] = parametersFor(
        path,
        examples,
        window,
        TRACE_LOOKUP.test(path) ? nextTraceId : () => '',
      );
      const given = (get.parameters ?? []).flatMap(({ name, required }) => {
        if (name === 'from' || name === 'to') return [[name, window[name]]];
        return required && name in known ? [[name, known[name]]] : [];
      });
      return [{ path, query: { ...Object.fromEntries(given), ...more } }];
    });
    const windows = [
      windowOf(store, 'traces', turn),
      windowOf(store, 'logs', turn),
      windowOf(store, 'metrics', turn),
    ] as const;
    return [...plain, ...moreQuestions(examples, ...windows)];
  }

  const turns = Array.from({ length: TURNS }, (_, turn) => questionsOf(turn));
  for (const [index, { path, about, query }] of (turns[0] as Question[]).entries()) {
    const name = `\`${path}\`${about ? `, ${about}` : ''}`;
    if (!match.test(name)) continue;
    const reason = LEFT_OUT.find(([pattern]) => pattern.test(path) && !about)?.[1];
    if (reason || !addressOf(path, query)) yield { name, note: reason ?? NOTHING_TO_ASK };
    else
      yield await timeRoute(
        store.readUrl,
        name,
        turns.map((questions) => questions[index] as Question),
      );
  }
}

async function timeRoute(url: string, name: string, questions: Question[]): Promise<Timing> {
  const ask = ({ path, query, body }: Question) => readText(url + addressOf(path, query), body);
  const result = await attempt(name, () => timeEach(questions, ask, { budgetMs: 600, least: 2 }));
  if (!result) return { name, note: '**failed**' };
  const answer = result.answers.at(-1) as string;
  // MCP answers 200 when a tool fails.
  if (answer.includes('"isError":true')) fail(name, answer);
  const { tables = [] }: Partial<Meta> = (answer.startsWith('{"meta"') && JSON.parse(answer).meta) || {};
  const source = tables[0] ? ` from ${tables[0]}${tables[1] ? ` and ${tables.length - 1} more` : ''}` : '';
  return {
    name,
    ms: result.medianMs,
    note: amount(Buffer.byteLength(answer) / 1000, ' kB') + source,
    flat: TRACE_LOOKUP.test((questions[0] as Question).path) || ROLLUP.test(tables[0] ?? ''),
  };
}
