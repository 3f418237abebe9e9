import type { RunId } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { bytesBefore, inMs, instant, list, notDeleted, NOW } from './fragments.js';
import type { Demand, LeasedRow } from './lease.js';

// Most runs succeed at their first attempt, within a second. Such runs are queued and leased by the parcel, and each is
// written once, when it has ended. For anything else a parcel is unpacked into rows first.

/** The step of `dispatch.seq`. */
const PARCEL_RUNS = 32;

/** How long a parcel may wait, and be out. So there are never many, and unpacking all of them is quick. */
const PACKED_MS = 30_000;
const OUT_MS = 1000;

export const PARCEL_LEASE_PREFIX = 'p-';

/** JSON escapes it, so it can stand between JSON texts. */
const UNIT_SEPARATOR = '\x1f';

/** A run that the ledger has just brought. */
export interface ArrivedRun {
  runId: RunId;
  workspaceId: string;
  routineId: string;
  bodyBytes: number;
  evidenceText: string;
}

function parcelsOf(runs: readonly ArrivedRun[]): ArrivedRun[][] {
  const parcels: ArrivedRun[][] = [];
  const open = new Map<string, ArrivedRun[]>();
  for (const run of runs) {
    const parcel = open.get(run.routineId);
    if (parcel && parcel.length < PARCEL_RUNS) parcel.push(run);
    else open.set(run.routineId, parcels[parcels.push([run]) - 1]!);
  }
  return parcels;
}

const PACK = `
  INSERT INTO dispatch.parcels (due_at, workspace_id, routine_id, run_ids, body_bytes, evidence)
  SELECT ${inMs(String(PACKED_MS))}, workspace_id, routine_id, string_to_array(run_ids, E'\\x1f'),
    string_to_array(body_bytes, E'\\x1f')::int[], string_to_array(evidence, E'\\x1f')
  FROM unnest(${list('$1')}, ${list('$2')}, ${list('$3')}, ${list('$4')}, ${list('$5')})
    given (workspace_id, routine_id, run_ids, body_bytes, evidence)
  WHERE ${notDeleted(list('$2'))}`;

/** Queues runs in the order given, but none of a deleted routine. */
export async function pack(sql: Sql, runs: readonly ArrivedRun[]): Promise<void> {
  if (runs.length === 0) return;
  const parcels = parcelsOf(runs);
  const column = (field: keyof ArrivedRun): string =>
    lines(parcels.map((parcel) => parcel.map((run) => run[field]).join(UNIT_SEPARATOR)));
  await sql.query(PACK, [
    lines(parcels.map(([first]) => first!.workspaceId)),
    lines(parcels.map(([first]) => first!.routineId)),
    column('runId'),
    column('bodyBytes'),
    column('evidenceText'),
  ]);
}

const ROWS_ARE_DUE = ['fresh', 'ready', 'retry', 'stalled']
  .map(
    (phase) => `EXISTS (SELECT FROM dispatch.queue WHERE routine_id = $1 AND phase = '${phase}' AND due_at <= ${NOW})`,
  )
  .join(' OR ');

/** The last parcel may hold more than is wanted. Its other runs stay behind in a new one, which keeps their place. */
const LEASE = `
  WITH picked AS (
    SELECT seq, body_bytes FROM (
      SELECT seq, body_bytes AS sizes FROM dispatch.parcels WHERE routine_id = $1 AND phase = 'packed'
        AND NOT (${ROWS_ARE_DUE})
      ORDER BY due_at, seq FOR UPDATE SKIP LOCKED
    ) p, unnest(sizes) body_bytes LIMIT $2
  ), taken AS (
    SELECT seq, count(*)::int AS n FROM (SELECT seq, ${bytesBefore('$4')} AS bytes_before FROM picked) sized
    WHERE bytes_before < $3 GROUP BY seq
  ), behind AS (
    INSERT INTO dispatch.parcels (seq, due_at, workspace_id, routine_id, run_ids, body_bytes, evidence)
    SELECT p.seq + n, due_at, workspace_id, routine_id, run_ids[n + 1:], body_bytes[n + 1:], evidence[n + 1:]
    FROM taken t, LATERAL (SELECT * FROM dispatch.parcels WHERE seq = t.seq LIMIT 1) p WHERE n < cardinality(body_bytes)
  ), leased AS (
    UPDATE dispatch.parcels p SET phase = 'out', due_at = ${inMs(String(OUT_MS))}, leased_at = ${NOW}, lease_ms = $5,
      lease = '${PARCEL_LEASE_PREFIX}' || gen_random_uuid(), by_worker = $6, run_ids = run_ids[:n], body_bytes = body_bytes[:n],
      evidence = CASE WHEN n < cardinality(body_bytes) THEN evidence[:n] ELSE evidence END
    FROM taken t WHERE p.seq = t.seq AND p.seq = ANY (ARRAY(SELECT seq FROM taken))
    RETURNING p.seq, lease, run_ids
  )
  SELECT lease, ${instant(inMs('$5::int'))} AS lease_ends_at, array_to_string(run_ids, E'\\x1f') AS run_ids
  FROM leased WHERE (SELECT set_config('synchronous_commit', CASE WHEN $6 THEN 'on' ELSE 'off' END, true)) IS NOT NULL
  ORDER BY seq`;

/**
 * For a routine with no limit or order to keep. Gives nothing while it has rows that are due, as they are older.
 * As with rows, only a worker's lease is synced.
 */
export async function leaseParcels(sql: Sql, routineId: string, demand: Demand): Promise<LeasedRow[]> {
  const { max, maxBytes, overheadBytes, leaseMs, by } = demand;
  const parcels = await sql.query<{ lease: string; lease_ends_at: string; run_ids: string }>(LEASE, [
    routineId,
    max,
    maxBytes,
    overheadBytes,
    Math.round(leaseMs),
    by === 'worker',
  ]);
  const firstTry = { attempt: 1, failures: 0, failing_for_ms: 0, replay_of: null };
  return parcels.flatMap(({ lease, lease_ends_at, run_ids }) =>
    (run_ids.split(UNIT_SEPARATOR) as RunId[]).map((run_id) => ({ run_id, lease, lease_ends_at, ...firstTry })),
  );
}
