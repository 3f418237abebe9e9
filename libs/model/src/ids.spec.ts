import { expect, it } from '@jest/globals';
import { newStem, STEM, timeOfStem } from './ids.js';

it('sorts the stems of one millisecond in the order of their making, and starts afresh in the next', () => {
  const stems = [newStem(5000)];
  for (let made = 0; made < 100; made++) stems.push(newStem(5000, stems.at(-1)));
  expect([...new Set(stems)].sort()).toEqual(stems);
  expect(timeOfStem(newStem(5001, stems.at(-1)))).toBe(5001);
  expect(newStem(5000, stems[0]!.slice(0, 9).padEnd(22, 'v'))).toMatch(STEM);
});
