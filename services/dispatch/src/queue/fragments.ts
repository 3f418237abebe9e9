// Pieces of the queue's statements. Two rules hold in all of them:
// - The queue swings between empty and huge, so its statistics are always wrong and a join could read all of it.
//   Statements reach rows by `= ANY` on a key instead, and look up each row's own values in a jsonb object.
// - A transaction waits for rows of the queue in one pass at most, by primary key, and otherwise skips locked rows.
//   All of them then lock in the order of run ids, so none can deadlock.
import type { RunStatus } from '#libs/model';
import type { Sql } from '#libs/postgres';

/** Where an unfinished run stands, and the status that users see for it. */
const PHASES = {
  /** Not tried yet, or queued again by a person. */
  new: 'queued',
  /** Waiting out its routine's delay or debounce. */
  delayed: 'queued',
  /** Claimed so lately that the ledger has not been told. */
  leased: 'running',
  running: 'running',
  retry: 'retrying',
  /** A retry that may come early, because the fault seems to be the target's and not the run's. */
  stalled: 'retrying',
  /** Given back again and again, so it lets the other runs go first. */
  returned: 'retrying',
} as const satisfies Record<string, RunStatus>;

export type Phase = keyof typeof PHASES;

/** `any` without an order key. Of the runs with one key, the oldest is `first` and the others are `blocked`. */
export type Turn = 'any' | 'first' | 'blocked';

export function phasesOf(...statuses: RunStatus[]): Phase[] {
  return (Object.keys(PHASES) as Phase[]).filter((phase) => statuses.includes(PHASES[phase]));
}

export function statusOf(phase: Phase): RunStatus {
  return PHASES[phase];
}

/** For a row that is reached by its id. As an expression, the phase cannot lure the planner to the wrong index. */
export function phaseIn(phases: readonly Phase[]): string {
  return `(phase || '') IN ('${phases.join("', '")}')`;
}

export const IS_LEASED = phaseIn(phasesOf('running'));

/** The database's clock, so that replicas agree. */
export const NOW = 'statement_timestamp()';

export function inMs(ms: string): string {
  return `${NOW} + (${ms}) * interval '1 ms'`;
}

export function epochMs(time: string): string {
  return `date_part('epoch', ${time}) * 1000`;
}

export function msSince(time: string): string {
  return epochMs(`${NOW} - ${time}`);
}

/** A parameter that was made by `lines`, as an array. */
export function list(parameter: string): string {
  return `string_to_array(${parameter}, E'\\n')`;
}

/** The sum of `bytes` over the rows before each. */
export function sumBefore(bytes: string): string {
  return `coalesce(sum(${bytes}) OVER (ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING), 0)`;
}

/** For a row of one of the routines in this array. */
export function notDeleted(routineIds: string): string {
  return `routine_id <> ALL (ARRAY(SELECT routine_id FROM dispatch.deleted_routines WHERE routine_id = ANY (${routineIds})))`;
}

/** Notes that the next run under the order key of each of these rows may be able to go. */
export function freeKeys(relation: string): string {
  return `INSERT INTO dispatch.freed_keys SELECT DISTINCT routine_id, order_key FROM ${relation} WHERE order_key IS NOT NULL`;
}

/** With the longest ids and types, a fact of this many runs still fits a message. */
const FACT_RUNS = 100;

/** The columns that `toOutbox` needs, for a RETURNING clause. */
export function stateColumns(status: string, { revision = 'revision', expired = 'NULL' } = {}): string {
  return `run_id, workspace_id, routine_id, seq, attempts, replay_of, evidence, ${status}::text AS status,
    ${revision} AS revision, ${expired}::boolean AS expired`;
}

/**
 * Puts the state of each row in the outbox, as `ProgressFact`s in JSON. The evidence is JSON already, and the other
 * texts are Hookwell's own names, so nothing needs escapes. Keeping the order of admission costs two sorts.
 */
export function toOutbox(relation: string, order: 'ORDER BY seq' | '' = '', givenBack = 'false'): string {
  const state = `concat('{"run_id":"', run_id, '","routine_id":"', routine_id, '","status":"', status,
    '","revision":', revision, ',"attempts":', attempts, ',"replay_of":', coalesce('"' || replay_of || '"', 'null'),
    ',"expired":', coalesce(expired::text, 'null'), CASE WHEN ${givenBack} THEN ',"given_back":true' END,
    ',"evidence":', evidence, '}')`;
  return `
    INSERT INTO dispatch.outbox (fact)
    SELECT concat('{"kind":"progress","workspace_id":"', workspace_id, '","id":"', gen_random_uuid(), '","runs":[',
      string_agg(state, ',' ${order}), ']}')
    FROM (
      SELECT workspace_id, seq, ${state} AS state, (row_number() OVER (${order}) - 1) / ${FACT_RUNS} AS part FROM ${relation}
    ) states GROUP BY part, workspace_id ${order && 'ORDER BY part'}`;
}

/** The runs of one routine that a statement has brought to one status. */
export interface Changed {
  workspaceId: string;
  routineId: string;
  status: RunStatus;
  runIds: string[];
}

export function selectChanged(relation: string): string {
  return `SELECT workspace_id AS "workspaceId", routine_id AS "routineId", status, json_agg(run_id) AS "runIds"
    FROM ${relation} GROUP BY 1, 2, 3`;
}

export function countOf(changed: readonly Changed[]): number {
  return changed.reduce((count, { runIds }) => count + runIds.length, 0);
}

/** SQL for what a run has once it has ended. */
interface Ended {
  status: string;
  history?: string;
  lastLease?: string;
  expired?: string;
  order?: 'ORDER BY seq' | '';
}

/** A whole statement, which moves the chosen rows from the queue to `runs` and gives them as `Changed`. */
export function ending(
  where: string,
  { status, history = 'history', lastLease = 'NULL', expired, order }: Ended,
): string {
  const columns =
    'run_id, workspace_id, routine_id, status, revision, attempts, body_bytes, evidence, replay_of, expired, history, last_lease';
  return `
    WITH ended AS (
      DELETE FROM dispatch.queue WHERE ${where}
      RETURNING ${stateColumns(status, { revision: 'revision + 1', expired })}, order_key, body_bytes,
        ${history} AS history, ${lastLease}::text AS last_lease
    ), stored AS (
      INSERT INTO dispatch.runs (${columns}) SELECT ${columns} FROM ended
    ), freed AS (${freeKeys('ended')}), recorded AS (${toOutbox('ended', order)})
    ${selectChanged('ended')}`;
}

/** An advisory lock, held to the end of the transaction. A frozen replica loses it with its transaction, within seconds. */
export async function lock(sql: Sql, name: string): Promise<void> {
  await sql.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`hookwell dispatch ${name}`]);
}
