import { Injectable } from '@nestjs/common';
import { Any, Not, type Repository } from 'typeorm';
import { type Configuration, type RoutineEntity, Snapshot } from '#libs/config';
import { Intake } from '#libs/messages';
import { nextTickMs, type Schedule } from '#libs/model';
import { Database } from '#libs/postgres';
import { nextBeatMs, pause } from '#libs/runtime';
import { fire } from '../internal-event.js';
import { ScheduleRow } from './schedule.entity.js';
import { owedTicks, type Progress, rewound, tickEvent } from './ticks.js';

/** How often the snapshot and the clock are looked at, in memory. */
const LOOK_EVERY_MS = 500;

/** A statement takes 65,535 parameters at most. */
const SAVE_ROWS = 5000;

interface Scheduled {
  workspaceId: string;
  routine: RoutineEntity;
  schedule: Schedule;
}

interface Timer extends Scheduled, Progress {
  nextTickMs: number;
}

function scheduled({ workspaces }: Configuration): Scheduled[] {
  return [...workspaces.values()].flatMap(({ id, routines }) =>
    [...routines.values()].flatMap((routine) =>
      routine.trigger.type === 'schedule' && routine.accepted
        ? { workspaceId: id, routine, schedule: routine.trigger }
        : [],
    ),
  );
}

function ruleOf({ timezone, cron }: Schedule): string {
  return `${timezone} ${cron}`;
}

function scheduleOf(rule: string): Schedule {
  const space = rule.indexOf(' ');
  return { type: 'schedule', timezone: rule.slice(0, space), cron: rule.slice(space + 1) };
}

function timerOf(each: Scheduled, { firedThroughMs, rewoundFromMs }: Progress): Timer {
  return { ...each, firedThroughMs, rewoundFromMs, nextTickMs: nextTickMs(each.schedule, firedThroughMs) ?? Infinity };
}

/** Fires schedules. The ledger makes each tick happen once; the `schedules` table only says where to go on from. */
@Injectable()
export class Scheduler {
  private readonly stored: Repository<ScheduleRow>;

  constructor(
    database: Database,
    private readonly intake: Intake,
    private readonly snapshot: Snapshot,
  ) {
    this.stored = database.orm.getRepository(ScheduleRow);
  }

  async run(term: AbortSignal): Promise<void> {
    let loaded = { version: -1, timers: [] as Timer[] };
    while (!term.aborted) {
      const configuration = this.snapshot.current;
      if (configuration && configuration.version !== loaded.version) {
        loaded = { version: configuration.version, timers: await this.load(configuration, loaded.timers) };
      }
      const timers = configuration ? loaded.timers : [];
      await this.advance(timers, Date.now());
      const nextMs = timers.reduce((soonest, timer) => Math.min(soonest, timer.nextTickMs), Infinity);
      await pause(Math.max(Math.min(nextMs - Date.now(), nextBeatMs(LOOK_EVERY_MS)), 1), term);
    }
  }

  /** A schedule starts when it was made or changed. The rule that it replaced is owed its ticks until then. */
  private async load(configuration: Configuration, known: readonly Timer[]): Promise<Timer[]> {
    const wanted = scheduled(configuration);
    const unchanged = new Map(known.map((timer) => [timer.routine, timer]));
    await this.stored.delete({ routineId: Not(Any(wanted.map(({ routine }) => routine.routine_id))) });
    const rows = new Map((await this.stored.find()).map((row) => [row.routineId, row]));
    const started: Timer[] = [];
    const timers: Timer[] = [];
    for (const each of wanted) {
      const row = rows.get(each.routine.routine_id);
      if (row?.rule === ruleOf(each.schedule)) {
        timers.push(unchanged.get(each.routine) ?? timerOf(each, row));
        continue;
      }
      const startMs = Math.min(each.routine.scheduled_at_ms ?? Infinity, Date.now());
      if (row) await this.fire([timerOf({ ...each, schedule: scheduleOf(row.rule) }, row)], startMs);
      started.push(timerOf(each, { firedThroughMs: startMs, rewoundFromMs: row?.rewoundFromMs ?? null }));
    }
    await this.save(started);
    return [...timers, ...started];
  }

  /** A rewind is stored before any tick that follows it, so that a successor gives those ticks the same identities. */
  private async advance(timers: readonly Timer[], nowMs: number): Promise<void> {
    const moved: Timer[] = [];
    for (const timer of timers) {
      const progress = rewound(timer.schedule, timer, nowMs);
      if (progress) moved.push(Object.assign(timer, timerOf(timer, progress)));
    }
    const due = timers.filter((timer) => timer.nextTickMs <= nowMs);
    if (due.length > 0) await this.fire(due, nowMs);
    for (const timer of due) moved.push(Object.assign(timer, timerOf(timer, { ...timer, firedThroughMs: nowMs })));
    await this.save(moved);
  }

  private fire(timers: readonly Timer[], throughMs: number): Promise<void> {
    const events = timers.flatMap((timer) =>
      owedTicks(timer.schedule, timer, throughMs).map((tickMs) => tickEvent(timer, tickMs, timer.rewoundFromMs)),
    );
    return fire(this.intake, events);
  }

  private async save(timers: readonly Timer[]): Promise<void> {
    const rows = timers.map(({ routine, schedule, firedThroughMs, rewoundFromMs }) => ({
      routineId: routine.routine_id,
      rule: ruleOf(schedule),
      firedThroughMs,
      rewoundFromMs,
    }));
    for (let at = 0; at < rows.length; at += SAVE_ROWS)
      await this.stored.upsert(rows.slice(at, at + SAVE_ROWS), ['routineId']);
  }
}
