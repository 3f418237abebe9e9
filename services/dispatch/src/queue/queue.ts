import { Injectable } from '@nestjs/common';
import { Bodies, type StoredBody } from '#libs/bodies';
import type { RoutineEntity } from '#libs/config';
import { evidenceOf } from '#libs/messages';
import {
  compilePointer,
  eventData,
  type Evidence,
  type JsonValue,
  placeOfRun,
  readPointer,
  type RunId,
} from '#libs/model';
import { Database } from '#libs/postgres';
import { readStoredBody } from '#libs/signatures';
import { type Demand, type LeasedRow, leaseRuns, lock } from './lease.js';
import { dropOtherKeys, freshRuns, orderKey, park, unpark } from './order.js';
import { leaseParcels } from './parcels.js';
import { type Ending, lapsedLeases, settle } from './settle.js';
import { unpack } from './unpack.js';
import { Wakeups } from './wakeups.js';

/** How often a run's lease may lapse. A worker may be dying of the run itself; a replica hardly ever is. */
const MAX_EXPIRIES = { pull: 5, http: 25, stream: 25 };

/** A worker that claims fewer is likely to take its time over each, so its runs are shown as running at once. */
const PARCEL_CLAIM = 32;

/** How many pages of runs one claim lines up in search of one that can go. */
const MAX_LINE_UPS = 20;

const BODY_GONE = { status: 'failed', error: 'the body is no longer stored' } as const;

interface RunEvent {
  evidence: Evidence;
  stored: StoredBody;
}

export type LeasedRun = LeasedRow & RunEvent;

/** The value that filters and `order_by` point into. */
export function dataOf(evidence: Evidence, { body, contentType }: StoredBody): JsonValue | undefined {
  return eventData(evidence, readStoredBody(evidence.signature_profile, body, contentType));
}

/** Whether one run's end can let another start. */
export function isLimited({ concurrency, order_by }: RoutineEntity): boolean {
  return concurrency !== null || order_by !== null;
}

/** Leases runs to workers and to the sender alike, within their routine's `concurrency` and `order_by`. */
@Injectable()
export class Queue {
  private readonly aligned = new WeakSet<RoutineEntity>();

  constructor(
    private readonly database: Database,
    private readonly bodies: Bodies,
    private readonly wakeups: Wakeups,
  ) {}

  async take(workspaceId: string, routine: RoutineEntity, demand: Demand): Promise<LeasedRun[]> {
    const rows = await this.lease(workspaceId, routine, demand);
    const events = await this.eventsOf(workspaceId, rows);
    const runs: LeasedRun[] = [];
    const gone: Ending[] = [];
    rows.forEach((row, index) => {
      const event = events[index];
      if (event) runs.push(Object.assign(row, event));
      else gone.push({ workspaceId, runId: row.run_id, lease: row.lease, note: BODY_GONE, next: { run: 'failed' } });
    });
    if (gone.length > 0) this.wakeups.call(await settle(this.database, gone, 'any'));
    return runs;
  }

  /** Unpacks the parcels whose time is up. Offers again, or fails, the runs whose holder has gone silent. */
  async tend(routine: RoutineEntity): Promise<void> {
    const routineId = routine.routine_id;
    this.wakeups.call(await unpack(this.database, 'due', routineId), 'revisions');
    const note = { status: 'expired', error: 'the lease ran out' } as const;
    const endings = (await lapsedLeases(this.database, routineId)).map(({ expiries, ...held }): Ending => {
      const spent = expiries + 1 >= MAX_EXPIRIES[routine.target.type];
      return { ...held, note, next: spent ? { run: 'failed' } : { run: 'retry', delayMs: 0 } };
    });
    if (endings.length > 0) this.wakeups.call(await settle(this.database, endings, 'lapsed'));
  }

  private async lease(workspaceId: string, routine: RoutineEntity, demand: Demand): Promise<LeasedRow[]> {
    const { routine_id: routineId, concurrency } = routine;
    const pointer = concurrency === 1 ? null : routine.order_by;
    const limits = { routineId, concurrency, keyed: pointer !== null };
    if (!this.aligned.has(routine)) {
      while (await dropOtherKeys(this.database, routineId, pointer));
      this.aligned.add(routine);
    }
    const takesFew = demand.probe || (demand.by === 'worker' && demand.max < PARCEL_CLAIM);
    if (!isLimited(routine) && !takesFew) return this.leaseFreely(routineId, demand);
    await unpack(this.database, 'routine', routineId);
    if (!isLimited(routine)) return leaseRuns(this.database, limits, demand);
    for (let page = 1; ; page++) {
      const keys = pointer === null ? new Map<string, null>() : await this.keysOfFresh(workspaceId, routineId, pointer);
      const rows = await this.database.transaction(async (sql) => {
        await lock(sql, routineId);
        if (keys.size > 0) await park(sql, keys);
        if (limits.keyed) await unpark(sql, routineId);
        return leaseRuns(sql, limits, demand);
      });
      if (rows.length > 0 || keys.size === 0) return rows;
      if (page < MAX_LINE_UPS) continue;
      this.wakeups.call([{ workspaceId, routineId }]);
      return rows;
    }
  }

  private async leaseFreely(routineId: string, demand: Demand): Promise<LeasedRow[]> {
    const parcelled = await leaseParcels(this.database, routineId, demand);
    if (parcelled.length > 0) return parcelled;
    const rows = await leaseRuns(this.database, { routineId, concurrency: null, keyed: false }, demand);
    const max = demand.max - rows.length;
    const maxBytes = rows.reduce((left, row) => left - row.body_bytes - demand.overheadBytes, demand.maxBytes);
    if (rows.length === 0 || max === 0 || maxBytes <= 0) return rows;
    return [...rows, ...(await leaseParcels(this.database, routineId, { ...demand, max, maxBytes }))];
  }

  private async keysOfFresh(
    workspaceId: string,
    routineId: string,
    pointer: string,
  ): Promise<Map<string, string | null>> {
    const fresh = await freshRuns(this.database, routineId);
    const events = await this.eventsOf(workspaceId, fresh);
    const steps = compilePointer(pointer) ?? [];
    return new Map(
      fresh.map(({ run_id }, index) => {
        const event = events[index];
        return [run_id, orderKey(pointer, event && readPointer(dataOf(event.evidence, event.stored), steps))];
      }),
    );
  }

  private async eventsOf(workspaceId: string, runs: readonly { run_id: RunId }[]): Promise<(RunEvent | undefined)[]> {
    const wanted = runs.map(({ run_id }) => ({ workspaceId, evidenceId: placeOfRun(run_id).evidenceId }));
    const bodies = await this.bodies.read(wanted);
    return bodies.map(
      (stored, index) => stored && { stored, evidence: evidenceOf(stored.fact, wanted[index]!.evidenceId) },
    );
  }
}
