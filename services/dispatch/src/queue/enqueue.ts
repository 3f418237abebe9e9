import type { Evidence, RunId } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { list, notDeleted, toOutbox } from './fragments.js';

export interface NewRun {
  runId: RunId;
  workspaceId: string;
  routineId: string;
  evidence: Evidence;
  replayOf?: RunId;
}

const ENQUEUE = `
  WITH given AS (
    SELECT * FROM unnest(${list('$1')}, ${list('$2')}, ${list('$3')}, ${list('$4')}, ${list('$5')}::int[],
      string_to_array($6, E'\\n', '')) g (run_id, workspace_id, routine_id, evidence, body_bytes, replay_of)
    WHERE ${notDeleted('$7')}
  ), runs AS (
    INSERT INTO dispatch.runs (run_id, workspace_id, routine_id, evidence, body_bytes, replay_of)
    SELECT run_id, workspace_id, routine_id, evidence, body_bytes, replay_of FROM given RETURNING run_id, revision
  ), noted AS (${toOutbox('runs')})
  INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes)
  SELECT run_id, workspace_id, routine_id, body_bytes FROM given`;

/** Queues runs that the ledger has not seen, in the order given, but none of a deleted routine. */
export async function enqueue(sql: Sql, runs: readonly NewRun[]): Promise<void> {
  if (runs.length === 0) return;
  await sql.query(ENQUEUE, [
    lines(runs.map((run) => run.runId)),
    lines(runs.map((run) => run.workspaceId)),
    lines(runs.map((run) => run.routineId)),
    lines(runs.map((run) => JSON.stringify(run.evidence))),
    lines(runs.map((run) => run.evidence.body_bytes)),
    lines(runs.map((run) => run.replayOf ?? null)),
    [...new Set(runs.map((run) => run.routineId))],
  ]);
}
