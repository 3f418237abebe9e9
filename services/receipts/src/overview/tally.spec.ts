import { expect, it } from '@jest/globals';
import { tally } from './tally.js';

const at = (seconds: number) => new Date(seconds * 1000).toISOString();

function ended(seconds: number, run_status: string, more = {}): any {
  const receipt = { routine_id: 'rtn_1', connection_id: null, occurred_at: at(0), run_status, ...more };
  return { workspaceId: 'ws_1', event: { type: 'hookwell.receipt', time: at(seconds), data: { receipt } } };
}

it('times a run from its arrival, counts it in the minute of its end, and leaves replays out of the times', () => {
  const entries = [
    ended(2, 'succeeded'),
    ended(61, 'succeeded'),
    ended(4, 'succeeded'),
    ended(5, 'retrying'),
    ended(6, 'succeeded', { replay_of: 'run_1' }),
    ended(7, 'failed', { replay_of: 'run_1' }),
  ];
  expect(tally(entries).filter(({ subject }) => subject === 'rtn_1')).toMatchObject([
    { minute: 0, delivered: 2, delivery_ms: 6000, slowest_ms: 4000, failed: 1 },
    { minute: 1, delivered: 1, delivery_ms: 61_000, slowest_ms: 61_000, failed: 0 },
  ]);
});
