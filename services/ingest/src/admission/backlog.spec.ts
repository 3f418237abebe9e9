import { expect, it } from '@jest/globals';
import { Backlog } from './backlog.js';

/** Adds a byte at a time until the workspace is refused, and gives the queue's size then. */
function fill(backlog: Backlog, workspaceId: string, queued: number) {
  while (backlog.hasRoomFor(workspaceId)) {
    backlog.add(workspaceId, 1);
    backlog.measured(++queued);
  }
  return queued;
}

it('lets one workspace fill seven eighths of a queue, and each further one half of what is left', () => {
  const backlog = new Backlog(800);
  expect(fill(backlog, 'a', 0)).toBe(701);
  expect(fill(backlog, 'b', 701)).toBe(751);
  expect(backlog.hasRoomFor('c')).toBe(true);
});

it('has room again as the queue drains, and forgets it when it is empty', () => {
  const backlog = new Backlog(800);
  fill(backlog, 'a', 0);
  backlog.measured(600);
  expect([backlog.hasRoomFor('a'), backlog.isEmpty]).toEqual([true, false]);
  backlog.measured(0);
  expect(backlog.isEmpty).toBe(true);
});
