import type { RefusalSample } from '#libs/api';
import type { WorkspaceRefusalCount } from '#libs/messages';
import { BURST_COUNT, sourceKey } from '#libs/model';
import type { Sql } from '#libs/postgres';

/** How many samples a source and cause lists. */
export const SAMPLES_LISTED = 10;

/** How many samples of a source and cause can be found by id. The nth request takes the slot n modulo this. */
const IDS_KEPT = 1000;

const ADD = `
  WITH counted AS (
    INSERT INTO receipts.refusals AS stored SELECT * FROM json_populate_recordset(NULL::receipts.refusals, $1) ORDER BY 1, 2, 3
    ON CONFLICT (workspace_id, source_key, cause) DO UPDATE SET count = stored.count + excluded.count,
      last_at = greatest(stored.last_at, excluded.last_at), samples = (excluded.samples || stored.samples)[:${SAMPLES_LISTED}],
      reports = (excluded.reports || stored.reports)[:${BURST_COUNT}]
    RETURNING workspace_id, source_key, cause, count
  )
  INSERT INTO receipts.refused_ids
  SELECT workspace_id, source_key, cause, (count - age) % ${IDS_KEPT}, claimed_id, sample
  FROM counted JOIN json_to_recordset($2) given (workspace_id text, source_key text, cause text, age int, claimed_id text, sample text)
    USING (workspace_id, source_key, cause)
  ON CONFLICT (workspace_id, source_key, cause, slot) DO UPDATE SET claimed_id = excluded.claimed_id, sample = excluded.sample`;

export async function addRefusals(sql: Sql, counts: readonly WorkspaceRefusalCount[]): Promise<void> {
  const [rows, ids]: [object[], object[]] = [[], []];
  for (const { workspace_id, cause, count, last_at, samples, ...source } of counts) {
    const key = { workspace_id, source_key: sourceKey(source), cause };
    const texts = samples.map((sample) => JSON.stringify(sample));
    const reports = [{ count, atMs: Date.parse(last_at) }];
    rows.push({ ...key, source, count, last_at, samples: texts.slice(0, SAMPLES_LISTED), reports });
    samples.forEach(({ claimed_id }, age) => {
      if (claimed_id !== null) ids.push({ ...key, age, claimed_id: JSON.stringify(claimed_id), sample: texts[age] });
    });
  }
  await sql.query(ADD, [JSON.stringify(rows), JSON.stringify(ids)]);
}

/** What a search by id finds among the requests of one source and cause. */
export interface Searched {
  source_key: string;
  cause: string;
  /** How many requests have their id kept. */
  searched: number;
  /** Newest first. */
  matches: RefusalSample[];
}

/** Finds the requests whose claimed id contains the text. */
export async function searchRefusals(
  sql: Sql,
  workspaceId: string,
  sourceKeys: string[],
  text: string,
): Promise<Searched[]> {
  const rows = await sql.query<Omit<Searched, 'matches'> & { samples: string[] | null }>(
    `SELECT source_key, cause, count(*) AS searched, array_agg(sample) FILTER (WHERE strpos(claimed_id, $3) > 0) AS samples
     FROM receipts.refused_ids WHERE workspace_id = $1 AND source_key = ANY ($2) GROUP BY 1, 2`,
    [workspaceId, sourceKeys, JSON.stringify(text).slice(1, -1)],
  );
  return rows.map(({ samples, ...row }) => ({
    ...row,
    matches: (samples ?? [])
      .map((sample) => JSON.parse(sample) as RefusalSample)
      .sort((a, b) => b.occurred_at.localeCompare(a.occurred_at)),
  }));
}
