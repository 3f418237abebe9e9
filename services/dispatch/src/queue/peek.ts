import { lines, type Sql } from '#libs/postgres';
import { list, msUntil } from './fragments.js';

/** What waits in one routine's queue. A time is null where there is no such run, and negative once it has passed. */
export interface Backlog {
  workspace_id: string;
  routine_id: string;
  /** Some run has not been tried yet. It may be waiting behind another. */
  untried: boolean;
  /** Some run is waiting for its target to come back. */
  stalled: boolean;
  retry_in_ms: number | null;
  lease_ends_in_ms: number | null;
  unpack_in_ms: number | null;
}

function firstDue(phase: string): string {
  const table = phase === 'packed' || phase === 'out' ? 'parcels' : 'queue';
  return `(SELECT due_at FROM dispatch.${table} WHERE routine_id = r.routine_id AND phase = '${phase}' ORDER BY due_at LIMIT 1)`;
}

function firstRow(condition: string): string {
  const firstIn = (table: string): string =>
    `(SELECT routine_id, workspace_id FROM dispatch.${table} WHERE ${condition} ORDER BY routine_id, phase LIMIT 1)`;
  return `${firstIn('queue')} UNION ALL ${firstIn('parcels')} ORDER BY routine_id LIMIT 1`;
}

const BACKLOG = `
  r.workspace_id, r.routine_id,
  coalesce(${['packed', 'fresh', 'ready', 'parked'].map(firstDue).join(', ')}) IS NOT NULL AS untried,
  ${firstDue('stalled')} IS NOT NULL AS stalled,
  ${msUntil(`least(${firstDue('retry')}, ${firstDue('stalled')})`)} AS retry_in_ms,
  ${msUntil(firstDue('leased'))} AS lease_ends_in_ms,
  ${msUntil(`least(${firstDue('out')}, ${firstDue('packed')})`)} AS unpack_in_ms`;

const PEEK = `SELECT ${BACKLOG} FROM unnest(${list('$1')}) id, LATERAL (${firstRow('routine_id = id')}) r`;

const PEEK_AT_ALL = `
  WITH RECURSIVE routines AS (
    (${firstRow('true')}) UNION ALL SELECT r.* FROM routines last, LATERAL (${firstRow('routine_id > last.routine_id')}) r
  )
  SELECT ${BACKLOG} FROM routines r`;

/** Leaves out the routines whose queue is empty. */
export function peek(sql: Sql, routineIds: readonly string[]): Promise<Backlog[]> {
  return sql.query<Backlog>(PEEK, [lines(routineIds)]);
}

export function peekAtAll(sql: Sql): Promise<Backlog[]> {
  return sql.query<Backlog>(PEEK_AT_ALL);
}

export function hasWork({ untried, retry_in_ms }: Backlog): boolean {
  return untried || (retry_in_ms ?? 1) <= 0;
}

/** When `Queue.tend` next has something to do. */
export function tendInMs({ lease_ends_in_ms, unpack_in_ms }: Backlog): number {
  return Math.min(lease_ends_in_ms ?? Infinity, unpack_in_ms ?? Infinity);
}

/** The soonest of these times that is still to come, within `atMostMs`. */
export function soonest(timesMs: readonly (number | null | undefined)[], atMostMs: number): number {
  return timesMs.reduce<number>((least, ms) => (ms && ms > 0 ? Math.min(least, Math.ceil(ms)) : least), atMostMs);
}
