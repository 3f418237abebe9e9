import { setImmediate } from 'node:timers/promises';
import { expect, it } from '@jest/globals';
import { Turns } from './turns.js';

it("takes all of a turn's requests through one step before the next, and then sends them together", async () => {
  const steps: string[] = [];
  const turns = new Turns({ flush: () => steps.push('send') } as any);
  const receive = async (name: string) => {
    steps.push(`read ${name}`);
    await turns.untilRead();
    steps.push(`verify ${name}`);
  };
  // Each socket is read in a callback of its own, with promises run in between.
  void setImmediate().then(() => receive('a'));
  await setImmediate().then(() => receive('b'));
  await setImmediate().then(() => receive('c'));
  await setImmediate();
  expect(steps).toEqual(['read a', 'read b', 'verify a', 'verify b', 'send', 'read c', 'verify c', 'send']);
});

it('lets a batch go although new connections never stop coming', async () => {
  const turns = new Turns({ flush() {} } as any);
  let [count, isRead] = [0, false];
  void turns.untilRead().then(() => (isRead = true));
  while (!isRead && count++ < 1000) {
    turns.noteAccepted();
    await setImmediate();
  }
  expect(count).toBeGreaterThan(10);
  expect(count).toBeLessThan(100);
});
