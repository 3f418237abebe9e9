import { once } from 'node:events';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Batch, BatchResult } from './types.js';

const IDLE_MS = 60_000;

/** Always the built file, since a thread cannot load TypeScript where this module runs from its source. */
const SCRIPT = join(
  createRequire(import.meta.url).resolve('hookwell/package.json'),
  '../dist/libs/transforms/src/worker.js',
);

/** A worker thread that exists only while it is used. It takes one batch at a time. */
export class Thread {
  private worker?: Worker;
  private idle?: NodeJS.Timeout;

  /** Rejects if the thread dies. The next batch then starts another. */
  async run(batch: Batch): Promise<BatchResult> {
    clearTimeout(this.idle);
    const worker = (this.worker ??= this.start());
    worker.postMessage(batch);
    const [result] = (await once(worker, 'message')) as [BatchResult];
    this.idle = setTimeout(() => void this.stop(), IDLE_MS).unref();
    return result;
  }

  async stop(): Promise<void> {
    const { worker } = this;
    this.worker = undefined;
    clearTimeout(this.idle);
    await worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(SCRIPT, { env: {}, execArgv: [], resourceLimits: { stackSizeMb: 16 } });
    worker.on('error', () => {
      if (this.worker === worker) this.worker = undefined;
    });
    // This ends the wait for a batch that was under way.
    worker.on('exit', () => worker.emit('error', new Error("the transforms' thread has stopped")));
    return worker;
  }
}
