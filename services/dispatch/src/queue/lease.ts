import type { RunId } from '#libs/model';
import type { Sql } from '#libs/postgres';
import { bytesBefore, inMs, instant, markRunning, msUntil, NOW, toOutbox } from './fragments.js';

export interface Demand {
  max: number;
  /** A bound on the bodies, with `overheadBytes` for each. The first run is taken whatever its size. */
  maxBytes: number;
  overheadBytes: number;
  leaseMs: number;
  /** A worker's runs are `running` at once. An HTTP attempt is only if it lasts, which saves most runs a revision. */
  by: 'worker' | 'sender';
  /** The target is failing: try the newest run, which no earlier failure casts doubt on, or else a stalled one early. */
  probe?: boolean;
}

export interface LeasedRow {
  run_id: RunId;
  lease: string;
  lease_ends_at: string;
  attempt: number;
  /** Failed attempts since it was queued or last retried by hand, and how long ago the first of them was. */
  failures: number;
  failing_for_ms: number;
  replay_of: RunId | null;
}

function pick(phase: string, condition: string, direction: 'ASC' | 'DESC' = 'ASC'): string {
  return `SELECT * FROM (
    SELECT run_id, body_bytes FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' AND ${condition}
    ORDER BY due_at ${direction}, seq ${direction} LIMIT $2 FOR UPDATE SKIP LOCKED) p`;
}

function exists(phase: string): string {
  return `EXISTS (SELECT FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}')`;
}

/** With `concurrency` 1, a run that waits for its retry holds up those behind it. */
const MAY_START = `($6::int IS DISTINCT FROM 1 OR NOT (${exists('retry')} OR ${exists('stalled')}))`;

const DUE = [pick('retry', `due_at <= ${NOW}`), pick('stalled', `due_at <= ${NOW}`), pick('ready', MAY_START)];
const FRESH = `NOT $7 AND ${MAY_START}`;

function leaseStatement(picks: string[], by: Demand['by']): string {
  return `
    WITH picked AS (
      ${picks.join(' UNION ALL ')}
      LIMIT CASE WHEN $6::int IS NULL THEN $2::int ELSE greatest(0, least($2::int,
        $6 - (SELECT count(*) FROM dispatch.queue WHERE routine_id = $1 AND phase = 'leased'))) END
    ), sized AS (
      SELECT run_id, ${bytesBefore('$4')} AS bytes_before FROM picked
    ), leased AS (
      UPDATE dispatch.queue SET phase = 'leased', lease = gen_random_uuid(), lease_ms = $5, due_at = ${inMs('$5::int')}
      WHERE run_id = ANY (ARRAY(SELECT run_id FROM sized WHERE bytes_before < $3))
      RETURNING run_id, seq, lease, due_at, failures, failing_since, body_bytes
    )${by === 'worker' ? `, running AS (${markRunning('leased')}), noted AS (${toOutbox('running')})` : ''}
    SELECT run_id, lease, ${instant('due_at')} AS lease_ends_at, body_bytes, failures,
      coalesce(-${msUntil('failing_since')}, 0) AS failing_for_ms, r.*
    FROM leased l, LATERAL (SELECT attempts + 1 AS attempt, replay_of FROM dispatch.runs WHERE run_id = l.run_id LIMIT 1) r
    WHERE (SELECT set_config('synchronous_commit', $8, true)) IS NOT NULL ORDER BY seq`;
}

const STATEMENTS = {
  worker: leaseStatement([...DUE, pick('fresh', FRESH)], 'worker'),
  sender: leaseStatement([...DUE, pick('fresh', FRESH)], 'sender'),
  probe: leaseStatement(
    [
      pick('fresh', `${FRESH} AND $6 IS DISTINCT FROM 1`, 'DESC'),
      ...DUE,
      pick('fresh', FRESH),
      pick('stalled', 'true'),
    ],
    'sender',
  ),
};

/**
 * Leases one routine's due runs. With a `concurrency` the caller must hold the routine's lock. A sender's lease with
 * no limit or order to keep is not synced: if a crash takes it, the run is only sent again.
 */
export function leaseRuns(
  sql: Sql,
  routine: { routineId: string; concurrency: number | null; keyed: boolean },
  { max, maxBytes, overheadBytes, leaseMs, by, probe }: Demand,
): Promise<(LeasedRow & { body_bytes: number })[]> {
  const { routineId, concurrency, keyed } = routine;
  const synced = by === 'worker' || concurrency !== null || keyed ? 'on' : 'off';
  const values = [routineId, max, maxBytes, overheadBytes, Math.round(leaseMs), concurrency, keyed, synced];
  return sql.query(STATEMENTS[probe ? 'probe' : by], values);
}

/** Held to the end of the transaction. A frozen replica loses it with its transaction, within seconds. */
export async function lock(sql: Sql, name: string): Promise<void> {
  await sql.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`hookwell dispatch ${name}`]);
}
