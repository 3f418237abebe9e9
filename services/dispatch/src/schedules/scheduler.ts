import { Injectable } from '@nestjs/common';
import { type Configuration, type RoutineEntity, Snapshot } from '#libs/config';
import { Intake } from '#libs/messages';
import { nextTickMs, type Schedule } from '#libs/model';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { fire } from '../internal-event.js';
import { soonest } from '../queue/peek.js';
import { dueTicks, tickEvent } from './ticks.js';

/** At the snapshot, in memory. */
const LOOK_EVERY_MS = 500;

interface Clock {
  workspaceId: string;
  routine: RoutineEntity;
  schedule: Schedule;
  firedThroughMs: number;
  nextTickMs: number;
}

function scheduled({ workspaces }: Configuration): Pick<Clock, 'workspaceId' | 'routine' | 'schedule'>[] {
  return [...workspaces.values()].flatMap(({ id, routines }) =>
    [...routines.values()].flatMap((routine) =>
      routine.trigger.type === 'schedule' && routine.accepted
        ? { workspaceId: id, routine, schedule: routine.trigger }
        : [],
    ),
  );
}

/** Fires schedules. The ledger makes each tick happen once; the `schedules` table only says where to go on from. */
@Injectable()
export class Scheduler {
  constructor(
    private readonly database: Database,
    private readonly intake: Intake,
    private readonly snapshot: Snapshot,
  ) {}

  async run(term: AbortSignal): Promise<void> {
    let loaded = { version: -1, clocks: [] as Clock[] };
    while (!term.aborted) {
      const configuration = this.snapshot.current;
      if (configuration && configuration.version !== loaded.version) {
        loaded = { version: configuration.version, clocks: await this.load(configuration, loaded.clocks) };
      }
      const due = configuration ? loaded.clocks.filter((clock) => clock.nextTickMs <= Date.now()) : [];
      if (due.length > 0) await this.fire(due);
      await pause(
        soonest(
          loaded.clocks.map((clock) => clock.nextTickMs - Date.now()),
          LOOK_EVERY_MS,
        ),
        term,
      );
    }
  }

  /** A schedule that is new or has changed starts now. */
  private async load(configuration: Configuration, known: readonly Clock[]): Promise<Clock[]> {
    const wanted = scheduled(configuration);
    const unchanged = new Map(known.map((clock) => [clock.routine, clock]));
    const rules = wanted.map(({ routine, schedule }) => [routine.routine_id, `${schedule.timezone} ${schedule.cron}`]);
    const rows = await this.database.query<{ routine_id: string; fired_through_ms: number }>(
      `WITH ended AS (
         DELETE FROM dispatch.schedules WHERE NOT $1::jsonb ? routine_id
       ), started AS (
         INSERT INTO dispatch.schedules AS stored SELECT key, value, $2::bigint FROM jsonb_each_text($1)
         ON CONFLICT (routine_id) DO UPDATE SET rule = excluded.rule, fired_through_ms = $2 WHERE stored.rule <> excluded.rule
       )
       SELECT routine_id, fired_through_ms FROM dispatch.schedules WHERE rule = $1 ->> routine_id`,
      [JSON.stringify(Object.fromEntries(rules)), Date.now()],
    );
    const stored = new Map(rows.map((row) => [row.routine_id, row.fired_through_ms]));
    const nowMs = Date.now();
    return wanted.map((each) => {
      const firedThroughMs = stored.get(each.routine.routine_id) ?? nowMs;
      return (
        unchanged.get(each.routine) ?? {
          ...each,
          firedThroughMs,
          nextTickMs: nextTickMs(each.schedule, firedThroughMs) ?? Infinity,
        }
      );
    });
  }

  private async fire(clocks: readonly Clock[]): Promise<void> {
    const nowMs = Date.now();
    const ticks = clocks.flatMap(({ workspaceId, routine, schedule, firedThroughMs }) =>
      dueTicks(schedule, firedThroughMs, nowMs).map((tickMs) => tickEvent(workspaceId, routine, schedule, tickMs)),
    );
    await fire(this.intake, ticks);
    await this.database.query(
      'UPDATE dispatch.schedules SET fired_through_ms = greatest(fired_through_ms, $2) WHERE routine_id = ANY ($1)',
      [clocks.map(({ routine }) => routine.routine_id), nowMs],
    );
    for (const clock of clocks) {
      clock.firedThroughMs = nowMs;
      clock.nextTickMs = nextTickMs(clock.schedule, nowMs) ?? Infinity;
    }
  }
}
