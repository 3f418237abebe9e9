import type { Sql } from '#libs/postgres';
import type { Queue } from '../queue/queue.js';

const STEP_ROWS = 5000;

/** The mark stays for good, so that a late run is never queued. */
export async function markDeleted(sql: Sql, workspaceId: string, routineId: string): Promise<void> {
  await sql.query('INSERT INTO dispatch.deleted_routines VALUES ($1, $2) ON CONFLICT DO NOTHING', [
    routineId,
    workspaceId,
  ]);
}

/**
 * Removes some of a deleted routine's runs, and says whether there was anything to do. They can be neither read nor
 * taken from the moment of the deletion, since both need the routine.
 */
export async function sweepDeleted(sql: Sql, queue: Queue): Promise<boolean> {
  const [routine] = await sql.query<{ routine_id: string; workspace_id: string; swept_to: string }>(
    'SELECT * FROM dispatch.deleted_routines WHERE swept_to IS NOT NULL LIMIT 1',
  );
  if (!routine) return false;
  // The unfinished runs go first, since one that ends meanwhile moves to `runs`.
  if ((await queue.change({ kind: 'remove', routineId: routine.routine_id })).length > 0) return true;
  await sql.query(
    `WITH page AS (
       SELECT run_id, routine_id FROM dispatch.runs WHERE workspace_id = $2 AND run_id > $3
       ORDER BY workspace_id, run_id LIMIT ${STEP_ROWS}
     ), runs AS (
       DELETE FROM dispatch.runs WHERE run_id = ANY (ARRAY(SELECT run_id FROM page WHERE routine_id = $1))
     ), schedule AS (
       DELETE FROM dispatch.schedules WHERE routine_id = $1
     )
     UPDATE dispatch.deleted_routines SET swept_to = (SELECT max(run_id) FROM page) WHERE routine_id = $1`,
    [routine.routine_id, routine.workspace_id, routine.swept_to],
  );
  return true;
}
