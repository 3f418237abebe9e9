import { randomBytes } from 'node:crypto';
import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Assembler, CHUNK_BYTES, chunksOf } from './chunks.js';

const messagesOf = (id: string, payload: Buffer) => [...chunksOf(id, payload)].map((data) => ({ data }));

it('joins each payload once from chunks that are shuffled among those of others', () => {
  const payloads = [0, 1, CHUNK_BYTES, CHUNK_BYTES + 1, 3 * CHUNK_BYTES].map((size) => randomBytes(size));
  const all = payloads.flatMap((payload, index) => messagesOf(`id${index}`, payload));
  const places = [...all.keys()];
  fc.assert(
    fc.property(fc.shuffledSubarray(places, { minLength: places.length }), (order) => {
      const assembler = new Assembler();
      const whole = order.flatMap((place) => assembler.add(all[place], 0) ?? []);
      whole.sort((a, b) => a.payload.length - b.payload.length);
      expect(whole.map(({ payload }, index) => payloads[index].equals(payload))).toEqual(payloads.map(() => true));
      expect(whole.flatMap(({ messages }) => messages).length).toBe(all.length);
    }),
    { seed: 1, numRuns: 20 },
  );
});

it('counts the chunks of a first try among the messages of a payload that was stored again', () => {
  const [first, second] = messagesOf('id', randomBytes(CHUNK_BYTES + 1));
  const assembler = new Assembler();
  expect([first, first, second].map((message) => assembler.add(message, 0)?.messages.length)).toEqual([
    undefined,
    undefined,
    3,
  ]);
});

it('drops only the payloads that have had no chunk for a while', () => {
  const [stale, live] = ['stale', 'live'].map((id) => messagesOf(id, randomBytes(2 * CHUNK_BYTES + 1)));
  const assembler = new Assembler();
  for (const message of [stale[0], live[0]]) assembler.add(message, 0);
  assembler.add(live[1], 20);

  expect(assembler.dropIdleSince(10).map((message) => message === stale[0])).toEqual([true]);
  expect(assembler.add(live[2], 30)?.messages.length).toBe(3);
});

it('hands on a message that is no chunk, so that its reader can report it', () => {
  expect(new Assembler().add({ data: Buffer.from('junk') }, 0)?.payload.toString()).toBe('junk');
});
