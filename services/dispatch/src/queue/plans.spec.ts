import { describe, expect, it } from '@jest/globals';
import { usePlans } from '#test/plans';
import { QueueHarness } from '#test/queue';
import { upTo } from '#test/runs';
import { readRuns, runsOfEvidence } from '../runs/rows.js';
import { schema } from '../schema.js';
import { peek } from './peek.js';

// One routine has an ordered backlog in which all but one run is blocked, another an unordered one, a third retries.
const BACKLOGS = `
  INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes, evidence, phase, due_at, turn, order_key)
  SELECT 'run_' || lpad(n::text, 28, '0'), 'ws_a', 'rtn_' || n % 3, 2, '{}', CASE n % 3 WHEN 2 THEN 'retry' ELSE 'new' END,
    CASE n % 3 WHEN 2 THEN now() + interval '1 day' ELSE '-infinity' END,
    CASE WHEN n = 0 THEN 'first' WHEN n % 3 = 0 THEN 'blocked' ELSE 'any' END,
    CASE n % 3 WHEN 0 THEN left(encode(sha256('/a'), 'hex'), 8) || 'stuck' END
  FROM generate_series(0, 29999) n`;

// The statistics of a queue are mostly from a time when it was empty, or full.
describe.each([
  ['empty', 'SELECT'],
  ['full', BACKLOGS],
])('with a backlog of 30,000, and statistics from when the queue was %s', (_when, seed) => {
  const plans = usePlans(schema, seed);
  const queueOf = (rules: object) => new QueueHarness(plans.database, rules);
  const fifty = upTo(50).map((n) => ({ a: n }));

  it('claims, renews and settles by reading a few rows for each run', async () => {
    const queue = queueOf({ routine_id: 'rtn_1' });
    if (seed !== BACKLOGS) {
      await plans.database.query('ALTER TABLE dispatch.queue SET (autovacuum_enabled = off)');
      await plans.database.query(BACKLOGS);
    }
    await plans.expectRowsRead(50 * 5, async (run) => {
      const runs = await queue.claim({ max: 50 });
      const renewals = runs.map(({ run_id: runId, lease }) => ({ workspaceId: 'ws_a', runId, lease }));
      await queue.change({ kind: 'renew', renewals, by: 'sender' });
      const [settled] = await queue.settle(runs, run % 2 ? { run: 'succeeded' } : { run: 'retry', delayMs: 1e9 });
      expect(settled!.runIds).toHaveLength(50);
    });
  });

  it('steps over neither blocked runs nor waiting retries', async () => {
    const [ordered, retrying] = [queueOf({ routine_id: 'rtn_0', order_by: '/a' }), queueOf({ routine_id: 'rtn_2' })];
    await ordered.claim();
    await plans.expectRowsRead(50 * 12, async () => {
      await ordered.enqueue(fifty);
      const runs = await ordered.claim();
      expect(runs).toHaveLength(50);
      await ordered.settle(runs, { run: 'succeeded' });
      expect(await retrying.claim()).toEqual([]);
    });
  });

  it('debounces, probes and cancels by reading only the runs concerned', async () => {
    const [debounced, down] = [queueOf({ debounce: { wait_s: 60, by: '/a' } }), queueOf({ routine_id: 'rtn_1' })];
    await plans.expectRowsRead(50 * 8, async () => {
      await debounced.enqueue(fifty);
      expect(await debounced.claim()).toEqual([]);
      const runIds = await down.claimIds({ max: 1, probe: { from: 'newest', orRetry: true } });
      expect(await down.change({ kind: 'cancel', runIds })).toHaveLength(1);
    });
  });

  it('peeks, tends and reads a run without reading a backlog', () =>
    plans.expectRowsRead(30, async () => {
      const queue = queueOf({ routine_id: 'rtn_1' });
      expect(await peek(plans.database)).toHaveLength(4);
      expect(await queue.claimInMs()).toBeLessThan(0);
      await queue.change({ kind: 'lapse' });
      await queue.change({ kind: 'record running', routineIds: ['rtn_1', 'rtn_2'] });
      expect(await readRuns(plans.database, [`run_${'29'.padStart(28, '0')}`])).toHaveLength(1);
      expect(await runsOfEvidence(plans.database, [`evd_${'9'.repeat(25)}`])).toEqual([]);
    }));
});
