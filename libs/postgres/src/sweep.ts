import { DAY_MS } from '#libs/model';
import { nextBeatMs, pause } from '#libs/runtime';
import type { Sql } from './database.js';
import type { Uptime } from './uptime.js';

const LOOK_EVERY_MS = 2000;

/** After each step a sweep rests this many times as long, so it yields the more, the busier the database is. */
const REST_FACTOR = 3;

/** How long a run that expired stays listed, so that its failure can be seen. */
export const EXPIRED_RUN_GRACE_MS = 7 * DAY_MS;

/**
 * Runs a round at start and then at intervals. A round takes its cutoffs from `uptime`, yields after each bounded step,
 * and must be safe to run in several replicas at once.
 */
export function sweepEvery(everyMs: number, what: string, uptime: Uptime, round: () => AsyncIterable<void>): void {
  let sweptAtMs = -Infinity;
  uptime.context.lifetime.loop(`removing old ${what}`, async (signal) => {
    await pause(nextBeatMs(LOOK_EVERY_MS), signal);
    const startedAtMs = Date.now();
    if (signal.aborted || Math.abs(startedAtMs - sweptAtMs) < everyMs) return;
    await uptime.sync();
    let stepAtMs = performance.now();
    for await (const _ of round()) {
      await pause(REST_FACTOR * (performance.now() - stepAtMs), signal);
      // Under a clock that was set back, new data may bear a time before the round's cutoff.
      if (signal.aborted || Date.now() < startedAtMs) return;
      stepAtMs = performance.now();
    }
    sweptAtMs = startedAtMs;
  });
}

/** Repeats a bounded statement until it returns no row. */
export async function* inSteps(sql: Sql, statement: string, values: unknown[]): AsyncGenerator<void> {
  while ((await sql.query(statement, values)).length > 0) yield;
}
