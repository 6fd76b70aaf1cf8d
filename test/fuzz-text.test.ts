import fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { Problem } from '../src/api/problem.ts';
import { ByteBuffer } from '../src/clickhouse/byte-buffer.ts';
import { parseSize } from '../src/feature/options.ts';
import { exceptionSignature } from '../src/fingerprints/exception.ts';
import { normaliseStatement } from '../src/fingerprints/statement.ts';
import { maskValues } from '../src/logs/patterns/mask.ts';
import { Miner } from '../src/logs/patterns/miner.ts';
import { parseTemplate, writeTemplate } from '../src/logs/patterns/template.ts';
import { PromqlError } from '../src/promql/errors.ts';
import { parse } from '../src/promql/parse.ts';
import { parseFilter } from '../src/search/parse.ts';
import { decodeFrames, encodeFrame } from '../src/spool/frames.ts';
import { formatDuration, formatInstant, parseDuration, parseInstant } from '../src/time/text.ts';
import { now } from '../src/time/time.ts';
import { FUZZ_TIMEOUT_MS, fuzzRuns, soup } from './support/fuzz.ts';
import { mutated } from './support/otlp-bytes.ts';

// The long inputs are so long that work which grows with their square would pass the time limit.
vi.setConfig({ testTimeout: FUZZ_TIMEOUT_MS });

const pieces = (list: string): string[] => [...list.split(' '), ' ', ' ', '\n'];

function expectOnly(type: new (...args: never[]) => Error, read: () => unknown): void {
  try {
    read();
  } catch (error) {
    expect(error).toBeInstanceOf(type);
  }
}

it('reads any filter, or refuses it as a mistake', () => {
  const filters = soup(
    pieces('a service: duration: > <= 5ms " \\ ( ) * - NOT and OR || :// != [ TO . :'),
    8000,
  );
  fc.assert(
    fc.property(filters, (text) => expectOnly(Problem, () => parseFilter(text))),
    fuzzRuns(1000),
  );
});

it('reads any PromQL, or refuses it as bad data', () => {
  const list = `up a 1 0x 1e9 NaN 5m "a" "(" ' \` \\ # ( ) ( ) { } [ ] [5m] [5m:] {a=~"(a*)*"} , : = =~ + - * ^ == @ start() offset bool
    and unless on(a) group_left by(a) sum topk( rate( label_replace( step() smoothed`;
  const operand = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('up', '1', '"a"', 'up[5m]', '{a="b"}', 'Inf', 'step()', '0', '1e999'),
      fc
        .tuple(
          fc.constantFrom('', '-', 'sum', 'rate', 'topk', 'time', 'count_values', 'label_join'),
          fc.array(tie('any'), { maxLength: 3 }),
        )
        .map(([name, all]) => `${name}(${all})`),
      fc
        .tuple(
          tie('any'),
          fc.constantFrom('+', '^', '> bool', 'or', '/ on(a) group_left(a)', 'offset', '@'),
          tie('any'),
        )
        .map((parts) => parts.join(' ')),
      fc
        .tuple(tie('any'), tie('any'), fc.constantFrom('', ':'))
        .map(([inner, range, step]) => `${inner}[${range}${step}]`),
    ),
  })).any as fc.Arbitrary<string>;
  const queries = fc.oneof(operand, soup(pieces(list), 20_000));
  fc.assert(
    fc.property(queries, (text) => expectOnly(PromqlError, () => parse(text))),
    fuzzRuns(1000),
  );
});

