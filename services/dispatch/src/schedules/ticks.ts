import type { RoutineEntity } from '#libs/config';
import { DAY_MS, nextTickMs, type Schedule, SECOND_MS } from '#libs/model';
import { type InternalEvent, internalEvent } from '../internal-event.js';

const TICK_TYPE = 'hookwell.schedule';
export const MAX_MISSED_TICKS = 100;

/** Less than a replay marker's life, so that a tick which was recorded just before a crash is still a repeat. */
const CATCH_UP_MS = 6 * DAY_MS;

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

/** A tick is a delivery whose identity is its time, so the ledger admits it once whoever sends it, and however often. */
export function tickEvent(
  workspaceId: string,
  routine: RoutineEntity,
  schedule: Schedule,
  tickMs: number,
): InternalEvent {
  const occurredAt = new Date(tickMs).toISOString();
  const data = { cron: schedule.cron, timezone: schedule.timezone };
  return internalEvent(workspaceId, routine, `tick:${occurredAt}`, { type: TICK_TYPE, occurredAt, data });
}
