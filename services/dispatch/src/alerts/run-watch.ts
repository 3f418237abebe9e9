import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { HOUR_MS } from '#libs/model';
import type { RunRow } from '../runs/rows.js';
import type { Failure } from './rules.js';

/** Fewer are a hiccup that the retries are there for. */
const FAILURES_IN_A_ROW = 3;
const MAX_ROUTINES = 10_000;

/** What the leader has seen of each routine's runs. A new leader starts afresh, and the trouble shows itself again. */
@Injectable()
export class RunWatch {
  private readonly streaks = new LRUCache<string, number>({ max: MAX_ROUTINES });
  private readonly failures = new LRUCache<string, Failure>({ max: MAX_ROUTINES });
  private waitingSince = new Map<string, number>();

  /** Takes runs that have changed. */
  note(runs: Iterable<Pick<RunRow, 'routine_id' | 'run_id' | 'status' | 'attempts'>>, nowMs: number): void {
    for (const { routine_id, run_id, status, attempts } of runs) {
      if (status === 'queued' || status === 'cancelled') continue;
      this.waitingSince.delete(routine_id);
      if (status === 'succeeded') this.streaks.delete(routine_id);
      if (status !== 'retrying' && status !== 'failed') continue;
      const streak = (this.streaks.get(routine_id) ?? 0) + 1;
      this.streaks.set(routine_id, streak);
      if (status === 'failed' || Math.max(streak, attempts) >= FAILURES_IN_A_ROW)
        this.failures.set(routine_id, { run_id, run_status: status, attempts, atMs: nowMs });
    }
  }

  /** The latest of the past hour. */
  failureOf(routineId: string, nowMs: number): Failure | undefined {
    const failure = this.failures.get(routineId);
    return failure && nowMs - failure.atMs < HOUR_MS ? failure : undefined;
  }

  /** Its last attempt failed, however long ago, or its runs are waiting for a worker. */
  hasTrouble(routineId: string): boolean {
    return this.streaks.has(routineId) || this.waitingSince.has(routineId);
  }

  /** Takes all the routines whose runs wait for a worker now, and gives since when none has come to each. */
  waiting(routineIds: readonly string[], nowMs: number): ReadonlyMap<string, number> {
    this.waitingSince = new Map(routineIds.map((id) => [id, this.waitingSince.get(id) ?? nowMs]));
    return this.waitingSince;
  }
}
