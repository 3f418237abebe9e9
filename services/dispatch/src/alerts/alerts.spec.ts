import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#libs/model';
import { Bursts } from './bursts.js';
import { burstAlert, identityOf, keyAlert, recipientsOf, unclaimedAlert } from './rules.js';
import { RunWatch } from './run-watch.js';

const SOURCE = { connection_id: 'con_1', subscription_id: 'wsub_1', routine_id: null };

function refused(count: number, status = 413, cause = 'body_too_large'): any {
  return { workspace_id: 'ws_1', ...SOURCE, cause, count, last_at: '', samples: [{ status }] };
}

it('warns of a key once a day for its last week, and once a day after its end', () => {
  const subscription: any = { ...SOURCE, current_key: { version: 'k1', not_after_ms: 30 * DAY_MS } };
  const kinds = new Map<string, string>();
  for (let nowMs = 0; nowMs < 32 * DAY_MS; nowMs += 10 * MINUTE_MS) {
    const alert = keyAlert(subscription, nowMs);
    if (alert) kinds.set(identityOf(alert), alert.kind);
  }
  expect([...kinds.values()]).toEqual([...Array(7).fill('key_expiring'), 'key_expired', 'key_expired']);
  expect(keyAlert(subscription, 30 * DAY_MS)?.kind).toBe('key_expired');
});

it("tells of an alert routine's trouble only to alert routines that have none", () => {
  const listeners: any[] = ['a', 'b', 'c'].map((routine_id) => ({ routine_id }));
  const alerts = ['a', 'b', 'c', 'other'].map((id) => unclaimedAlert(id, 0, 0));
  const watch = new RunWatch();
  watch.note([{ routine_id: 'a', run_id: 'run_1' as any, status: 'failed', attempts: 1 }], 0);
  watch.waiting(['b'], 0);
  const told = alerts.map((alert) =>
    recipientsOf(alert, listeners, (id) => watch.hasTrouble(id)).map(({ routine_id }) => routine_id),
  );
  expect(told).toEqual([['c'], ['c'], [], ['a', 'b', 'c']]);
});

describe('a burst', () => {
  const burstsAfter = (...reports: [report: any, atMs: number][]) => {
    const bursts = new Bursts();
    for (const [report, atMs] of reports) bursts.add(report, atMs);
    return bursts.current(reports.at(-1)![1]).get('ws_1') ?? [];
  };

  it('is ten refusals with one cause in five minutes', () => {
    expect(burstsAfter([refused(9), 0], [refused(1), 4 * MINUTE_MS])).toMatchObject([{ count: 10, source: SOURCE }]);
    expect(burstsAfter([refused(9), 0], [refused(1), 5 * MINUTE_MS])).toEqual([]);
    expect(burstsAfter([refused(9), 0], [refused(9, 401, 'signature_mismatch'), 0])).toEqual([]);
    expect(burstsAfter([refused(500, 200, 'duplicate'), 0])).toEqual([]);
  });

  it('makes one alert an hour at most, however a stranger times the requests', () => {
    const reports = fc.array(fc.tuple(fc.integer({ min: 1, max: 5000 }), fc.nat(20 * MINUTE_MS)), { maxLength: 200 });
    const property = fc.property(reports, (each) => {
      const [bursts, identities] = [new Bursts(), new Set<string>()];
      let nowMs = 0;
      for (const [count, afterMs] of each) {
        bursts.add(refused(count), (nowMs += afterMs));
        for (const burst of bursts.current(nowMs).get('ws_1') ?? []) identities.add(identityOf(burstAlert(burst)));
      }
      expect(identities.size).toBeLessThanOrEqual(Math.floor(nowMs / HOUR_MS) + 1);
    });
    fc.assert(property, { seed: 7 });
  });
});

describe("a routine's runs", () => {
  const run = (status: string, attempts = 1): any => ({ routine_id: 'r', run_id: 'run_1', status, attempts });

  it.each([
    ['two failures', [run('retrying'), run('retrying', 2)], false],
    ['failures between successes', [run('retrying'), run('retrying'), run('succeeded'), run('retrying')], false],
    ['three failures in a row', [run('retrying'), run('running'), run('retrying'), run('retrying')], true],
    ["one run's third failure", [run('succeeded'), run('retrying', 3)], true],
    ['a run that failed for good', [run('failed'), run('succeeded')], true],
  ])('after %s', (_name, runs, failing) => {
    const watch = new RunWatch();
    watch.note(runs, 0);
    expect(watch.failureOf('r', 0) !== undefined).toBe(failing);
    expect(watch.failureOf('r', HOUR_MS)).toBeUndefined();
  });

  it('wait from when a worker last came, or the queue was last empty', () => {
    const watch = new RunWatch();
    watch.waiting(['r'], 1);
    watch.note([run('queued')], 2);
    expect(watch.waiting(['r'], 3).get('r')).toBe(1);
    watch.note([run('succeeded')], 4);
    expect(watch.waiting(['r'], 5).get('r')).toBe(5);
    watch.waiting([], 6);
    expect(watch.waiting(['r'], 7).get('r')).toBe(7);
  });
});