it('gives any statement a form of bounded length, in valid UTF-8', () => {
  const statements = soup(
    pieces(`SELECT IN VALUES a é 1 0x 1e ' " \` \\ $ $a$ $1 ? :a ( ) [ ] { } , ; : -- /* */ # q'[ N' {"`),
    200_000,
  );
  const systems = fc.constantFrom(
    'postgresql',
    'mysql',
    'oracle.db',
    'microsoft.sql_server',
    'redis',
    'mongodb',
    '',
  );
  const out = new ByteBuffer();
  fc.assert(
    fc.property(systems, statements, (system, text) => {
      const bytes = Buffer.from(text);
      out.clear();
      normaliseStatement(system, bytes, 0, bytes.length, out);
      expect(out.length).toBeLessThanOrEqual(3 * bytes.length + 10);
      expect(Buffer.from(out.contents().toString()).equals(out.contents())).toBe(true);
    }),
    fuzzRuns(500),
  );
});

it('gives any exception a short signature', () => {
  const frames = [
    '\n    at ',
    '\n\tat ',
    '\n  File "',
    '", line 1, in ',
    '\nCaused by: ',
    'Traceback (most recent call last):',
    'goroutine 1 [running]:',
    ':in ',
    '\n#0 ',
    '\n\t',
    ' in ',
  ];
  const text = soup(
    [
      ...frames,
      ...pieces(`a A Error . .js .go .rb / \\ : :1 1 0x1 ( ) < > [ ] $ $$ @ ' " \` - _ = http:// \t`),
    ],
    200_000,
  );
  fc.assert(
    fc.property(fc.record({ type: text, message: text, stack: text }), (exception) => {
      expect(exceptionSignature(exception).length).toBeLessThan(20_000);
    }),
    fuzzRuns(500),
  );
});

it('gives any log line a short template that reads back', () => {
  const [miner, out] = [new Miner({ clusters: 1000 }), new ByteBuffer()];
  fc.assert(
    fc.property(soup(pieces(`a b é 1 @ <*> < * > = , : / \\ " ( ) \r \0`), 200_000), (text) => {
      const bytes = Buffer.from(text);
      out.clear();
      maskValues(bytes, 0, bytes.length, out);
      const template = miner.templateOf(out.contents().toString());
      expect(template.length).toBeLessThan(10_000);
      expect(writeTemplate(parseTemplate(template))).toBe(template);
    }),
    fuzzRuns(500),
  );
});

it('reads any time, duration or size to a value that it can write, or not at all', () => {
  const starts = [
    'now',
    'now-',
    '2024-02-29T',
    '0000-00-00 ',
    '9999-12-31T',
    '23:59:60',
    '24:00:00',
    '00:00:00',
  ];
  const at = now();
  fc.assert(
    fc.property(
      soup([...starts, ...pieces('0 1 999999999 . Z +23:59 -99:99 s m w M GB + -')], 200_000),
      (text) => {
        const [instant, duration, size] = [parseInstant(text, at), parseDuration(text), parseSize(text)];
        if (instant !== undefined) expect(parseInstant(formatInstant(instant), at)).toBe(instant);
        if (duration !== undefined) expect(formatDuration(duration)).toMatch(/^\d+[dhms]$/);
        expect(size ?? 1).toBeGreaterThan(0);
      },
    ),
    fuzzRuns(2000),
  );
});

it('reads from a damaged segment only frames that were written, in their order', () => {
  const frames = Array.from({ length: 5 }, (_, atMs) => ({
    header: { blocks: [], digests: [], ranges: [], rawRows: 0, atMs, minutes: [] },
    blocks: Buffer.from('TSP1'.repeat(atMs * 9)),
  }));
  const segment = Buffer.concat(frames.flatMap(encodeFrame));
  const blanked = fc
    .tuple(fc.nat(segment.length), fc.nat(300))
    .map(([from, length]) => Buffer.from(segment).fill(0, from, Math.min(from + length, segment.length)));
  fc.assert(
    fc.property(fc.oneof(mutated(fc.constant(segment)), blanked), (bytes) => {
      const read = decodeFrames(bytes);
      expect(read.frames).toEqual(
        frames.filter(({ header }) => read.frames.some((frame) => frame.header.atMs === header.atMs)),
      );
      if (bytes.length === segment.length) expect(read.damaged).toBe(read.frames.length < frames.length);
    }),
    fuzzRuns(1000),
  );
});
