import { setImmediate } from 'node:timers/promises';
import { pause } from '#libs/runtime';
import type { Changed } from './fragments.js';
import type { Held } from './settle.js';

const MAX_BATCH = 1000;

interface Waiting<Item> {
  item: Item;
  resolve(counted: boolean): void;
  reject(error: unknown): void;
}

/** Writes what comes in while the last statement was under way as one statement. A run is in each at most once. */
export class Batcher<Item extends Held> {
  private waiting: Waiting<Item>[] = [];
  private busy = false;
  private wroteAtMs = -Infinity;

  /** `gatherMs` is the least time from one statement to the next. */
  constructor(
    private readonly write: (items: Item[]) => Promise<Changed[]>,
    private readonly gatherMs: number = 0,
  ) {}

  /** Says whether the item's lease counted. */
  add(item: Item): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.waiting.push({ item, resolve, reject });
      if (!this.busy) void this.drain();
    });
  }

  private async drain(): Promise<void> {
    this.busy = true;
    while (this.waiting.length > 0) {
      const earlyMs = this.wroteAtMs + this.gatherMs - performance.now();
      await (earlyMs > 0 ? pause(earlyMs) : setImmediate());
      this.wroteAtMs = performance.now();
      const batch = new Map<string, Waiting<Item>>();
      this.waiting = this.waiting.filter((each) => {
        const later = batch.size === MAX_BATCH || batch.has(each.item.runId);
        if (!later) batch.set(each.item.runId, each);
        return later;
      });
      try {
        const changed = await this.write([...batch.values()].map(({ item }) => item));
        const counted = new Set(changed.map(({ runId }) => runId));
        for (const [runId, each] of batch) each.resolve(counted.has(runId));
      } catch (error) {
        for (const each of batch.values()) each.reject(error);
      }
    }
    this.busy = false;
  }
}
