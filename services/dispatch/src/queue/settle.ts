import type { Attempt } from '#libs/api';
import { lines, type Sql } from '#libs/postgres';
import {
  CHANGED,
  type Changed,
  freeKeys,
  historyItem,
  inMs,
  list,
  markRunning,
  NOW,
  PHASE,
  toOutbox,
} from './fragments.js';
import { unpackLeased } from './unpack.js';

const KEPT_ATTEMPTS = 50;

/** A lease, as its holder shows it. */
export interface Held {
  workspaceId: string;
  runId: string;
  lease: string;
}

/** An attempt as it is stored. `reply` is encrypted. The database supplies the duration where the holder does not. */
export type AttemptNote = Pick<Attempt, 'status'> & {
  duration_ms?: number;
  http_status?: number;
  error?: string;
  reply?: string;
};

/** `stalled` is a retry that may come early, because the fault seems to be the target's and not the run's. */
export type Next = { run: 'succeeded' | 'failed' } | { run: 'retry' | 'stalled'; delayMs: number };

export interface Ending extends Held {
  note: AttemptNote;
  next: Next;
}

/** Which leases count: a worker's must be live, a sender's need only be unclaimed, and the reaper takes lapsed ones. */
export type Leases = 'live' | 'any' | 'lapsed';

/** $1 has an array for each run, whose first item is the workspace and the lease. */
function given(index: number): string {
  return `($1::jsonb -> run_id ->> ${index})`;
}

const HOLDS = `${PHASE} = 'leased' AND workspace_id || ' ' || lease = ${given(0)}`;
const COUNTS = `${HOLDS} AND ($4 = 'any' OR (due_at > ${NOW}) = ($4 = 'live'))`;
const ATTEMPT = "attempts + (status <> 'running')::int";

const SETTLE = `
  WITH ended AS (
    DELETE FROM dispatch.queue WHERE run_id = ANY (${list('$2')}) AND ${COUNTS} RETURNING run_id, routine_id, order_key
  ), delayed AS (
    UPDATE dispatch.queue SET phase = ${given(1)}, due_at = ${inMs(`${given(3)}::float8`)}, lease = NULL,
      expiries = expiries + ($4 = 'lapsed')::int, failures = failures + ($4 = 'any')::int,
      failing_since = coalesce(failing_since, ${NOW})
    WHERE run_id = ANY (${list('$3')}) AND ${COUNTS} RETURNING run_id
  ), freed AS (${freeKeys('ended')}), changed AS (
    UPDATE dispatch.runs SET revision = revision + 1, attempts = ${ATTEMPT}, running_since = NULL,
      status = CASE WHEN ${given(3)} IS NULL THEN ${given(1)} ELSE 'retrying' END,
      last_lease = CASE WHEN $4 = 'live' THEN ${given(0)} END,
      history = history[greatest(cardinality(history) - ${KEPT_ATTEMPTS - 2}, 1):]
        || ${historyItem(ATTEMPT, 'running_since', given(2))}
    WHERE run_id = ANY (ARRAY(SELECT run_id FROM ended UNION ALL TABLE delayed))
    RETURNING run_id, workspace_id, routine_id, revision
  ), noted AS (${toOutbox('changed')})
  SELECT ${CHANGED} FROM changed`;

/** One item of a run's `history`. */
export type StoredAttempt = [attempt: number, endedAtMs: number, runningForMs: number, note: AttemptNote];

function claimOf({ workspaceId, lease }: Held): string {
  return `${workspaceId} ${lease}`;
}

/** Ends attempts, each run at most once, and gives those whose lease still counted. */
export async function settle(sql: Sql, endings: readonly Ending[], leases: Leases): Promise<Changed[]> {
  const successes = endings.filter(({ next }) => next.run === 'succeeded');
  const succeeded = await unpackLeased(sql, endings, successes);
  if (succeeded.length === endings.length) return succeeded;
  const done = new Set(succeeded.map(({ runId }) => runId));
  const others = endings.filter(({ runId }) => !done.has(runId));
  return succeeded.concat(await settleRows(sql, others, leases));
}

function settleRows(sql: Sql, endings: readonly Ending[], leases: Leases): Promise<Changed[]> {
  const byRun: Record<string, unknown[]> = {};
  const [ended, delayed]: [string[], string[]] = [[], []];
  for (const ending of endings) {
    const { runId, next, note } = ending;
    byRun[runId] = [claimOf(ending), next.run, JSON.stringify(note), 'delayMs' in next ? next.delayMs : null];
    ('delayMs' in next ? delayed : ended).push(runId);
  }
  return sql.query<Changed>(SETTLE, [JSON.stringify(byRun), lines(ended), lines(delayed), leases]);
}

/** The runs that these very reports have ended already: their answer was lost, and the worker has sent them again. */
export function endedBefore(sql: Sql, endings: readonly Ending[]): Promise<Changed[]> {
  const statusOf = ({ next }: Ending): string => ('delayMs' in next ? 'retrying' : next.run);
  return sql.query<Changed>(
    `SELECT ${CHANGED} FROM dispatch.runs
     WHERE run_id = ANY (${list('$2')}) AND last_lease = ${given(0)} AND status = ${given(1)}`,
    [
      Object.fromEntries(endings.map((ending) => [ending.runId, [claimOf(ending), statusOf(ending)]])),
      lines(endings.map((ending) => ending.runId)),
    ],
  );
}

const RENEW = `
  WITH renewed AS (
    UPDATE dispatch.queue SET due_at = ${inMs(`coalesce(${given(1)}::float8, lease_ms)`)}
    WHERE run_id = ANY (${list('$2')}) AND ${HOLDS} AND ($3 = 'any' OR due_at > ${NOW})
    RETURNING run_id, workspace_id, routine_id
  ), running AS (${markRunning('renewed')}), noted AS (${toOutbox('running')})
  SELECT ${CHANGED} FROM renewed`;

export type Renewal = Held & { leaseMs?: number };

export async function renew(
  sql: Sql,
  renewals: readonly Renewal[],
  leases: Exclude<Leases, 'lapsed'>,
): Promise<Changed[]> {
  await unpackLeased(sql, renewals);
  return sql.query<Changed>(RENEW, [
    Object.fromEntries(renewals.map((renewal) => [renewal.runId, [claimOf(renewal), renewal.leaseMs]])),
    lines(renewals.map((renewal) => renewal.runId)),
    leases,
  ]);
}

export function lapsedLeases(sql: Sql, routineId: string): Promise<(Held & { expiries: number })[]> {
  return sql.query(
    `SELECT workspace_id AS "workspaceId", run_id AS "runId", lease, expiries FROM dispatch.queue
     WHERE routine_id = $1 AND phase = 'leased' AND due_at <= ${NOW} ORDER BY due_at LIMIT 1000`,
    [routineId],
  );
}
