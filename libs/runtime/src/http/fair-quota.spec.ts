import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { FairQuota } from './fair-quota.js';

const takeAll = (quota: FairQuota, key: string) => {
  let taken = 0;
  while (quota.take(key, 1)) taken++;
  return taken;
};

it('gives one key half, and the next half of what is left', () => {
  const quota = new FairQuota(100);
  expect(['a', 'b', 'a'].map((key) => takeAll(quota, key))).toEqual([50, 25, 0]);
});

it('lets a key that holds nothing take more than there is, so that no request is too large for good', () => {
  expect(new FairQuota(100).take('a', 500)).toBe(true);
});

it('is whole again once everything is given back', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 80 }))), (wishes) => {
      const quota = new FairQuota(100);
      for (const [key, amount] of wishes.filter((wish) => quota.take(...wish))) quota.giveBack(key, amount);
      expect(takeAll(quota, 'a')).toBe(50);
    }),
    { seed: 1 },
  );
});
