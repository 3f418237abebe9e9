import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { Shares } from './shares.js';

const takeAll = (shares: Shares, key: string) => {
  let taken = 0;
  while (shares.take(key, 1)) taken++;
  return taken;
};

it('gives one key half, and the next half of what is left', () => {
  const shares = new Shares(100);
  expect(['a', 'b', 'a'].map((key) => takeAll(shares, key))).toEqual([50, 25, 0]);
});

it('lets a key that holds nothing take more than there is, so that no request is too large for good', () => {
  expect(new Shares(100).take('a', 500)).toBe(true);
});

it('is whole again once everything is given back', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.integer({ min: 1, max: 80 }))), (wishes) => {
      const shares = new Shares(100);
      for (const [key, amount] of wishes.filter((wish) => shares.take(...wish))) shares.giveBack(key, amount);
      expect(takeAll(shares, 'a')).toBe(50);
    }),
    { seed: 1 },
  );
});
