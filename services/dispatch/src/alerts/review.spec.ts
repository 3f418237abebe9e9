import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { HOUR_MS, MINUTE_MS } from '#libs/model';
import type { AlertRow } from './alert.entity.js';
import { review } from './review.js';

function trouble(routine_id: string, window = 'w', kind = 'target_failing'): any {
  const about = { subject: routine_id, name: routine_id, routine_id };
  return { kind, about, alerts: [{ window, text: 'it fails.', data: { attempts: 3 } }] };
}

/** Keeps the rows as the database does, and drops repeated events as the ledger does. */
function alerter() {
  let stored: AlertRow[] = [];
  const seen = new Set<string>();
  return {
    rows: () => stored,
    look: (nowMs: number, findings: any[], listeners = ['pager']) => {
      const { rows, events } = review('ws_1', stored, findings, listeners, nowMs);
      stored = rows;
      return events.filter(({ id, routineId }) => !seen.has(routineId + id) && seen.add(routineId + id));
    },
  };
}

it('sends an alert once for each window, then resolves it once, with the same data', () => {
  const { look, rows } = alerter();
  const data = { kind: 'target_failing', subject: 'orders', attempts: 3 };
  expect(look(0, [trouble('orders')])).toMatchObject([{ type: 'hookwell.alert.target_failing', data }]);
  expect(look(1, [trouble('orders')])).toEqual([]);
  expect(look(2, [trouble('orders', 'next')])).toHaveLength(1);
  expect(look(3, [{ ...trouble('orders'), alerts: [] }])).toEqual([]);
  expect(look(4, [])).toMatchObject([{ type: 'hookwell.alert.resolved', data }]);
  expect(look(4 + HOUR_MS, [])).toEqual([]);
  expect(rows()).toEqual([]);
});

it('tells of a resolution only those who were told of the trouble', () => {
  const { look } = alerter();
  look(0, [trouble('orders')], ['pager', 'deleted']);
  expect(look(1, [], ['pager', 'new'])).toMatchObject([{ routineId: 'pager' }]);
});

it("tells of an alert routine's trouble only to alert routines that have none", () => {
  const told = (subject: string) => {
    const findings = [trouble('a'), trouble('b', 'w', 'runs_unclaimed'), trouble(subject, 'w', 'requests_refused')];
    const events = alerter().look(0, findings, ['a', 'b', 'c']);
    return events.filter(({ data }) => data.kind === 'requests_refused').map(({ routineId }) => routineId);
  };
  expect(['a', 'b', 'c', 'other'].map(told)).toEqual([['c'], ['c'], [], ['a', 'b', 'c']]);
});

it('sends three alerts an hour at most, never hides trouble, and ends resolved, however the trouble comes and goes', () => {
  const looks = fc.array(fc.tuple(fc.boolean(), fc.integer({ min: 1, max: 5 * MINUTE_MS })), {
    maxLength: 200,
    size: 'max',
  });
  const property = fc.property(looks, (each) => {
    const { look } = alerter();
    const opened = new Map<number, number>();
    let [nowMs, isOpen] = [0, false];
    for (const [failing, afterMs] of [...each, [false, HOUR_MS] as const]) {
      const hour = Math.floor((nowMs += afterMs) / HOUR_MS);
      for (const { type } of look(nowMs, failing ? [trouble('orders')] : [])) {
        expect(type).toBe(isOpen ? 'hookwell.alert.resolved' : 'hookwell.alert.target_failing');
        isOpen = !isOpen;
        if (isOpen) opened.set(hour, (opened.get(hour) ?? 0) + 1);
      }
      expect(failing && !isOpen).toBe(false);
    }
    expect(isOpen).toBe(false);
    expect(Math.max(0, ...opened.values())).toBeLessThanOrEqual(3);
  });
  fc.assert(property, { seed: 7 });
});
