import { evidenceOfRun, receiptOfRun, type RunState } from '#libs/messages';
import type { Evidence, Receipt, RunId } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { list } from '../queue/fragments.js';

export const RUN_COLUMNS = 'run_id, workspace_id, routine_id, status, revision, attempts, evidence, replay_of, expired';

/** A row of the view `all_runs`: the unfinished runs in `queue`, and the others in `runs`. */
export interface RunRow extends Omit<RunState, 'evidence'> {
  workspace_id: string;
  /** As JSON text. */
  evidence: string;
}

/** Reads the `evidence` column. */
export function evidenceIn(run_id: string, text: string): Evidence {
  return evidenceOfRun({ run_id: run_id as RunId, evidence: JSON.parse(text) as RunState['evidence'] });
}

/** A run as it stands, in the ledger's words. */
export function factOf(row: RunRow): { receipt: Receipt; evidence: Evidence } {
  const evidence = evidenceIn(row.run_id, row.evidence);
  return { receipt: receiptOfRun(row, evidence), evidence };
}

export function readRuns(sql: Sql, runIds: readonly string[]): Promise<RunRow[]> {
  return sql.query<RunRow>(`SELECT ${RUN_COLUMNS} FROM dispatch.all_runs WHERE run_id = ANY (${list('$1')})`, [
    lines(runIds),
  ]);
}

/** A run's id is its evidence's with an ordinal after it, and `w` sorts after every digit. */
export function runsOfEvidence(sql: Sql, evidenceIds: readonly string[]): Promise<RunRow[]> {
  return sql.query<RunRow>(
    `SELECT r.* FROM unnest(${list('$1')}) id, LATERAL (
       SELECT ${RUN_COLUMNS} FROM dispatch.all_runs
       WHERE run_id > 'run' || substr(id, 4) AND run_id < 'run' || substr(id, 4) || 'w' ORDER BY run_id
     ) r`,
    [lines(evidenceIds)],
  );
}
