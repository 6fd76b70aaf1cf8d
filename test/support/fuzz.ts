import fc from 'fast-check';
import { CONVENTIONS } from '../../src/attributes/conventions.ts';
import type { Field, Message } from '../../src/otlp/message-types.ts';

/** `FUZZ=100` makes each fuzz test a hundred times as long, on other inputs. */
const LENGTH = Number(process.env.FUZZ ?? 1);

export const fuzzRuns = (runs: number) => ({ seed: LENGTH, numRuns: runs * LENGTH });
export const FUZZ_TIMEOUT_MS = 400_000 * LENGTH;

/** Text that means something to SQL, a spreadsheet, a terminal, a page or an object's prototype. */
export const MARKUP = [
  `'); SELECT throwIf(1) --`,
  `\\'"\`{p0:String}$1%_\\`,
  '=HYPERLINK("x",1)',
  ' @SUM(1;2)',
  '<img src=x><!channel>&amp;',
  '\u001b]0;title\u0007\u001b[2J\u202e',
  'a,b\r\n-1\t"c"',
  '__proto__',
  'constructor',
];

/** Pieces in any order. Some runs of them are repeated at length, which is what makes a pattern backtrack. */
export function soup(pieces: string[], longest: number): fc.Arbitrary<string> {
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    { weight: 1, arbitrary: fc.string({ unit: 'binary', maxLength: 2 }) },
  );
  const run = (maxLength: number) =>
    fc.array(piece, { maxLength, size: 'max' }).map((parts) => parts.join(''));
  const pumped = fc
    .tuple(run(4), run(4), run(3))
    .map(([head, body, tail]) => head + body.repeat(longest / Math.max(body.length, 1)) + tail);
  return fc.oneof({ weight: 4, arbitrary: run(20) }, { weight: 1, arbitrary: pumped });
}

const KEYS = [...Object.values(CONVENTIONS).flat(), 'http.response.status_code', 'le', 'a', 'a.b', ...MARKUP];
const text = fc.oneof(
  fc.constantFrom(
    '',
    'a',
    'b',
    'GET /a/1',
    'ot=th:c',
    'ot=th:ffffffffffffff',
    '\0',
    'é'.repeat(700),
    ...MARKUP,
  ),
  fc.string({ unit: 'binary', maxLength: 4 }),
);

function anyValue(field: Field, nowMs: number, depth: number): fc.Arbitrary<unknown> {
  const often = (usual: fc.Arbitrary<unknown>, ...edges: unknown[]) =>
    fc.oneof({ weight: 5, arbitrary: usual }, { weight: 1, arbitrary: fc.constantFrom(...edges) });
  const count = fc.nat(3);
  switch (field.type) {
    case 'message':
      return anyMessage(field.message, nowMs, depth + Number(field.message.container));
    case 'string':
      return field.name === 'key' ? fc.constantFrom(...KEYS) : text;
    case 'bytes':
      return fc.base64String({ maxLength: 8 });
    case 'id': {
      const digits = /trace/i.test(field.name) ? 32 : 16;
      return often(
        count.map((number) => String(number + 1).padStart(digits, '0')),
        '',
        'ab',
        '0'.repeat(digits),
      );
    }
    case 'timestamp': {
      const recent = fc.integer({ min: 60, max: 900 }).map((ago) => `${nowMs - ago * 1000}000000`);
      return often(recent, '0', '1', String(2n ** 63n), String(2n ** 64n - 1n));
    }
    case 'bool':
      return fc.boolean();
    case 'double':
      return often(count, 'NaN', 'Infinity', '-Infinity', -1, 5e-324, 1.7e308, -1.7e308);
    case 'enum':
      return often(fc.integer({ min: 1, max: 2 }), 0, 3, 4, 5, 17, 255, 2 ** 31 - 1);
    case 'sint32':
      return often(count, -10, 20, -(2 ** 31), 2 ** 31 - 1);
    case 'uint32':
    case 'fixed32':
      return often(fc.constant(0), 1, 2 ** 32 - 1);
    case 'int64':
    case 'sfixed64':
      return often(count, -1, String(-(2n ** 63n)), String(2n ** 63n - 1n));
    default:
      return often(count, String(2n ** 53n + 1n), String(2n ** 64n - 1n));
  }
}

/** Any well-formed message as OTLP/JSON, whose values are often at the edge of their types. */
export function anyMessage(message: Message, nowMs: number, depth = 0): fc.Arbitrary<object> {
  const fields = [...new Set(message.byTag.values())].filter(
    (field) => depth < 2 || !field.message?.container,
  );
  const entryOf = (field: Field) => {
    const one = anyValue(field, nowMs, depth);
    const minLength = Number(field.message?.timed === true && field.name.match(/^(resource|scope)/) !== null);
    return (field.repeated ? fc.array(one, { minLength, maxLength: 2 }) : one).map((value) => [
      [field.name, value],
    ]);
  };
  // The kinds of a metric's data exclude each other, as do the kinds of a value.
  const isChoice = (field: Field) => message.oneof || (field.message?.timed === true && !field.repeated);
  const choices = fields.filter(isChoice).map(entryOf);
  const others = fields
    .filter((field) => !isChoice(field))
    .map((field) => fc.option(entryOf(field), { nil: [], freq: 12 }));
  return fc
    .tuple(...others, ...(choices.length > 0 ? [fc.oneof(...choices)] : []))
    .map((entries) => Object.fromEntries(entries.flat()));
}
