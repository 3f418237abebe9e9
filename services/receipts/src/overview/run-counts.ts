import { DAY_MS, MAX_COUNTED, type RunCounts, timeOfStem } from '#libs/model';
import type { Sql } from '#libs/postgres';
import { ID_IN_FACET } from '../receipts/facets.js';
import { receiptIdAt } from '../receipts/ids.js';

interface Row {
  routine_id: string;
  run_status: 'queued' | 'running' | 'retrying' | 'failed';
  count: number;
  oldest_stem: string;
}

const COUNT_RUNS = `
  SELECT routine_id, run_status, count, substr(oldest, 5) AS oldest_stem
  FROM (
    SELECT routine_id, run_status, array_agg(facet_id) AS facet_ids FROM receipts.facets
    WHERE workspace_id = $1 AND run_status IN ('queued', 'running', 'retrying', 'failed') GROUP BY 1, 2
  ) groups, LATERAL (
    SELECT count(*), min(receipt_id) AS oldest FROM (
      SELECT receipt_id FROM unnest(facet_ids) f (facet_id), LATERAL (
        SELECT receipt_id FROM receipts.receipts WHERE facet_id = f.facet_id
          AND ${ID_IN_FACET} >= CASE run_status WHEN 'failed' THEN $2 ELSE '' END
          AND ${ID_IN_FACET} < CASE run_status WHEN 'queued' THEN $3 ELSE $4 END
        ORDER BY ${ID_IN_FACET} LIMIT ${MAX_COUNTED}
      ) r LIMIT ${MAX_COUNTED}
    ) limited
  ) counted
  WHERE count > 0`;

/** By routine id. */
export async function readRunCounts(
  sql: Sql,
  workspaceId: string,
  unclaimedAfterMs: number,
  nowMs: number,
): Promise<Record<string, RunCounts>> {
  const bounds = [nowMs - DAY_MS, nowMs - unclaimedAfterMs, Infinity].map(receiptIdAt);
  const byRoutine: Record<string, RunCounts> = {};
  for (const row of await sql.query<Row>(COUNT_RUNS, [workspaceId, ...bounds])) {
    const counts = (byRoutine[row.routine_id] ??= {});
    counts[row.run_status] = row.count;
    if (row.run_status === 'queued' || row.run_status === 'retrying')
      counts.oldestWaitingMs = Math.min(counts.oldestWaitingMs ?? Infinity, timeOfStem(row.oldest_stem));
  }
  return byRoutine;
}
