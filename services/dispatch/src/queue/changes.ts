// What happens to runs apart from their attempts. A statement that finds its own runs takes one bounded step.
import { lines, type Sql } from '#libs/postgres';
import {
  type Changed,
  ending,
  inMs,
  list,
  notDeleted,
  NOW,
  type Phase,
  phaseIn,
  phasesOf,
  selectChanged,
  stateColumns,
  toOutbox,
} from './fragments.js';
import { type Rules, waitMsOf } from './rules.js';

const STEP_RUNS = 1000;

/** Most attempts end sooner than this, and then cost the ledger one entry and not two. */
export const RUNNING_AFTER_MS = 500;

const CANCEL = ending(`run_id = ANY (${list('$1')})`, { status: "'cancelled'" });

/** An attempt under way loses its lease. */
export function cancelRuns(sql: Sql, runIds: readonly string[]): Promise<Changed[]> {
  return sql.query<Changed>(CANCEL, [lines(runIds)]);
}

const EXPIRED = { status: "'failed'", expired: 'true' };

const EXPIRE = ending(
  `run_id = ANY (ARRAY(SELECT run_id FROM dispatch.queue WHERE run_id < $1 ORDER BY run_id LIMIT ${STEP_RUNS}))`,
  EXPIRED,
);

/** Fails unfinished runs whose ids sort before this one. They cannot be retried, as their bodies will go. */
export function expireRuns(sql: Sql, beforeId: string): Promise<Changed[]> {
  return sql.query<Changed>(EXPIRE, [beforeId]);
}

const EXPIRE_NAMED = ending(`run_id = ANY (${list('$1')})`, EXPIRED);

export function expireNamedRuns(sql: Sql, runIds: readonly string[]): Promise<Changed[]> {
  return sql.query<Changed>(EXPIRE_NAMED, [lines(runIds)]);
}

function publishable(phase: Phase, condition: string = 'true'): string {
  return `(SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' AND turn = 'any' AND ${condition}
    ORDER BY due_at, seq LIMIT ${STEP_RUNS})`;
}

const PUBLISHABLE = [
  ...phasesOf('retrying').map((phase) => publishable(phase)),
  publishable('delayed', `due_at <= ${NOW}`),
  publishable('new', 'NOT $2'),
];

const PUBLISH = ending(`run_id = ANY (ARRAY(${PUBLISHABLE.join(' UNION ALL ')} LIMIT ${STEP_RUNS}))`, {
  status: "'published'",
  order: 'ORDER BY seq',
});

/** Hands a routine's runs to the RUNS stream: evidence publishes each when it records the revision. */
export function publishRuns(sql: Sql, rules: Rules): Promise<Changed[]> {
  return sql.query<Changed>(PUBLISH, [rules.routine_id, waitMsOf(rules) > 0]);
}

const KEPT_COLUMNS = 'run_id, workspace_id, routine_id, attempts, body_bytes, evidence, replay_of, history';

const RETRY = `
  WITH revived AS (
    DELETE FROM dispatch.runs WHERE run_id = ANY (${list('$1')}) AND status IN ('failed', 'cancelled') AND expired IS NULL
      AND erased IS NULL RETURNING *
  ), queued AS (
    INSERT INTO dispatch.queue (${KEPT_COLUMNS}, revision)
    SELECT ${KEPT_COLUMNS}, revision + 1 FROM revived WHERE ${notDeleted('ARRAY(SELECT routine_id FROM revived)')} ORDER BY run_id
    RETURNING ${stateColumns("'queued'")}
  ), recorded AS (${toOutbox('queued')})
  ${selectChanged('queued')}`;

function hurrying(runIds: string, phases: Phase[]): string {
  return `
    WITH hurried AS (
      UPDATE dispatch.queue SET phase = 'retry', due_at = ${NOW} WHERE run_id = ANY (${runIds}) AND ${phaseIn(phases)}
      RETURNING run_id, workspace_id, routine_id, 'retrying' AS status
    ) ${selectChanged('hurried')}`;
}

const HURRY = hurrying(list('$1'), phasesOf('retrying'));

/** A run that is retrying is due now. One that had ended goes to the back of the queue with a new allowance of attempts. */
export async function retryRuns(sql: Sql, runIds: readonly string[]): Promise<Changed[]> {
  const values = [lines(runIds)];
  return [...(await sql.query<Changed>(HURRY, values)), ...(await sql.query<Changed>(RETRY, values))];
}

const RESUME = hurrying(
  `ARRAY(SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND phase = 'stalled' LIMIT ${STEP_RUNS})`,
  ['stalled'],
);

/** Makes the runs that waited for their target due now. */
export function resumeStalled(sql: Sql, routineId: string): Promise<Changed[]> {
  return sql.query<Changed>(RESUME, [routineId]);
}

const RECORD_RUNNING = `
  WITH lasting AS (
    UPDATE dispatch.queue SET phase = 'running' WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM dispatch.queue WHERE routine_id = ANY (${list('$1')}) AND phase = 'leased'
        AND leased_at NOT BETWEEN ${inMs(`-${RUNNING_AFTER_MS}`)} AND ${inMs(`${RUNNING_AFTER_MS}`)} FOR UPDATE SKIP LOCKED
    )) RETURNING ${stateColumns("'running'")}
  ), recorded AS (${toOutbox('lasting')})
  ${selectChanged('lasting')}`;

/** Tells the ledger of these routines' attempts that have lasted. */
export function recordRunning(sql: Sql, routineIds: readonly string[]): Promise<Changed[]> {
  return sql.query<Changed>(RECORD_RUNNING, [lines(routineIds)]);
}

const REMOVE = `
  WITH removed AS (
    DELETE FROM dispatch.queue WHERE run_id = ANY (ARRAY(
      SELECT run_id FROM dispatch.queue WHERE routine_id = $1 ORDER BY phase, turn LIMIT ${STEP_RUNS}
    )) RETURNING run_id, workspace_id, routine_id, 'cancelled' AS status
  ) ${selectChanged('removed')}`;

/** Removes a deleted routine's runs. The ledger is not told: their receipts have gone with the routine. */
export async function removeRuns(sql: Sql, routineId: string): Promise<Changed[]> {
  await sql.query('DELETE FROM dispatch.freed_keys WHERE routine_id = $1', [routineId]);
  return sql.query<Changed>(REMOVE, [routineId]);
}
