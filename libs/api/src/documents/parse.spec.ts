import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { parseDocument } from './parse.js';
import { NewRoutine } from './routine.js';
import { Outcomes } from './runs.js';

const HOOK = { name: 'hook', trigger: { type: 'webhook' } };

it.each([
  ['100 properties', Object.fromEntries(Array.from({ length: 50_000 }, (_, index) => [`k${index}`, 0]))],
  ['10000 values', { filters: Array(200_000).fill({}) }],
])('refuses more than %s before it transforms any', (limit, more) => {
  expect(parseDocument(NewRoutine, { ...HOOK, ...more })).toMatchObject({ detail: expect.stringContaining(limit) });
});

it('leaves room for the largest batch of outcomes', () => {
  const outcome = { run_id: `run_${'0'.repeat(28)}`, lease: 'l', status: 'running', detail: '', lease_s: 1 };
  expect(parseDocument(Outcomes, { outcomes: Array(500).fill(outcome) })).toMatchObject({ ok: true });
});

it('judges a report of successes as the validators do, without asking them', () => {
  class Validated extends Outcomes {
    static override isUsual = () => false;
  }
  const success = { run_id: `run_${'0'.repeat(28)}`, lease: 'l', status: 'succeeded' };
  const name = fc.constantFrom('run_id', 'lease', 'status', 'detail', 'lease_s', 'other');
  const value = fc.constantFrom(undefined, null, 7, '', 'failed', 'l'.repeat(256), 'l'.repeat(257), [success.run_id]);
  const changed = fc.dictionary(name, value, { maxKeys: 2 }).map((changes) => ({ ...success, ...changes }));
  const outcomes = fc.oneof(
    { weight: 8, arbitrary: fc.tuple(fc.constant(success), fc.oneof(changed, value)) },
    { weight: 1, arbitrary: fc.constantFrom([], Array(501).fill(success), success, null) },
  );
  fc.assert(
    fc.property(outcomes, fc.constantFrom({}, {}, { other: 1 }), (given, more) => {
      const json = JSON.parse(JSON.stringify({ outcomes: given, ...more }));
      expect(parseDocument(Outcomes, json)).toEqual(parseDocument(Validated, json));
    }),
    { seed: 18, numRuns: 500 },
  );
  expect(Outcomes.isUsual({ outcomes: [success] })).toBe(true);
});
