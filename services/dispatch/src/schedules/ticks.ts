import type { RoutineEntity } from '#libs/config';
import { DAY_MS, HOUR_MS, nextTickMs, type Schedule, SECOND_MS } from '#libs/model';
import { CLOCK_TOLERANCE_MS } from '#libs/postgres';
import { type InternalEvent, internalEvent } from '../internal-event.js';

const TICK_TYPE = 'hookwell.schedule';
export const MAX_MISSED_TICKS = 100;

/** Less than a replay marker's life, so that a tick which was recorded just before a crash is still a repeat. */
const CATCH_UP_MS = 6 * DAY_MS;

/** A clock that moves by less than this was a little off. One that moves by more was wrong, or is now. */
const CORRECTION_MS = 3 * HOUR_MS;

function ticksBetween(schedule: Schedule, afterMs: number, nowMs: number): number[] {
  const ticks: number[] = [];
  let tickMs = nextTickMs(schedule, afterMs);
  while (tickMs !== undefined && tickMs <= nowMs && ticks.push(tickMs) <= MAX_MISSED_TICKS) {
    tickMs = nextTickMs(schedule, tickMs);
  }
  return ticks;
}

/** The ticks that are owed. Where a long outage has left too many, it halves the time that it looks back until they fit. */
export function dueTicks(schedule: Schedule, firedThroughMs: number, nowMs: number): number[] {
  for (let backMs = Math.min(nowMs - firedThroughMs, CATCH_UP_MS); ; backMs = Math.ceil(backMs / 2)) {
    const ticks = ticksBetween(schedule, nowMs - backMs, nowMs);
    if (ticks.length <= MAX_MISSED_TICKS || backMs < SECOND_MS) return ticks;
  }
}

/** How far a schedule has come. */
export interface Progress {
  firedThroughMs: number;
  /** Where it stood when the clock was last set back, or null if that never happened. */
  rewoundFromMs: number | null;
}

/**
 * Takes a schedule back with a clock that was set back, so that it goes on. After a small correction that would only
 * repeat its latest tick, it stays: a daily run does not come twice because the clock was five minutes fast.
 */
export function rewound(schedule: Schedule, { firedThroughMs }: Progress, nowMs: number): Progress | undefined {
  const backMs = firedThroughMs - nowMs;
  if (backMs <= CLOCK_TOLERANCE_MS) return undefined;
  if (backMs < CORRECTION_MS && ticksBetween(schedule, nowMs, firedThroughMs).length <= 1) return undefined;
  return { firedThroughMs: nowMs, rewoundFromMs: firedThroughMs };
}

/** As `dueTicks`. A clock that was set back and then leaps forward again does not owe what was fired before it left. */
export function owedTicks(schedule: Schedule, { firedThroughMs, rewoundFromMs }: Progress, nowMs: number): number[] {
  const ticks = dueTicks(schedule, firedThroughMs, nowMs);
  if (rewoundFromMs === null || nowMs < rewoundFromMs) return ticks;
  return ticks.filter((tickMs) => tickMs > rewoundFromMs || nowMs - tickMs <= CLOCK_TOLERANCE_MS);
}

/**
 * A tick is a delivery whose identity is its time, so the ledger admits it once whoever sends it, and however often.
 * After a rewind the same time comes again, and is another tick.
 */
export function tickEvent(
  { workspaceId, routine, schedule }: { workspaceId: string; routine: RoutineEntity; schedule: Schedule },
  tickMs: number,
  rewoundFromMs: number | null,
): InternalEvent {
  const occurredAt = new Date(tickMs).toISOString();
  const data = { cron: schedule.cron, timezone: schedule.timezone };
  const id = `tick:${occurredAt}`;
  const [fact, body] = internalEvent(workspaceId, routine, id, { type: TICK_TYPE, occurredAt, data });
  return [rewoundFromMs === null ? fact : { ...fact, identities: [`${id} after ${rewoundFromMs}`] }, body];
}
