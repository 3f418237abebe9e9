// Runs are queued without a look at their routine or their bodies. Under a delay or a debounce, new runs get their due
// times afterwards, a page at a time. These count from when each was queued, so it does not matter how late that is.
import { lines, type Sql } from '#libs/postgres';
import { cancelRuns } from './changes.js';
import { type Changed, epochMs, list, lock, phaseIn } from './fragments.js';
import { type Keyless, pageOf } from './order.js';

/** A steady stream still yields a run after this many waits. */
const MAX_WAITS = 10;

/** A run that a later one with its key would cancel before `dueMs`. `sinceMs` is when the first that it replaced came. */
export interface Waiting {
  runId: string;
  key: string;
  dueMs: number;
  sinceMs: number;
}

export interface Arrival {
  runId: string;
  key: string;
  atMs: number;
}

/** Takes the runs that wait and those that have arrived since, each oldest first. Gives what becomes of them. */
export function debounce(
  waiting: readonly Waiting[],
  arrivals: readonly Arrival[],
  waitMs: number,
): { cancelled: string[]; kept: Waiting[] } {
  const latest = new Map(waiting.map((run) => [run.key, run]));
  const [cancelled, kept] = [[] as string[], new Set<Waiting>()];
  for (const { runId, key, atMs } of arrivals) {
    const last = latest.get(key);
    const replaced = last && atMs < last.dueMs ? last : undefined;
    if (replaced) {
      cancelled.push(replaced.runId);
      kept.delete(replaced);
    }
    const sinceMs = replaced?.sinceMs ?? atMs;
    const run = { runId, key, sinceMs, dueMs: Math.min(atMs + waitMs, sinceMs + MAX_WAITS * waitMs) };
    latest.set(key, run);
    kept.add(run);
  }
  return { cancelled, kept: [...kept] };
}

const NEW_RUNS = pageOf(['new'], ['first', 'blocked', 'any']);

export function newRuns(sql: Sql, routineId: string): Promise<Keyless[]> {
  return sql.query<Keyless>(NEW_RUNS, [routineId]);
}

const LOCK_RUNS = `
  SELECT * FROM (
    SELECT run_id AS "runId", seq, phase, debounce_key AS key, ${epochMs('queued_at')} AS "atMs",
      ${epochMs('debounced_since')} AS "sinceMs", ${epochMs('due_at')} AS "dueMs"
    FROM dispatch.queue WHERE ${phaseIn(['new', 'delayed'])} AND run_id = ANY (${list('$2')} || ARRAY(
      SELECT run_id FROM unnest(${list('$3')}) key, LATERAL (
        SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND phase = 'delayed' AND debounce_key = key
        ORDER BY seq DESC LIMIT 1
      ) latest
    )) FOR UPDATE
  ) locked ORDER BY seq`;

function timeAt(index: number): string {
  return `to_timestamp(($1::jsonb -> run_id ->> ${index})::float8 / 1000)`;
}

const KEEP = `
  UPDATE dispatch.queue SET phase = 'delayed', debounce_key = $1::jsonb -> run_id ->> 0, debounced_since = ${timeAt(1)},
    due_at = coalesce(${timeAt(2)}, '-infinity')
  WHERE run_id = ANY (${list('$2')})`;

/** In a transaction, delays the `new` runs that have these debounce keys. Gives the runs that later ones have cancelled. */
export async function delayRuns(
  sql: Sql,
  routineId: string,
  keys: ReadonlyMap<string, string>,
  waitMs: number,
): Promise<Changed[]> {
  await lock(sql, routineId);
  const values = [routineId, lines([...keys.keys()]), lines([...new Set(keys.values())])];
  const rows = await sql.query<Waiting & { phase: string; atMs: number | null }>(LOCK_RUNS, values);
  const fresh = rows.filter(({ phase }) => phase === 'new');
  const arrivals = fresh.flatMap(({ runId, atMs }) => (atMs === null ? [] : { runId, atMs, key: keys.get(runId)! }));
  const waiting = rows.filter(({ phase }) => phase === 'delayed');
  const { cancelled, kept } = debounce(waiting, arrivals, waitMs);
  const changed = await cancelRuns(sql, cancelled);
  const waits = Object.fromEntries(kept.map(({ runId, key, sinceMs, dueMs }) => [runId, [key, sinceMs, dueMs]]));
  // A run that a person asked for has no `queued_at`. It gets no key, and is due at once.
  await sql.query(KEEP, [waits, lines(fresh.map(({ runId }) => runId))]);
  return changed;
}
