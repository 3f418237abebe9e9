import type { Sql } from '#libs/postgres';
import { nextBeatMs, pause } from '#libs/runtime';
import { epochMs, IS_LEASED, NOW } from './fragments.js';

const LOOK_EVERY_MS = 1000;
const STEP_ROWS = 2000;

const TIMES = ['due_at', 'queued_at', 'leased_at', 'failing_since', 'debounced_since'];

/** The history is not moved, so it counts only while `due_at` still lies beyond it. */
const LAST_ATTEMPT_ENDED_AT = `to_timestamp(split_part(history[cardinality(history)], ',', 2)::float8 / 1000)`;

/** How far in the future a row was last written: as it was queued, leased or renewed, or as its latest attempt ended. */
const AHEAD = `greatest(queued_at, leased_at, CASE WHEN ${IS_LEASED} THEN due_at - lease_ms * interval '1 ms'
  WHEN due_at >= ${LAST_ATTEMPT_ENDED_AT} THEN ${LAST_ATTEMPT_ENDED_AT} END) - clock_timestamp()`;

const MOVE_PAGE_BACK = `
  WITH page AS (
    SELECT run_id FROM dispatch.queue WHERE run_id > $1 ORDER BY run_id LIMIT ${STEP_ROWS}
  ), moved AS (
    UPDATE dispatch.queue SET ${TIMES.map((time) => `${time} = ${time} - (${AHEAD})`).join(', ')}
    WHERE run_id = ANY (ARRAY(TABLE page)) AND ${AHEAD} > interval '1 s'
  ) SELECT max(run_id) AS last FROM page`;

/**
 * The queue's times are by the database's clock. When that is set back, a retry, delay or lease would wait for as long
 * as the step, so this moves them back with it. It also looks at its start, since the step may have come before that.
 */
export async function followClockBack(sql: Sql, signal: AbortSignal): Promise<void> {
  for (let lastMs = Infinity; !signal.aborted; await pause(nextBeatMs(LOOK_EVERY_MS), signal)) {
    const { nowMs } = (await sql.query<{ nowMs: number }>(`SELECT ${epochMs(NOW)} AS "nowMs"`))[0]!;
    for (let last: string | null = nowMs < lastMs ? '' : null; last !== null && !signal.aborted;) {
      const values: string[] = [last];
      last = (await sql.query<{ last: string | null }>(MOVE_PAGE_BACK, values))[0]!.last;
    }
    lastMs = nowMs;
  }
}
