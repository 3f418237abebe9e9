import { lines, type Sql } from '#libs/postgres';
import { CHANGED, type Changed, freeKeys, list, NOW, PHASE, toOutbox } from './fragments.js';

const STEP_RUNS = 1000;

/** Takes the runs out of the queue, and ends them with this status. An attempt under way loses its lease. */
function ending(status: string, runIds: string, expired: 'true' | 'NULL' = 'NULL'): string {
  return `
    WITH ended AS (
      DELETE FROM dispatch.queue WHERE run_id = ANY (${runIds}) RETURNING run_id, workspace_id, routine_id, order_key, seq
    ), freed AS (${freeKeys('ended')}), changed AS (
      UPDATE dispatch.runs SET status = '${status}', revision = revision + 1, running_since = NULL, last_lease = NULL,
        expired = ${expired}
      WHERE run_id = ANY (ARRAY(SELECT run_id FROM ended)) RETURNING run_id, revision
    ), in_order AS (
      -- A full join cannot be planned as a nested loop.
      SELECT run_id, revision FROM ended FULL JOIN changed USING (run_id) ORDER BY seq
    ), noted AS (${toOutbox('in_order')})
    SELECT ${CHANGED} FROM ended`;
}

export function cancelRuns(sql: Sql, runIds: readonly string[]): Promise<Changed[]> {
  return sql.query<Changed>(ending('cancelled', list('$1')), [lines(runIds)]);
}

/** Fails some of the unfinished runs whose ids sort before this one. They cannot be retried, as their bodies will go. */
export function expireRuns(sql: Sql, beforeId: string): Promise<Changed[]> {
  const oldest = `ARRAY(SELECT run_id FROM dispatch.queue WHERE run_id < $1 ORDER BY run_id LIMIT ${STEP_RUNS})`;
  return sql.query<Changed>(ending('failed', oldest, 'true'), [beforeId]);
}

const RELEASE = ending(
  'published',
  `ARRAY(${['retry', 'stalled', 'ready', 'parked', 'fresh']
    .map(
      (phase) =>
        `(SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' ORDER BY due_at, seq LIMIT ${STEP_RUNS})`,
    )
    .join(' UNION ALL ')} LIMIT ${STEP_RUNS})`,
);

/** Hands some of a routine's runs to the RUNS stream: evidence publishes each when it records the revision. */
export function releaseToStream(sql: Sql, routineId: string): Promise<Changed[]> {
  return sql.query<Changed>(RELEASE, [routineId]);
}

/** A run that had ended goes to the back of the queue with a new allowance of attempts. One that is retrying is due now. */
export function retryRuns(sql: Sql, runIds: readonly string[]): Promise<Changed[]> {
  return sql.query<Changed>(
    `WITH revived AS (
       UPDATE dispatch.runs SET status = 'queued', revision = revision + 1
       WHERE run_id = ANY (${list('$1')}) AND status IN ('failed', 'cancelled') AND expired IS NULL
       RETURNING run_id, workspace_id, routine_id, body_bytes, revision
     ), queued AS (
       INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes)
       SELECT run_id, workspace_id, routine_id, body_bytes FROM revived ORDER BY run_id
     ), hurried AS (
       UPDATE dispatch.queue SET due_at = ${NOW} WHERE run_id = ANY (${list('$1')}) AND ${PHASE} IN ('retry', 'stalled')
       RETURNING run_id, workspace_id, routine_id
     ), noted AS (${toOutbox('revived')})
     SELECT ${CHANGED} FROM revived UNION ALL SELECT ${CHANGED} FROM hurried`,
    [lines(runIds)],
  );
}

/** Makes some of the runs that waited for their target due now. Says whether there may be more. */
export async function hurryStalled(sql: Sql, routineId: string): Promise<boolean> {
  const hurried = await sql.query(
    `UPDATE dispatch.queue SET phase = 'retry', due_at = ${NOW} WHERE ${PHASE} = 'stalled' AND run_id = ANY (ARRAY(
       SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND phase = 'stalled' ORDER BY due_at LIMIT ${STEP_RUNS}
     )) RETURNING 1`,
    [routineId],
  );
  return hurried.length === STEP_RUNS;
}
