import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mutated } from '../../test/support/otlp-bytes.ts';
import { decompressorFor } from './compression.ts';
import { OtlpError } from './errors.ts';
import { MAX_REQUEST_BYTES } from './limits.ts';

const unlz4 = decompressorFor('lz4');
const text = `${Array.from({ length: 60 }, (_, index) => (index * index) % 97)}${'span '.repeat(14_000)}end`;

// That text by `lz4 -B4 -BD -BX --content-size`: two linked blocks, and every optional field.
const byTheCommand = Buffer.from(
  'BCJNGFxAHRIBAAAAAAAyvwEAAP+lMCwxLDQsOSwxNiwyNSwzNiw0OSw2NCw4MSwzLDI0LDQ3LDcyLDIsMzEsNjIsOTUsMzMs' +
    'NzAsMTIsNTMsOTYsNDQsOTEsNDMsOTQsNTAsOCw2NSwyNyw4OCw1NCwyMiw4OSw2MSwzNSwxMSw4Niw2Niw0OCwzMiwxOCw2' +
    'LDkzLDg1LDc5LDc1LDczLDczLDc1LDc5LDg1LDkzLDYsMTgsMzIsNDgsNjYsODZzcGFuIHNwYW4gCgD/////////////////' +
    '////////////////////////////////////////////////////////////////////////////////////////////////' +
    '////////////////////////////////////////////////////////////////////////////////////////////////' +
    '////////////////////////////////////////////////////////////////////////////////////////////////' +
    '////////////////////////////////////NFBwYW4gc1QRHKMcAAAAD1X/////////////////////////F1BuIGVuZEcv' +
    'H+YAAAAA7wfe6A==',
  'base64',
);

/** One frame with one block, of sequences that are each literals and then, but for the last, a match. */
function frame(sequences: { literals: Uint8Array; distance?: number; count?: number }[]) {
  const rest = (length) =>
    length < 15
      ? Buffer.of()
      : Buffer.concat([Buffer.alloc(Math.floor((length - 15) / 255), 255), Buffer.of((length - 15) % 255)]);
  const block = Buffer.concat(
    sequences.flatMap(({ literals, distance, count = 4 }) => [
      Buffer.of((Math.min(literals.length, 15) << 4) | Math.min(count - 4, 15)),
      rest(literals.length),
      literals,
      ...(distance === undefined ? [] : [Buffer.of(distance & 255, distance >> 8), rest(count - 4)]),
    ]),
  );
  const head = Buffer.from('04224d18607073ffffffff', 'hex');
  head.writeUInt32LE(block.length, 7);
  return Buffer.concat([head, block, Buffer.alloc(4)]);
}

const run = (count, distance = 1) =>
  frame([{ literals: Buffer.of(7), distance, count }, { literals: Buffer.of() }]);

test('expands what the lz4 command wrote, frame after frame, and blocks that were left plain', () => {
  const plain = Buffer.from('BCJNGGRApwMAAIBhYmMAAAAA/1PRMg==', 'base64');
  expect(unlz4(Buffer.concat([byTheCommand, plain, byTheCommand])).toString()).toBe(`${text}abc${text}`);
});

test('expands any sequences as copying byte by byte does', () => {
  const sequence = fc.record({
    literals: fc.uint8Array({ maxLength: 300, size: 'max' }),
    distance: fc.integer({ min: 1, max: 400 }),
    count: fc.integer({ min: 4, max: 600 }),
  });
  const property = fc.property(fc.array(sequence), (drawn) => {
    const first = { literals: Buffer.from(text.slice(0, 400)), distance: 400, count: 4 };
    const sequences = [first, ...drawn, { literals: Buffer.from('end') }];
    const expected = [];
    for (const { literals, distance, count = 0 } of sequences) {
      expected.push(...literals);
      for (let left = count; left > 0; left--) expected.push(expected.at(-distance));
    }
    expect(unlz4(frame(sequences)).equals(Buffer.from(expected))).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

test('takes 64 MiB and not a byte more', () => {
  expect(unlz4(run(MAX_REQUEST_BYTES - 1)).length).toBe(MAX_REQUEST_BYTES);
  expect(() => unlz4(run(MAX_REQUEST_BYTES))).toThrow(expect.objectContaining({ refusal: 'too_large' }));
});

test('refuses a match from before the start, and a body cut anywhere', () => {
  for (const distance of [0, 2]) expect(() => unlz4(run(4, distance))).toThrow('a match points outside');
  for (let length = 1; length < byTheCommand.length; length++) {
    expect(() => unlz4(byTheCommand.subarray(0, length))).toThrow('not valid lz4: unexpected end of file');
  }
});

test('fails on mutated bytes only with a refusal that says why', () => {
  const property = fc.property(mutated(fc.constant(byTheCommand)), (body) => {
    try {
      unlz4(body);
    } catch (error) {
      expect(error).toBeInstanceOf(OtlpError);
      expect(error.cause).not.toBeInstanceOf(RangeError);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
