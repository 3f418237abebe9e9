import { setImmediate } from 'node:timers/promises';
import type { RunStatus } from '#libs/model';
import { pause } from '#libs/runtime';
import type { Changed } from './fragments.js';
import type { Held } from './settle.js';

const MAX_BATCH = 1000;

/** The status of each run whose lease counted. */
export type Statuses = ReadonlyMap<string, RunStatus>;

export function statusesOf(changed: readonly Changed[]): Statuses {
  const statuses = new Map<string, RunStatus>();
  for (const { status, runIds } of changed) for (const runId of runIds) statuses.set(runId, status);
  return statuses;
}

interface Batch<Item> {
  items: Map<string, Item>;
  written: Promise<Statuses>;
}

/** Writes what comes in while the last statement was under way as one statement. A run is in each at most once. */
export class Batcher<Item extends Held> {
  private gathering?: Batch<Item>;
  private last: Promise<unknown> = Promise.resolve();
  private wroteAtMs = -Infinity;

  /** `gatherMs` is the least time from one statement to the next, unless a batch is full. */
  constructor(
    private readonly write: (items: Item[]) => Promise<Changed[]>,
    private readonly gatherMs: number = 0,
  ) {}

  /** All the items of a batch get the same promise. */
  add(item: Item): Promise<Statuses> {
    let batch = this.gathering;
    if (!batch || batch.items.size === MAX_BATCH || batch.items.has(item.runId)) {
      const items = new Map<string, Item>();
      batch = this.gathering = { items, written: this.writeAfter(this.last, items) };
      this.last = batch.written.catch(() => undefined);
    }
    batch.items.set(item.runId, item);
    return batch.written;
  }

  private async writeAfter(previous: Promise<unknown>, items: Map<string, Item>): Promise<Statuses> {
    await previous;
    const earlyMs = this.wroteAtMs + this.gatherMs - performance.now();
    await (earlyMs > 0 && items.size < MAX_BATCH ? pause(earlyMs) : setImmediate());
    this.wroteAtMs = performance.now();
    if (this.gathering?.items === items) this.gathering = undefined;
    return statusesOf(await this.write([...items.values()]));
  }
}
