import { expect, it } from '@jest/globals';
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
