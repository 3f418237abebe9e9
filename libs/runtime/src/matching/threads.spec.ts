import { expect, it } from '@jest/globals';
import { matchInThread, matchQuickly } from './threads.js';

const REGEX = { pointer: '/text', op: 'regex', value: '[ab]*a[ab]{600}\\b!$' };
const routinesWith = (filter: object): any[] => [
  { active: true, trigger: { type: 'webhook' }, event_type: null, filters: [filter], target: { type: 'pull' } },
];
const eventOf = (length: number) => ({
  eventType: 'push',
  data: { text: `${'a'.repeat(length)}!`, items: Array.from({ length }, () => 0) },
});

it.each([
  REGEX,
  { not: REGEX },
  { pointer: '/text', op: 'glob', value: `*${'?'.repeat(500)}b*` },
  { pointer: '/items', some: [{ pointer: '', value: 1 }] },
])('gives up on costly filters, and not on the same ones with a small event: %#', (filter) => {
  expect(matchQuickly(routinesWith(filter), eventOf(500_000))).toBeUndefined();
  expect(matchQuickly(routinesWith(filter), eventOf(1000))).toHaveLength(1);
  expect(matchQuickly(routinesWith(filter), eventOf(1000), 1000)).toBeUndefined();
});

it("keeps a workspace's jobs in order, and lets no other workspace wait for them", async () => {
  const ended: string[] = [];
  const judge = async (workspaceId: string, length: number) => {
    const [[{ result }]] = await matchInThread(workspaceId, {
      routines: routinesWith(REGEX),
      events: [eventOf(length)],
    });
    ended.push(`${workspaceId} ${result}`);
  };
  await judge('quiet', 1000);

  await Promise.all([judge('busy', 100_000), judge('busy', 10), judge('quiet', 10)]);

  expect(ended).toEqual(['quiet started', 'quiet ignored', 'busy started', 'busy ignored']);
});
