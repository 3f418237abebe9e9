import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { EMPTY_HEAD, follows } from '#libs/ledger';
import { DAY_MS, HOUR_MS, newStem, runIdOf } from '#libs/model';
import { deliveryFact } from '#test/facts';
import { admit } from './admit.js';
import { candidatesOf } from './candidates.js';

const START_MS = Date.UTC(2030, 0, 1);
const batchOf = (facts, atMs = START_MS) => candidatesOf({ id: newStem(atMs), facts });
const having = (...identities) => deliveryFact('ws_a', { identities });

function ledger() {
  const known = { heads: new Map(), markers: new Map(), holding: new Set<string>() };
  const entries: any[] = [];
  function commit(candidates) {
    const admission = admit(candidates, known);
    for (const part of ['heads', 'markers']) for (const [key, value] of admission[part]) known[part].set(key, value);
    entries.push(...admission.entries);
    return admission.verdicts.map(({ outcome }) => outcome);
  }
  return { entries, commit };
}

it('refuses a repeat at 6 days 23 hours and admits it after 7 days', () => {
  const { commit } = ledger();
  const after = (ms) => commit(batchOf([having('id:1')], START_MS + ms))[0];
  expect([0, 7 * DAY_MS - HOUR_MS, 7 * DAY_MS, 7 * DAY_MS + 1].map(after)).toEqual([
    'admitted',
    'duplicate',
    'admitted',
    'duplicate',
  ]);
});

it("holds what follows a held delivery of the same source, but not a repeat or another source's", () => {
  const held = { ...having('id:2'), held: true };
  const other = deliveryFact('ws_a', {
    source: { connection_id: 'conn_b', subscription_id: 'wsub_b', routine_id: null },
  });
  const verdicts = ledger().commit(batchOf([having('id:1'), held, having('id:3'), having('id:1'), other]));
  expect(verdicts).toEqual(['admitted', 'held', 'held', 'duplicate', 'admitted']);
});

it("writes both of a delivery's markers or neither", () => {
  const facts = [
    having('id:1', 'body:1'),
    having('id:1', 'body:2'),
    having('id:2', 'body:2'),
    having('id:1', 'body:2'),
  ];
  expect(ledger().commit(batchOf(facts))).toEqual(['admitted', 'collision', 'admitted', 'collision']);
});

it('admits every delivery that has no identity', () => {
  expect(ledger().commit(batchOf([having(), having()]))).toEqual(['admitted', 'admitted']);
});

it('keeps one id apart in another source or workspace', () => {
  const source = { connection_id: 'conn_a', subscription_id: 'wsub_b', routine_id: null };
  const facts = [having('id:1'), { ...having('id:1'), source }, { ...having('id:1'), workspace_id: 'ws_b' }];
  expect(ledger().commit(batchOf(facts))).toEqual(['admitted', 'admitted', 'admitted']);
});

it("appends all of some runs' revisions once, or none if one is unsound", () => {
  const { entries, commit } = ledger();
  commit(batchOf([having()]));
  const { evidence, receipts } = entries[0].event.data;
  const run = { run_id: runIdOf(receipts[0].receipt_id), routine_id: 'rtn_a', attempts: 1, evidence };
  const progress = (id, ...statuses) => {
    const runs = statuses.map((status, index) => ({ ...run, status, revision: index + 2 }));
    return { kind: 'progress', workspace_id: 'ws_a', id, runs };
  };
  const facts = [progress('a', 'running', 'failed'), progress('a', 'running'), progress('b', 'running', 'lost')];

  expect(commit(batchOf(facts))).toEqual(['admitted', 'duplicate', 'set_aside']);
  expect(entries.slice(1).map(({ position, event }) => [position, event.data.receipt.run_status])).toEqual([
    [2, 'running'],
    [3, 'failed'],
  ]);
});

it('appends each identity once to a gapless chain, however often batches come again', () => {
  const fact = fc
    .tuple(fc.constantFrom('ws_a', 'ws_b'), fc.nat(12))
    .map(([workspace, id]) => deliveryFact(workspace, { delivery_id: String(id) }));
  fc.assert(
    fc.property(fc.array(fc.array(fact), { minLength: 1 }), fc.array(fc.nat()), (facts, again) => {
      const { entries, commit } = ledger();
      const batches = facts.map((each) => batchOf(each));
      const verdicts = batches.map(commit);
      for (const n of again) expect(commit(batches[n % batches.length])).toEqual(verdicts[n % batches.length]);

      expect(entries).toHaveLength(
        new Set(facts.flat().map((each) => `${each.workspace_id} ${each.delivery_id}`)).size,
      );
      for (const workspace of ['ws_a', 'ws_b']) {
        const own = entries.filter(({ workspaceId }) => workspaceId === workspace);
        expect(own.map(({ position }) => position)).toEqual(own.map((_, index) => index + 1));
        expect(own.reduce((hash, { line }) => hash && follows(hash, line), EMPTY_HEAD.hash)).toBeDefined();
      }
    }),
    { seed: 5 },
  );
});
