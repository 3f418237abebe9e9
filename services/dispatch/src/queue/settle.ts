import type { Attempt } from '#libs/api';
import { lines, type Sql } from '#libs/postgres';
import type { Holder } from './claim.js';
import {
  type Changed,
  ending,
  epochMs,
  freeKeys,
  inMs,
  IS_LEASED,
  list,
  msSince,
  NOW,
  selectChanged,
  stateColumns,
  toOutbox,
} from './fragments.js';

const KEPT_ATTEMPTS = 50;

/** A run that is given back at this attempt or a later one goes behind the others, so that it cannot starve them. */
const YIELDS_FROM_ATTEMPT = 3;

/** A lease, as its holder shows it. */
export interface Held {
  workspaceId: string;
  runId: string;
  lease: string;
}

/** An attempt as it is stored. `reply` and `sent` are encrypted. The database supplies the duration where the holder does not. */
export type AttemptNote = Pick<Attempt, 'status'> & {
  duration_ms?: number;
  http_status?: number;
  error?: string;
  reply?: string;
  sent?: string;
};

/** One item of a run's `history`. `sentToWorker` is like a note's `sent`, but was written at the claim. */
export type StoredAttempt = [
  attempt: number,
  endedAtMs: number,
  runningForMs: number,
  note: AttemptNote,
  sentToWorker?: string,
];

/** What follows an attempt: the run's last status, or the phase in which it waits for the next. */
export type Next =
  { run: 'succeeded' | 'failed' | 'cancelled' } | { run: 'retry' | 'stalled' | 'returned'; delayMs: number };

export interface Ending extends Held {
  note: AttemptNote;
  next: Next;
}

/** A worker's lease counts until it runs out, and the sender's until it is taken back. `lapse` takes back one that ran out. */
export type Settler = Holder | 'lapse';

/** $1 has an array for each run in $2, whose first item is the workspace and the lease. $3 is the `Settler`. */
function given(index: number): string {
  return `($1::jsonb -> run_id ->> ${index})`;
}

const LEASE = "workspace_id || ' ' || lease";

const HELD = `run_id = ANY (${list('$2')}) AND ${IS_LEASED} AND ${LEASE} = ${given(0)}
  AND ($3 = 'sender' OR (due_at > ${NOW}) = ($3 = 'worker'))`;

const HISTORY = `history[greatest(cardinality(history) - ${KEPT_ATTEMPTS - 2}, 1):] || concat(
  '[', attempts, ',', (${epochMs(NOW)})::bigint, ',', greatest(${msSince('leased_at')}, 0)::bigint, ',', ${given(2)},
  ',"' || sent || '"', ']')`;

/** Kept so that a worker's report can be repeated. */
const LAST_LEASE = `CASE WHEN $3 = 'worker' THEN ${LEASE} END`;

const END = ending(HELD, { status: given(1), history: HISTORY, lastLease: LAST_LEASE });

/** A run with an order key is blocked again, since a change of the order may have put an older run before it. */
const DELAY = `
  WITH delayed AS (
    UPDATE dispatch.queue SET revision = revision + 1, history = ${HISTORY}, lease = NULL, sent = NULL, last_lease = ${LAST_LEASE},
      phase = CASE WHEN ${given(1)} = 'returned' AND attempts < ${YIELDS_FROM_ATTEMPT} THEN 'retry' ELSE ${given(1)} END,
      due_at = ${inMs(`${given(3)}::float8`)}, turn = CASE WHEN order_key IS NULL THEN 'any' ELSE 'blocked' END,
      expiries = expiries + ($3 = 'lapse')::int, failures = failures + ${given(4)}::boolean::int,
      failing_since = coalesce(failing_since, CASE WHEN ${given(4)}::boolean THEN ${NOW} END)
    WHERE ${HELD} RETURNING ${stateColumns("'retrying'")}, order_key
  ), freed AS (${freeKeys('delayed')}), recorded AS (${toOutbox('delayed', '', `${given(1)} = 'returned' AND $3 = 'worker'`)})
  ${selectChanged('delayed')}`;

