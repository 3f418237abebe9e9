// Under an order each run gets a key, and is blocked until it is the oldest with that key. So a claim never has to step
// over runs that cannot go. A key needs the body, so runs get theirs a page at a time, just before a claim.
import type { RunId } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { freeKeys, IS_LEASED, list, type Phase, phasesOf, sumBefore } from './fragments.js';
import type { Grouping } from './rules.js';

const PAGE_RUNS = 500;
const PAGE_BYTES = 8 * 2 ** 20;
const CLEARED_RUNS = 5000;

export interface Keyless {
  run_id: RunId;
  phase: Phase;
}

/** Selects the next runs of the routine $1 in these phases, as many as can have their bodies read at once. */
export function pageOf(phases: readonly Phase[], turns: readonly string[] = ['any']): string {
  const firstIn = (phase: Phase, turn: string): string => `(
    SELECT run_id, phase, body_bytes FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' AND turn = '${turn}'
    ORDER BY due_at, seq LIMIT ${PAGE_RUNS})`;
  const firsts = phases.flatMap((phase) => turns.map((turn) => firstIn(phase, turn)));
  return `SELECT run_id, phase FROM (
    SELECT *, ${sumBefore('body_bytes')} AS bytes_before FROM (${firsts.join(' UNION ALL ')} LIMIT ${PAGE_RUNS}) page
  ) sized WHERE bytes_before < ${PAGE_BYTES}`;
}

const KEYLESS = pageOf([...phasesOf('running', 'retrying'), 'delayed', 'new']);

/** One page of the runs that have no order key. The `new` ones come last, oldest first. */
export function keylessRuns(sql: Sql, routineId: string): Promise<Keyless[]> {
  return sql.query<Keyless>(KEYLESS, [routineId]);
}

const SET_KEYS = `
  WITH keyed AS (
    UPDATE dispatch.queue SET order_key = $1::jsonb ->> run_id, turn = CASE WHEN ${IS_LEASED} THEN 'first' ELSE 'blocked' END
    WHERE run_id = ANY (${list('$2')}) AND (turn || '') = 'any' RETURNING routine_id, order_key
  ) ${freeKeys('keyed')}`;

/** Takes a key for each run id. A run that is in flight is not blocked, and so holds up the others with its key. */
export async function setOrderKeys(sql: Sql, keys: ReadonlyMap<string, string>): Promise<void> {
  await sql.query(SET_KEYS, [Object.fromEntries(keys), lines([...keys.keys()])]);
}

const UNBLOCK = `
  WITH freed AS (DELETE FROM dispatch.freed_keys WHERE routine_id = $1 RETURNING order_key)
  UPDATE dispatch.queue SET turn = 'first' WHERE (turn || '') = 'blocked' AND run_id = ANY (ARRAY(
    SELECT run_id FROM (SELECT DISTINCT order_key FROM freed) f, LATERAL (
      SELECT run_id, turn FROM dispatch.queue WHERE routine_id = $1 AND order_key = f.order_key
      ORDER BY turn = 'blocked', seq LIMIT 1
    ) head WHERE turn = 'blocked'
  ))`;

/** For each freed key, unblocks its oldest run, unless one is unblocked already. The caller holds the routine's lock. */
export async function unblock(sql: Sql, routineId: string): Promise<void> {
  await sql.query(UNBLOCK, [routineId]);
}

/** Selects some runs of the routine $1 whose order key does not start with this prefix. No key starts with an empty one. */
export function keysOutside(prefix: string, limit: number): string {
  const keyed = (range: string): string =>
    `(SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND order_key ${range} ORDER BY order_key LIMIT ${limit})`;
  return `${keyed(`< ${prefix}`)} UNION ALL ${keyed(`> CASE WHEN ${prefix} = '' THEN '' ELSE ${prefix} || '~' END`)}`;
}

const CLEAR_KEYS = `
  WITH cleared AS (
    UPDATE dispatch.queue SET order_key = NULL, turn = 'any'
    WHERE run_id = ANY (ARRAY(${keysOutside('$2', CLEARED_RUNS)})) RETURNING 1
  ) SELECT FROM cleared LIMIT 1`;

/** Clears one page of the keys that are left from an earlier order. Returns true if there were any. */
export async function clearOldKeys(sql: Sql, routineId: string, order: Grouping | undefined): Promise<boolean> {
  return (await sql.query(CLEAR_KEYS, [routineId, order?.prefix ?? ''])).length > 0;
}
