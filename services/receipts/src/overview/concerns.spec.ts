import { expect, it } from '@jest/globals';
import { WorkspaceConfiguration } from '#libs/config';
import { DAY_MS, HOUR_MS } from '#libs/model';
import { concernsOf } from './concerns.js';

const NOW_MS = 100 * DAY_MS;

function concerns({ keyLeftMs = 20 * DAY_MS, routine = {}, runs = {} }) {
  const workspace = new WorkspaceConfiguration('ws_a');
  workspace.subscriptions.set('conn_1/wsub_1', {
    connection_id: 'conn_1',
    current_key: { not_after_ms: NOW_MS + keyLeftMs },
  } as any);
  workspace.routines.set('rtn_1', { routine_id: 'rtn_1', target: { type: 'pull' }, ...routine } as any);
  const counts: any[] = Object.entries(runs).map(([run_status, count]) => ({ routine_id: 'rtn_1', run_status, count }));
  return concernsOf(workspace, { runs: counts, refusals: new Map(), held: [] }, NOW_MS).map(
    ({ kind, detail }) => `${kind}: ${detail}`,
  );
}

it.each([
  [{ keyLeftMs: 7 * DAY_MS + 1 }, []],
  [{ keyLeftMs: 7 * DAY_MS }, ['key_expiring: The key expires in 7 days.']],
  [{ keyLeftMs: HOUR_MS }, ['key_expiring: The key expires in 1 hour.']],
  [{ keyLeftMs: 0 }, [expect.stringContaining('key_expired')]],
  [{ runs: { queued: 1000 } }, ['runs_unclaimed: No worker is taking its runs, with 1000 or more runs waiting.']],
  [{ runs: { queued: 5, running: 1 } }, []],
  [{ runs: { queued: 5 }, routine: { hold: true } }, ['runs_held: The routine is on hold, with 5 runs waiting.']],
  [{ runs: { queued: 5 }, routine: { target: { type: 'http' } } }, []],
])('reports %j as %j', (given, expected) => {
  expect(concerns(given)).toEqual(expected);
});

it('puts problems before warnings', () => {
  const kinds = concerns({ keyLeftMs: DAY_MS, runs: { retrying: 1, failed: 1 } }).map((line) => line.split(':')[0]);
  expect(kinds).toEqual(['target_failing', 'runs_failed', 'key_expiring']);
});
