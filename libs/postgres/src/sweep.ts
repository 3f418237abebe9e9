import { DAY_MS } from '#libs/model';
import type { ServiceContext } from '#libs/nest';
import { pause, type Settings } from '#libs/runtime';
import type { Sql } from './database.js';
import { Uptime } from './uptime.js';

const LOOK_EVERY_MS = 2000;

/** After each step a sweep rests this many times as long, so it yields the more, the busier the database is. */
const REST_FACTOR = 3;

/** How long a run that expired stays listed, so that its failure can be seen. */
export const EXPIRED_RUN_GRACE_MS = 7 * DAY_MS;

/** What arrived before this time is past the retention period. */
export function cutoffMs({ retentionDays }: Settings, nowMs: number): number {
  return nowMs - retentionDays * DAY_MS;
}

/**
 * Runs a round at start and then at intervals. A round yields after each bounded step, and must be safe to run in
 * several replicas at once. The interval is by the wall clock, which goes on while a laptop sleeps.
 */
export function sweepEvery(
  everyMs: number,
  what: string,
  owner: Uptime | ServiceContext,
  round: (nowMs: number) => AsyncIterable<void>,
): void {
  let sweptAtMs = -Infinity;
  const { lifetime } = owner instanceof Uptime ? owner.context : owner;
  lifetime.loop(`removing old ${what}`, async (signal) => {
    await pause(LOOK_EVERY_MS, signal);
    const nowMs = Date.now();
    if (signal.aborted || Math.abs(nowMs - sweptAtMs) < everyMs) return;
    if (owner instanceof Uptime) await owner.sync();
    let stepAtMs = performance.now();
    for await (const _ of round(nowMs)) {
      await pause(REST_FACTOR * (performance.now() - stepAtMs), signal);
      if (signal.aborted) return;
      stepAtMs = performance.now();
    }
    sweptAtMs = nowMs;
  });
}

/** Repeats a bounded statement until it returns no row. */
export async function* inSteps(sql: Sql, statement: string, values: unknown[]): AsyncGenerator<void> {
  while ((await sql.query(statement, values)).length > 0) yield;
}
