import { Injectable } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { pause, Wakeup } from '#libs/runtime';
import { RUNNING_AFTER_MS } from './changes.js';
import { type Backlog, hasPhase, lapseInMs } from './peek.js';
import { Queue } from './queue.js';
import type { Rules } from './rules.js';

const RECORD_EVERY_MS = 250;
const IDLE_MS = 60_000;

const VACUUM_EVERY_RUNS = 5000;
/** Vacuuming reads whole indexes, so with a large backlog it rests this many times as long as it took. */
const VACUUM_REST_FACTOR = 20;

/** What the queue needs done as time passes. */
@Injectable()
export class Upkeep {
  /** When this replica last leased runs of each routine, for as long as one of them may still need recording. */
  private readonly claimedAtMs = new Map<string, number>();
  private readonly claimWakeup = new Wakeup();
  private changedRuns = 0;
  private readonly vacuumWakeup = new Wakeup();

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    { lifetime }: ServiceContext,
  ) {
    queue.activity.on('claimed', (routineId) => this.claimed(routineId));
    queue.activity.on('changed', (runs) => {
      if ((this.changedRuns += runs) >= VACUUM_EVERY_RUNS) this.vacuumWakeup.call();
    });
    lifetime.loop('vacuuming the queue', (signal) => this.vacuum(signal));
    lifetime.loop('recording running attempts', (signal) => this.recordRunning(signal));
  }

  /** Does for one routine what no claim may come to do, or what a replica that has died left undone. */
  async tend(backlog: Backlog, rules: Rules): Promise<void> {
    const { workspaceId, routineId } = backlog;
    if (hasPhase(backlog, 'leased') && !this.claimedAtMs.has(routineId)) this.claimed(routineId);
    if (lapseInMs(backlog) <= 0) await this.queue.change({ kind: 'lapse', workspaceId, rules });
    if (hasPhase(backlog, 'new')) await this.queue.change({ kind: 'delay', workspaceId, rules });
  }

  private claimed(routineId: string): void {
    this.claimedAtMs.set(routineId, performance.now());
    this.claimWakeup.call();
  }

  /** Each claim steps over the index entries of the runs that have moved on, and autovacuum comes only once a minute. */
  private async vacuum(signal: AbortSignal): Promise<void> {
    if (this.changedRuns < VACUUM_EVERY_RUNS) return this.vacuumWakeup.wait(IDLE_MS, signal);
    this.changedRuns = 0;
    const startedAtMs = performance.now();
    await this.database.query(
      'VACUUM (SKIP_LOCKED, TRUNCATE false, INDEX_CLEANUP on) dispatch.queue, dispatch.outbox, dispatch.freed_keys',
    );
    await pause((performance.now() - startedAtMs) * VACUUM_REST_FACTOR, signal);
  }

  /** Has the attempts that last reach their receipts as `running`. */
  private async recordRunning(signal: AbortSignal): Promise<void> {
    const { claimedAtMs } = this;
    if (claimedAtMs.size === 0) return this.claimWakeup.wait(IDLE_MS, signal);
    await pause(RECORD_EVERY_MS, signal);
    if (signal.aborted) return;
    const doneBeforeMs = performance.now() - RUNNING_AFTER_MS;
    await this.queue.change({ kind: 'record running', routineIds: [...claimedAtMs.keys()] });
    for (const [routineId, atMs] of claimedAtMs) if (atMs < doneBeforeMs) claimedAtMs.delete(routineId);
  }
}
