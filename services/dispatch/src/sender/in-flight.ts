import { Injectable } from '@nestjs/common';
import { pause } from '#libs/runtime';
import type { Attempt } from '#libs/targets/attempts';
import { Batcher, statusesOf } from '../queue/batcher.js';
import { Queue } from '../queue/queue.js';
import type { Ending, Held } from '../queue/settle.js';

export const LEASE_MS = 6000;
const RENEW_EVERY_MS = 1000;
const GATHER_MS = 100;
const RETRY_MS = 250;

/** An attempt, from its lease until its outcome is committed. */
export interface LeasedAttempt extends Held {
  /** Until it has its outcome. */
  request?: Attempt;
  bytes: number;
  /** By this process's clock, and never later than the database's own. */
  leasedAtMs: number;
  /** Its run is no longer this replica's, so whatever came of it says nothing about the target. */
  abandoned?: true;
}

export function isLeased({ leasedAtMs, abandoned }: Pick<LeasedAttempt, 'leasedAtMs' | 'abandoned'>): boolean {
  return !abandoned && performance.now() < leasedAtMs + LEASE_MS - RENEW_EVERY_MS;
}

export function abandon(attempt: LeasedAttempt): void {
  attempt.abandoned = true;
  attempt.request?.abort('the lease was lost');
}

/** This replica's attempts: renews their leases, and commits their outcomes in batches. */
@Injectable()
export class InFlight {
  readonly attempts = new Set<LeasedAttempt>();
  private readonly urgent = new Batcher<Ending>((endings) => this.queue.settle(endings, 'sender'));
  private readonly gathered = new Batcher<Ending>((endings) => this.queue.settle(endings, 'sender'), GATHER_MS);

  constructor(private readonly queue: Queue) {}

  /** Tries for as long as the lease lasts. After that the run is sent again. */
  async settle(attempt: LeasedAttempt, ending: Ending, isUrgent: boolean): Promise<void> {
    for (;;) {
      try {
        await (isUrgent ? this.urgent : this.gathered).add(ending);
        return;
      } catch (error) {
        if (!isLeased(attempt)) throw error;
        await pause(RETRY_MS);
      }
    }
  }

  /** Most attempts end before their first renewal. */
  async keepLeases(signal: AbortSignal): Promise<void> {
    await pause(RENEW_EVERY_MS, signal);
    const nowMs = performance.now();
    for (const attempt of this.attempts) if (!isLeased(attempt)) abandon(attempt);
    const renewals = [...this.attempts].filter(
      (each) => !each.abandoned && nowMs - each.leasedAtMs > RENEW_EVERY_MS / 2,
    );
    if (renewals.length === 0 || signal.aborted) return;
    const renewed = statusesOf(await this.queue.change({ kind: 'renew', renewals, by: 'sender' }));
    for (const attempt of renewals) {
      if (renewed.has(attempt.runId)) attempt.leasedAtMs = nowMs;
      else abandon(attempt);
    }
  }
}