/** The first two parameters of a statement that uses `given`. */
function byRun<Item extends Held>(items: readonly Item[], more: (item: Item) => unknown[]): [string, string] {
  const entries = items.map(
    (item) => `"${item.runId}":${JSON.stringify([`${item.workspaceId} ${item.lease}`, ...more(item)])}`,
  );
  return [`{${entries.join(',')}}`, lines(items.map(({ runId }) => runId))];
}

function valuesOf({ next, note }: Ending): unknown[] {
  const values = [next.run, JSON.stringify(note)];
  return 'delayMs' in next ? [...values, next.delayMs, note.status === 'failed'] : values;
}

/** Ends attempts, each run at most once, and gives those whose lease still counted. Takes the pool, not a transaction. */
export async function settleRuns(sql: Sql, endings: readonly Ending[], by: Settler): Promise<Changed[]> {
  const write = async (statement: string, isDelayed: boolean): Promise<Changed[]> => {
    const some = endings.filter(({ next }) => 'delayMs' in next === isDelayed);
    return some.length === 0 ? [] : sql.query<Changed>(statement, [...byRun(some, valuesOf), by]);
  };
  return [...(await write(END, false)), ...(await write(DELAY, true))];
}

const SETTLED_BEFORE = selectChanged(`dispatch.all_runs WHERE run_id = ANY (${list('$2')}) AND last_lease = ${given(0)}
  AND history[cardinality(history)]::json -> 3 ->> 'status' = ${given(1)}`);

/** The runs that these very reports have settled already: their answer was lost, and the worker has sent them again. */
export function settledBefore(sql: Sql, endings: readonly Ending[]): Promise<Changed[]> {
  return sql.query<Changed>(
    SETTLED_BEFORE,
    byRun(endings, ({ note }) => [note.status]),
  );
}

const RENEW = `
  WITH renewed AS (
    UPDATE dispatch.queue SET due_at = ${inMs(`coalesce(${given(1)}::float8, lease_ms)`)} WHERE ${HELD}
    RETURNING run_id, workspace_id, routine_id, 'running' AS status
  ) ${selectChanged('renewed')}`;

export type Renewal = Held & { leaseMs?: number };

export function renewLeases(sql: Sql, renewals: readonly Renewal[], by: Holder): Promise<Changed[]> {
  return sql.query<Changed>(RENEW, [...byRun(renewals, ({ leaseMs }) => [leaseMs]), by]);
}

const NOTE_SENT = `UPDATE dispatch.queue SET sent = ${given(1)} WHERE ${HELD} RETURNING run_id`;

/** Keeps what a worker is given until its attempt ends. Gives the ids of the runs whose lease still counts. */
export async function noteSent(sql: Sql, runs: readonly (Held & { sent: string })[]): Promise<Set<string>> {
  if (runs.length === 0) return new Set();
  const rows = await sql.query<{ run_id: string }>(NOTE_SENT, [...byRun(runs, ({ sent }) => [sent]), 'worker']);
  return new Set(rows.map(({ run_id }) => run_id));
}

const LAPSED = `
  SELECT workspace_id AS "workspaceId", run_id AS "runId", lease, expiries FROM dispatch.queue
  WHERE routine_id = $1 AND phase IN ('leased', 'running') AND turn IN ('any', 'first') AND due_at <= ${NOW} LIMIT 1000`;

export function lapsedLeases(sql: Sql, routineId: string): Promise<(Held & { expiries: number })[]> {
  return sql.query(LAPSED, [routineId]);
}

interface Failures {
  run_id: string;
  routine_id: string;
  failures: number;
}

/** How many attempts of these runs have failed so far, by run id. */
export async function failuresOf(sql: Sql, runs: readonly Held[]): Promise<Map<string, Failures>> {
  const rows = await sql.query<Failures>(
    `SELECT run_id, routine_id, failures FROM dispatch.queue WHERE run_id = ANY (${list('$1')})`,
    [lines(runs.map(({ runId }) => runId))],
  );
  return new Map(rows.map((row) => [row.run_id, row]));
}
