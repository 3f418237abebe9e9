import { Injectable } from '@nestjs/common';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import type { Attempt } from '#libs/targets/attempts';
import { Batcher } from '../queue/batcher.js';
import type { Changed } from '../queue/fragments.js';
import { type Ending, type Held, renew, settle } from '../queue/settle.js';
import { Wakeups } from '../queue/wakeups.js';

export const LEASE_MS = 6000;
const RENEW_EVERY_MS = 1000;
const GATHER_MS = 50;
const RETRY_MS = 250;

/** An attempt, from its lease until its end is committed. */
export interface Flight extends Held {
  /** Until it is answered. */
  posting?: Attempt;
  bytes: number;
  /** By this process's clock, and never later than the database's own. */
  leasedAtMs: number;
  /** Its run is no longer this replica's, so whatever came of it says nothing about the target. */
  dropped?: true;
}

export function isLeased({ leasedAtMs, dropped }: Pick<Flight, 'leasedAtMs' | 'dropped'>): boolean {
  return !dropped && performance.now() < leasedAtMs + LEASE_MS - RENEW_EVERY_MS;
}

export function drop(flight: Flight): void {
  flight.dropped = true;
  flight.posting?.abort('the lease was lost');
}

/** This replica's HTTP attempts: keeps their leases, and commits their ends in batches. */
@Injectable()
export class Flights {
  private readonly all = new Set<Flight>();
  private readonly atOnce = new Batcher<Ending>((endings) => this.write(endings));
  private readonly gathered = new Batcher<Ending>((endings) => this.write(endings), GATHER_MS);
  bytes = 0;

  constructor(
    private readonly database: Database,
    private readonly wakeups: Wakeups,
  ) {}

  add(flight: Flight): void {
    this.all.add(flight);
    this.bytes += flight.bytes;
  }

  remove(flight: Flight): void {
    if (this.all.delete(flight)) this.bytes -= flight.bytes;
  }

  /** Tries for as long as the lease lasts. After that the run is sent again. */
  async land(flight: Flight, ending: Ending, isAwaited: boolean): Promise<void> {
    for (;;) {
      try {
        await (isAwaited ? this.atOnce : this.gathered).add(ending);
        return;
      } catch (error) {
        if (!isLeased(flight)) throw error;
        await pause(RETRY_MS);
      }
    }
  }

  /** Most attempts end before their first renewal, which is also what shows a run as `running`. */
  async keepLeases(signal: AbortSignal): Promise<void> {
    await pause(RENEW_EVERY_MS, signal);
    const nowMs = performance.now();
    for (const flight of this.all) if (!isLeased(flight)) drop(flight);
    const lasting = [...this.all].filter((flight) => !flight.dropped && nowMs - flight.leasedAtMs > RENEW_EVERY_MS / 2);
    if (lasting.length === 0 || signal.aborted) return;
    const renewed = await renew(this.database, lasting, 'any');
    this.wakeups.call(renewed, 'revisions');
    const kept = new Set(renewed.map(({ runId }) => runId));
    for (const flight of lasting) {
      if (kept.has(flight.runId)) flight.leasedAtMs = nowMs;
      else drop(flight);
    }
  }

  private async write(endings: Ending[]): Promise<Changed[]> {
    const changed = await settle(this.database, endings, 'any');
    this.wakeups.call(changed, 'revisions');
    return changed;
  }
}
