import { randomBytes } from 'node:crypto';
import { type FileHandle, open } from 'node:fs/promises';
import { afterEach, expect, it, jest } from '@jest/globals';
import { SpooledBody } from './spool.js';

const MIB = 2 ** 20;
const chunks = [randomBytes(MIB + 5), randomBytes(1000), randomBytes(7)];
const whole = Buffer.concat(chunks);

const someFile = await open(import.meta.filename);
await someFile.close();
const files = Object.getPrototypeOf(someFile) as FileHandle;

afterEach(() => void jest.restoreAllMocks());

/** The folder is full after this many writes. Gives what each write was asked to store. */
function fillAfter(writes: number) {
  const asked: Buffer[] = [];
  jest.spyOn(files, 'writeFile').mockImplementation(async function (this: FileHandle, data: any) {
    const isFull = asked.push(data) > writes;
    await this.write(isFull ? data.subarray(0, 3) : data);
    if (isFull) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
  });
  return asked;
}

it.each([0, 1, 3])(
  'gives any part of a body back, and writes no plaintext, with room for %i chunks',
  async (writes) => {
    const asked = fillAfter(writes);
    const body = new SpooledBody('sender', () => {});
    for (const chunk of chunks) void body.append([chunk]);
    await body.complete();

    for (const [start, bytes] of [
      [0, Infinity],
      [3, 50],
      [MIB - 21, 100],
      [MIB + 100, MIB],
    ])
      expect((await body.read(start, bytes)).equals(whole.subarray(start, start + bytes))).toBe(true);
    expect(asked[0].includes(whole.subarray(0, 16))).toBe(false);
    body.close();
  },
);

it('bounds the memory that a full folder costs, at the expense of the sender who holds most', async () => {
  fillAfter(0);
  const shed: string[] = [];
  const [real, flood] = ['real', 'flood'].map((sender) => new SpooledBody(sender, () => shed.push(sender)));
  await real.append([whole]);
  for (let count = 0; count < 256; count++) await flood.append([whole]);

  expect(shed).toEqual(['flood']);
  for (const body of [real, flood]) body.close();
});
