import { hash } from 'node:crypto';
import { type JsonValue, type RunId, stringifyJson } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { list, PHASE } from './fragments.js';

// Under `order_by`, a fresh run gets a key and is parked. Of one key's runs at most one is ever out of the park, so a
// claim never has to step over runs that cannot go. Whoever parks or unparks holds the routine's lock.

export const LINE_UP_RUNS = 500;
const LINE_UP_BYTES = 8 * 2 ** 20;
const REKEY_RUNS = 5000;

function digest(text: string, length: number): string {
  return hash('sha256', text).slice(0, length);
}

/** Every key starts with this, which tells it from one that was made under another pointer. */
function prefixOf(pointer: string): string {
  return digest(pointer, 8);
}

/** A run with no value there waits for no other. */
export function orderKey(pointer: string, value: JsonValue | undefined): string | null {
  return value === undefined ? null : prefixOf(pointer) + digest(stringifyJson(value), 24);
}

export function freshRuns(sql: Sql, routineId: string): Promise<{ run_id: RunId }[]> {
  return sql.query(
    `SELECT run_id FROM (
       SELECT run_id, sum(body_bytes) OVER (ORDER BY due_at, seq) - body_bytes AS bytes_before FROM dispatch.queue
       WHERE routine_id = $1 AND phase = 'fresh' ORDER BY due_at, seq LIMIT ${LINE_UP_RUNS}
     ) q WHERE bytes_before < ${LINE_UP_BYTES}`,
    [routineId],
  );
}

export async function park(sql: Sql, keys: ReadonlyMap<string, string | null>): Promise<void> {
  await sql.query(
    `WITH parked AS (
       UPDATE dispatch.queue SET order_key = $1::jsonb ->> run_id,
         phase = CASE WHEN $1::jsonb ->> run_id IS NULL THEN 'ready' ELSE 'parked' END
       WHERE run_id = ANY (${list('$2')}) AND ${PHASE} = 'fresh' RETURNING routine_id, order_key
     )
     INSERT INTO dispatch.freed_keys SELECT DISTINCT * FROM parked WHERE order_key IS NOT NULL`,
    [Object.fromEntries(keys), lines([...keys.keys()])],
  );
}

/** For each freed key, lets its oldest run go, unless one of its runs is out already. */
export async function unpark(sql: Sql, routineId: string): Promise<void> {
  await sql.query(
    `WITH freed AS (DELETE FROM dispatch.freed_keys WHERE routine_id = $1 RETURNING order_key)
     UPDATE dispatch.queue SET phase = 'ready' WHERE run_id = ANY (ARRAY(
       SELECT run_id FROM (SELECT DISTINCT order_key FROM freed) f, LATERAL (
         SELECT run_id, phase FROM dispatch.queue WHERE routine_id = $1 AND order_key = f.order_key
         ORDER BY phase = 'parked', seq LIMIT 1
       ) head WHERE phase = 'parked'
     ))`,
    [routineId],
  );
}

/** Takes back some of the keys that were not made under `pointer`. Says whether there may be more. */
export async function dropOtherKeys(sql: Sql, routineId: string, pointer: string | null): Promise<boolean> {
  const prefix = pointer === null ? '' : prefixOf(pointer);
  const keyed = (range: string): string =>
    `(SELECT run_id FROM dispatch.queue WHERE routine_id = $1 AND order_key ${range} ORDER BY order_key LIMIT ${REKEY_RUNS})`;
  const dropped = await sql.query(
    `UPDATE dispatch.queue SET order_key = NULL, phase = CASE WHEN phase IN ('parked', 'ready') THEN 'fresh' ELSE phase END
     WHERE run_id = ANY (ARRAY(${keyed('< $2')} UNION ALL ${keyed('> $3')})) RETURNING 1`,
    [routineId, prefix, prefix && `${prefix}~`],
  );
  return dropped.length >= REKEY_RUNS;
}
