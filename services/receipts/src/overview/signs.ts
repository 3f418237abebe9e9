import type { HeldCount, RefusalSample } from '#libs/api';
import { DAY_MS, HOUR_MS, SECOND_MS, stemFloor } from '#libs/model';
import type { Sql } from '#libs/postgres';
import { ID_IN_FACET } from '../receipts/facets.js';

/** Counting stops here, so that a backlog of millions costs no more to report than one of a thousand. */
export const MAX_COUNTED = 1000;

export interface RunCount {
  routine_id: string;
  /** `queued` counts only runs that have waited, and `failed` only those of the last day's events. */
  run_status: 'queued' | 'running' | 'retrying' | 'failed';
  count: number;
}

/** What there is to see of trouble, beside the configuration. */
export interface Signs {
  runs: RunCount[];
  /** For each source, the latest refusal of the last hour. Those under an expired key show as `held`. */
  refusals: Map<string, RefusalSample>;
  held: HeldCount[];
}

export async function readSigns(
  sql: Sql,
  workspaceId: string,
  unclaimedAfterS: number,
  nowMs: number,
): Promise<Omit<Signs, 'held'>> {
  const idAt = (ms: number): string => `rcp_${stemFloor(ms)}`;
  const runs = await sql.query<RunCount>(
    `SELECT routine_id, run_status, (
       SELECT count(*) FROM (
         SELECT FROM unnest(facet_ids) f (facet_id), LATERAL (
           SELECT FROM receipts.receipts WHERE facet_id = f.facet_id
             AND ${ID_IN_FACET} >= CASE run_status WHEN 'failed' THEN $2 ELSE '' END
             AND ${ID_IN_FACET} < CASE run_status WHEN 'queued' THEN $3 ELSE $4 END LIMIT ${MAX_COUNTED}
         ) r LIMIT ${MAX_COUNTED}
       ) counted
     ) AS count
     FROM (
       SELECT routine_id, run_status, array_agg(facet_id) AS facet_ids FROM receipts.facets
       WHERE workspace_id = $1 AND run_status IN ('queued', 'running', 'retrying', 'failed') GROUP BY 1, 2
     ) groups`,
    [workspaceId, idAt(nowMs - DAY_MS), idAt(nowMs - unclaimedAfterS * SECOND_MS), idAt(Infinity)],
  );
  const latest = await sql.query<{ source_key: string; sample: string }>(
    `SELECT source_key, samples[1] AS sample FROM receipts.refusals WHERE workspace_id = $1 AND last_at > $2 AND cause <> 'key_expired' ORDER BY last_at`,
    [workspaceId, new Date(nowMs - HOUR_MS)],
  );
  const refusals = latest
    .map(({ source_key, sample }) => [source_key, JSON.parse(sample) as RefusalSample] as const)
    .filter(([, { status }]) => status >= 400);
  return { runs, refusals: new Map(refusals) };
}
