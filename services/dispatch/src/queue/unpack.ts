import { lines, type Sql } from '#libs/postgres';
import { type Changed, historyItem, list, NOW, toOutbox } from './fragments.js';
import { PARCEL_LEASE_PREFIX } from './parcels.js';
import type { Ending, Held } from './settle.js';

const STEP_PARCELS = 100;

const LEASE_END = "leased_at + lease_ms * interval '1 ms'";

/**
 * Gives the runs of some parcels the rows that they would have had all along. $2 has a note for each run that has
 * succeeded, under its workspace, lease and id; it counts unless a worker is late with it.
 */
function unpacking(which: string, limit: number | 'ALL'): string {
  return `
    WITH opened AS (
      DELETE FROM dispatch.parcels WHERE seq = ANY (ARRAY(
        SELECT seq FROM dispatch.parcels WHERE ${which} ORDER BY seq LIMIT ${limit} FOR UPDATE
      )) RETURNING *
    ), contents AS (
      SELECT seq + place - 1 AS seq, workspace_id, routine_id, lease, lease_ms, leased_at, by_worker, run.*,
        CASE WHEN NOT by_worker OR ${LEASE_END} > ${NOW}
          THEN $2::jsonb -> (workspace_id || ' ' || lease) ->> run_id END AS note
      FROM opened p, unnest(p.run_ids, p.body_bytes, p.evidence) WITH ORDINALITY run (run_id, body_bytes, evidence, place)
    ), runs AS (
      INSERT INTO dispatch.runs (run_id, workspace_id, routine_id, body_bytes, evidence, revision, attempts, status,
        running_since, last_lease, history)
      SELECT run_id, workspace_id, routine_id, body_bytes, evidence,
        1 + by_worker::int + (note IS NOT NULL)::int, (by_worker OR note IS NOT NULL)::int,
        CASE WHEN note IS NOT NULL THEN 'succeeded' WHEN by_worker THEN 'running' ELSE 'queued' END,
        CASE WHEN by_worker AND note IS NULL THEN leased_at END,
        CASE WHEN by_worker AND note IS NOT NULL THEN workspace_id || ' ' || lease END,
        CASE WHEN note IS NOT NULL THEN ARRAY[${historyItem('1', 'leased_at', 'note')}] END
      FROM contents RETURNING run_id, revision
    ), queued AS (
      INSERT INTO dispatch.queue (seq, run_id, workspace_id, routine_id, body_bytes, lease, lease_ms, phase, due_at)
      SELECT seq, run_id, workspace_id, routine_id, body_bytes, lease, lease_ms,
        CASE WHEN lease IS NULL THEN 'fresh' ELSE 'leased' END, coalesce(${LEASE_END}, '-infinity')
      FROM contents WHERE note IS NULL
    ), noted AS (${toOutbox('runs WHERE revision > 1')})
    SELECT workspace_id AS "workspaceId", routine_id AS "routineId", string_agg(run_id, ' ') FILTER (WHERE note IS NOT NULL) AS succeeded
    FROM contents GROUP BY 1, 2`;
}

interface Unpacked {
  workspaceId: string;
  routineId: string;
  succeeded: string | null;
}

const BY_LEASES = unpacking(`lease = ANY (${list('$1')})`, 'ALL');

/** Unpacks the parcels that are out under these leases. Of `successes` it ends, and gives, those that were in one. */
export async function unpackLeased(
  sql: Sql,
  held: readonly Held[],
  successes: readonly Ending[] = [],
): Promise<Changed[]> {
  const leases = [...new Set(held.map(({ lease }) => lease))].filter((lease) => lease.startsWith(PARCEL_LEASE_PREFIX));
  if (leases.length === 0) return [];
  const notes: Record<string, Record<string, string>> = {};
  for (const { workspaceId, lease, runId, note } of successes)
    (notes[`${workspaceId} ${lease}`] ??= {})[runId] = JSON.stringify(note);
  const unpacked = await sql.query<Unpacked>(BY_LEASES, [lines(leases), JSON.stringify(notes)]);
  return unpacked.flatMap(({ workspaceId, routineId, succeeded }) =>
    (succeeded?.split(' ') ?? []).map((runId) => ({ runId, workspaceId, routineId })),
  );
}

const SELECTIONS = {
  routine: unpacking('routine_id = $1', STEP_PARCELS),
  workspace: unpacking('workspace_id = $1', STEP_PARCELS),
  /** A routine's parcels whose time is up. */
  due: unpacking(`routine_id = $1 AND due_at <= ${NOW}`, STEP_PARCELS),
  /** The parcel that is out with this run. */
  holding: unpacking('lease IS NOT NULL AND $1 = ANY (run_ids)', STEP_PARCELS),
  /** Those with a run whose id sorts before this one. */
  before: unpacking('$1 > ANY (run_ids)', STEP_PARCELS),
};

/** Oldest first, in bounded steps. Gives the routines that had any, whose runs may now have a new revision. */
export async function unpack(sql: Sql, selection: keyof typeof SELECTIONS, id: string): Promise<Unpacked[]> {
  const unpacked: Unpacked[] = [];
  for (;;) {
    const step = await sql.query<Unpacked>(SELECTIONS[selection], [id, null]);
    if (step.length === 0) return unpacked;
    unpacked.push(...step);
  }
}
