import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, it } from '@jest/globals';
import { abortAfter, nextBeatMs, pause } from './waiting.js';

it('aborts when the time is up, even after a garbage collection', async () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const signal = abortAfter(200, new AbortController().signal);
  await setImmediate();
  collect();
  await pause(3000, signal);
  expect(signal.aborted).toBe(true);
});

it('aborts early with the signal that it was given', () => {
  const given = new AbortController();
  const signal = abortAfter(60_000, given.signal);
  expect(signal.aborted).toBe(false);
  given.abort();
  expect(signal.aborted).toBe(true);
});

it('brings a loop onto the beat, and skips none when its timer is a little early or late', () => {
  expect([1200, 1800, 1999, 2003].map((nowMs) => nextBeatMs(1000, nowMs))).toEqual([800, 1200, 1001, 997]);
});
