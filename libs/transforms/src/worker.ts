// The entry point of a thread that runs transforms, one batch at a time.
import { createContext, Script } from 'node:vm';
import { parentPort } from 'node:worker_threads';
import { LRUCache } from 'lru-cache';
import { Sandbox } from './sandbox.js';
import type { Batch, BatchResult, TransformResult } from './types.js';

/**
 * A batch starts no run after this long, so that the next workspace gets its turn. A whole batch of small transforms
 * must fit, since the inputs that are left over are copied to the thread again.
 */
const TURN_MS = 40;

const sandboxes = new LRUCache<string, Sandbox>({ max: 32 });

const timed = createContext({});
const callTask = new Script('task()');

/**
 * `node:vm` is only the timer here, and no user's code runs in it. It stops WebAssembly anywhere, whereas QuickJS looks
 * at the time only between instructions, and one of those can take very long. Returns false if the time ran out.
 */
function runWithin(timeout: number, task: () => void): boolean {
  timed.task = task;
  try {
    callTask.runInContext(timed, { timeout });
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return false;
    throw error;
  } finally {
    timed.task = undefined;
  }
}

async function runBatch({ key, code, inputs, timeMs, memoryBytes }: Batch): Promise<BatchResult> {
  const kept = sandboxes.get(key);
  const sandbox =
    kept?.code === code && kept.memoryBytes === memoryBytes ? kept : await Sandbox.create(code, memoryBytes);
  const results: TransformResult[] = [];
  const hasEnded = runWithin(timeMs + TURN_MS, () => {
    const untilMs = performance.now() + TURN_MS;
    for (const input of inputs) {
      results.push(sandbox.run(input));
      if (!sandbox.isReusable || performance.now() > untilMs) break;
    }
  });
  if (hasEnded && sandbox.isReusable) sandboxes.set(key, sandbox);
  else sandboxes.delete(key);
  return { results, timedOut: !hasEnded && results.length < inputs.length };
}

parentPort!.on('message', (batch: Batch) => void runBatch(batch).then((result) => parentPort!.postMessage(result)));
