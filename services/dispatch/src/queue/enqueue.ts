import type { RunId } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { list, notDeleted, NOW, stateColumns, toOutbox } from './fragments.js';

export interface NewRun {
  runId: RunId;
  workspaceId: string;
  routineId: string;
  bodyBytes: number;
  /** From `packEvidence`. */
  evidenceText: string;
  replayOf?: RunId;
}

/** In FROM, `unnest` would first copy each array into a table of its own. */
function inserting(queuedAt: string): string {
  return `
    INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes, evidence, replay_of, queued_at)
    SELECT *, ${queuedAt} FROM (
      SELECT unnest(${list('$1')}), unnest(${list('$2')}), unnest(${list('$3')}), unnest(${list('$4')}::int[]),
        unnest(${list('$5')}), unnest(string_to_array($6, E'\\n', ''))
    ) given (run_id, workspace_id, routine_id, body_bytes, evidence, replay_of)
    WHERE ${notDeleted('$7')}`;
}

const STATEMENTS = {
  /** The ledger has their first receipts already. */
  ledger: inserting(NOW),
  /** A replay or a backfill. With no `queued_at`, such a run is neither delayed nor debounced. */
  request: `WITH queued AS (${inserting('NULL')} RETURNING ${stateColumns("'queued'")}) ${toOutbox('queued')}`,
};

/** Where new runs come from. */
export type Origin = keyof typeof STATEMENTS;

/** Queues runs in the order given, but none of a deleted routine. */
export async function insertRuns(sql: Sql, runs: readonly NewRun[], origin: Origin): Promise<void> {
  if (runs.length === 0) return;
  await sql.query(STATEMENTS[origin], [
    lines(runs.map((run) => run.runId)),
    lines(runs.map((run) => run.workspaceId)),
    lines(runs.map((run) => run.routineId)),
    lines(runs.map((run) => run.bodyBytes)),
    lines(runs.map((run) => run.evidenceText)),
    lines(runs.map((run) => run.replayOf ?? null)),
    [...new Set(runs.map((run) => run.routineId))],
  ]);
}
