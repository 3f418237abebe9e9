import { afterEach, expect, it, jest } from '@jest/globals';
import { BATCH_BYTES, BatchSender } from './batch-sender.js';
import { BulkIntake } from './bulk-intake.js';

afterEach(() => void jest.restoreAllMocks());

/** A queue whose verdict for each fact is the fact itself. */
function newQueue() {
  const frames: number[] = [];
  jest.spyOn(BatchSender.prototype, 'send').mockImplementation(({ facts, answers }, options) => {
    frames.push(facts.length);
    answers.forEach((answer, index) => answer(JSON.parse(facts[index])));
    options!.onStored!();
  });
  const broker: any = { connection: { jetstream() {} }, newInbox: () => 'inbox', subscribe() {} };
  const bulk = new BulkIntake(broker, { settings: {}, lifetime: { loop() {} } } as any);
  const submit = (facts: any[], bytes = 1) =>
    bulk.submitWithOthers(facts.map((fact) => ({ fact, body: Buffer.alloc(bytes) }))).outcomes;
  return { frames, submit };
}

it('sends the requests of one turn in one frame, and gives each its own outcomes', async () => {
  const { frames, submit } = newQueue();
  expect(await Promise.all([submit([1]), submit([2, 3]), submit([4])])).toEqual([[1], [2, 3], [4]]);
  expect(await submit([5])).toEqual([5]);
  expect(frames).toEqual([4, 1]);
});

it('starts another frame when one is full, also within a request', async () => {
  const { frames, submit } = newQueue();
  const bytes = Math.floor(BATCH_BYTES * 0.4);
  expect(await Promise.all([submit([1], bytes), submit([2, 3], bytes)])).toEqual([[1], [2, 3]]);
  expect(frames).toEqual([2, 1]);
});
