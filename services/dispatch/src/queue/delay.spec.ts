import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { upTo } from '#test/runs';
import { debounce, type Waiting } from './delay.js';

it('yields a run every ten waits from a steady stream, and the last', () => {
  const arrivals = upTo(50).map((n) => ({ runId: `run_${n}`, key: 'a', atMs: n * 500 }));
  const { kept, cancelled } = debounce([], arrivals, 1000);
  expect(kept.map(({ runId, dueMs }) => [runId, dueMs])).toEqual([
    ['run_19', 10_000],
    ['run_39', 20_000],
    ['run_49', 25_500],
  ]);
  expect(cancelled).toHaveLength(47);
});

it('gives the same result however the arrivals are cut into pages', () => {
  const gaps = fc.array(fc.record({ key: fc.constantFrom('a', 'b'), gapMs: fc.nat(800) }), { size: 'medium' });
  fc.assert(
    fc.property(gaps, fc.integer({ min: 1, max: 9 }), (given, pageSize) => {
      let atMs = 0;
      const arrivals = given.map(({ key, gapMs }, n) => ({ runId: `run_${n}`, key, atMs: (atMs += gapMs) }));
      let waiting: Waiting[] = [];
      for (let start = 0; start < arrivals.length; start += pageSize) {
        const { kept, cancelled } = debounce(waiting, arrivals.slice(start, start + pageSize), 1000);
        waiting = [...waiting.filter(({ runId }) => !cancelled.includes(runId)), ...kept];
      }
      expect(waiting).toEqual(debounce([], arrivals, 1000).kept);
    }),
    { seed: 3 },
  );
});
