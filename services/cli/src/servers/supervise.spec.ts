import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, it } from '@jest/globals';
import { eventually } from '#test/eventually';
import { type Child, supervise } from './supervise.js';

let stop: () => Promise<void>;
afterEach(() => stop());

/** Supervises children that are all like this one, with a tick of a millisecond. */
function supervised(like: Partial<Child>) {
  const seen = { started: 0, killed: 0, ticks: 0, room: true, notes: [] as string[], exit: () => {} };
  const start = (): Child => {
    seen.started++;
    const exited = new Promise<void>((resolve) => (seen.exit = resolve));
    const kill = async () => (seen.killed++, seen.exit());
    return { exited, kill, stop: async () => seen.exit(), answers: async () => true, ...like };
  };
  const stopping = new AbortController();
  const running = supervise(start(), {
    name: 'It',
    restart: async () => start(),
    diskHasRoom: () => (seen.ticks++, seen.room),
    note: (message) => seen.notes.push(message),
    stopping: stopping.signal,
    tickMs: 1,
  });
  stop = () => (stopping.abort(), running.stop());
  const ticks = async (count: number) => {
    for (const until = seen.ticks + count; seen.ticks < until;) await sleep(0);
  };
  return { seen, ticks };
}

it.each([
  ['never answers', () => new Promise<boolean>(() => {})],
  ['refuses every question', async () => false],
])('replaces a child that %s', async (_what, answers) => {
  const { seen } = supervised({ answers });
  await eventually(() => expect(seen.started).toBeGreaterThan(1));
  expect(seen.notes.slice(0, 2)).toEqual(['It does not answer. Starting it again.', 'It is running again.']);
});

it('leaves alone a child that is slow to answer', async () => {
  const { seen, ticks } = supervised({ answers: (): Promise<boolean> => ticks(20).then(() => true) });
  await ticks(200);
  expect(seen).toMatchObject({ started: 1, killed: 0 });
});

it('replaces a child that a full disk stalls, but only once there is room', async () => {
  const { seen, ticks } = supervised({ stallsOnFullDisk: true });
  seen.room = false;
  await ticks(100);
  expect(seen.killed).toBe(0);
  seen.room = true;
  await eventually(() => expect(seen).toMatchObject({ started: 2, killed: 1 }));
});

it('starts nothing on a full disk', async () => {
  const { seen, ticks } = supervised({});
  seen.room = false;
  seen.exit();
  await ticks(3);
  expect(seen.started).toBe(1);
  seen.room = true;
  await eventually(() => expect(seen.started).toBe(2));
});
