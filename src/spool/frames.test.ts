import fc from 'fast-check';
import { expect, it } from 'vitest';
import { decodeFrames, encodeFrame } from './frames.ts';

const frames = fc
  .array(fc.uint8Array({ minLength: 1, maxLength: 60 }), { minLength: 2, maxLength: 6 })
  .map((bodies) =>
    bodies.map((body, index) => ({
      header: { blocks: [['spans', body.length]], digests: [`digest ${index}`], minutes: [index] },
      blocks: Buffer.from(body),
    })),
  );

function encode(list) {
  const encoded = list.map((frame) => Buffer.concat(encodeFrame(frame)));
  let end = 0;
  return { segment: Buffer.concat(encoded), ends: encoded.map(({ length }) => (end += length)) };
}

it('reads the whole frames of a segment that was cut off anywhere, and calls that no damage', () => {
  const property = fc.property(frames, fc.nat(), (list, choice) => {
    const { segment, ends } = encode(list);
    const cut = choice % (segment.length + 1);
    expect(decodeFrames(segment.subarray(0, cut))).toEqual({
      frames: list.filter((_, index) => ends[index] <= cut),
      damaged: false,
      tornBytes: cut - (ends.findLast((end) => end <= cut) ?? 0),
    });
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

it('notices any changed byte, and loses only the frame that held it', () => {
  const property = fc.property(frames, fc.nat(), fc.integer({ min: 1, max: 255 }), (list, choice, flip) => {
    const { segment, ends } = encode(list);
    const at = choice % segment.length;
    segment[at] ^= flip;
    const hit = ends.findIndex((end) => at < end);
    expect(decodeFrames(segment)).toMatchObject({
      frames: list.filter((_, index) => index !== hit),
      damaged: true,
    });
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
