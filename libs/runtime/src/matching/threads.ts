import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { type Match, match, type MatchedRoutine, type RoutedEvent, withinSteps } from '#libs/model';

/** What filters may do at one time on the event loop: about 20 ms at worst. */
const LOOP_STEPS = 2_000_000;
const IDLE_MS = 10_000;

export interface Job {
  routines: readonly MatchedRoutine[];
  events: readonly RoutedEvent[];
}

interface Thread {
  /** Undefined until a job needs one, and after one has failed. */
  worker?: Worker | undefined;
  lastJob: Promise<unknown>;
  jobs: number;
  idle?: NodeJS.Timeout;
}

const threads = new Map<string, Thread>();

/** Undefined if that would hold up the event loop. `among` is how many events are being matched in one go. */
export function matchQuickly(routines: Job['routines'], event: RoutedEvent, among: number = 1): Match[] | undefined {
  return withinSteps(LOOP_STEPS / among, () => routines.map((routine) => match(routine, event)));
}

/** A thread cannot load TypeScript, so this is the built file also where tests run this module from its source. */
function builtScript(): string {
  const manifest = createRequire(import.meta.url).resolve('hookwell/package.json');
  return join(manifest, '../dist/libs/runtime/src/matching/thread.js');
}

async function run(thread: Thread, job: Job): Promise<Match[][]> {
  const worker = (thread.worker ??= new Worker(builtScript()));
  worker.ref();
  worker.postMessage(job);
  try {
    return (await once(worker, 'message'))[0] as Match[][];
  } catch (error) {
    thread.worker = undefined;
    throw error;
  } finally {
    worker.unref();
  }
}

/** Each event's matches, however long they take. A workspace has a thread of its own, so it waits only for itself. */
export function matchInThread(workspaceId: string, { routines, events }: Job): Promise<Match[][]> {
  const thread = threads.get(workspaceId) ?? { lastJob: Promise.resolve(), jobs: 0 };
  threads.set(workspaceId, thread);
  clearTimeout(thread.idle);
  thread.jobs++;
  // Only what filters see is copied to the thread. A body may be a view, whose whole buffer would go with it.
  const seen = events.map(({ eventType, data, body, headers, query }) => ({
    eventType,
    data,
    body: body && new Uint8Array(body),
    headers,
    query,
  }));
  const matches = thread.lastJob.then(() => run(thread, { routines, events: seen }));
  const end = (): void => {
    threads.delete(workspaceId);
    void thread.worker?.terminate();
  };
  const done = (): void => {
    if (--thread.jobs === 0) thread.idle = setTimeout(end, IDLE_MS).unref();
  };
  thread.lastJob = matches.then(done, done);
  return matches;
}
