import { randomBytes } from 'node:crypto';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { newStem } from '#libs/model';
import { decodeFrame, encodeFrame, frameBytes, LARGE_FRAME_BYTES } from './frame.js';

const id = newStem(0);

function frameOf(...bodies: Buffer[]) {
  return encodeFrame(
    id,
    '_INBOX.a',
    bodies.map((_, index) => `{"n":${index}}`),
    bodies,
  );
}

it('gives back every body byte for byte', () => {
  const property = fc.property(fc.array(fc.uint8Array({ maxLength: 3000 }), { maxLength: 20 }), (arrays) => {
    const bodies = arrays.map((array) => Buffer.from(array));
    const batch = decodeFrame(frameOf(...bodies))!;
    expect(batch.bodies.map((body) => body.toString('hex'))).toEqual(bodies.map((body) => body.toString('hex')));
    expect(batch.facts).toEqual(bodies.map((_, n) => ({ n })));
  });
  fc.assert(property, { seed: 1 });
});

it('compresses a frame, and says what it takes once decoded', () => {
  const frame = frameOf(Buffer.alloc(200_000, 'similar events '));
  expect(frame.length).toBeLessThan(2000);
  expect(frameBytes(frame)).toBeGreaterThan(200_000);
});

it('hardly grows bytes that do not compress, and leaves a large frame plain', () => {
  expect(frameOf(randomBytes(500_000)).length).toBeLessThan(501_000);
  const large = frameOf(Buffer.alloc(LARGE_FRAME_BYTES));
  expect(frameBytes(large)).toBe(large.length);
  expect(decodeFrame(large)!.bodies[0].length).toBe(LARGE_FRAME_BYTES);
});

it('refuses a frame that is cut, of a later version, or larger than it says', () => {
  const frame = frameOf(Buffer.alloc(5000, 'x'));
  const [later, understated] = [Buffer.from(frame), Buffer.from(frame)];
  later[0] = 3;
  understated.writeUInt32BE(100, 1);
  for (const bad of [frame.subarray(0, -1), frame.subarray(0, 3), later, understated])
    expect(decodeFrame(bad)).toBeUndefined();
});
