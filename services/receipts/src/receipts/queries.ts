import type { Answer } from '#libs/api';
import type { ReceiptQuery, SourceQuery } from '#libs/api/documents';
import type { Evidence, Receipt } from '#libs/model';
import type { Sql } from '#libs/postgres';
import type { PageRange } from '#libs/rest';
import { ID_IN_FACET, typeBucket } from './facets.js';
import { receiptIdAt } from './ids.js';
import { type FacetedRow, recordsIn } from './rows.js';

/** Limits a query to one workspace's receipts, without those of its deleted routines. */
export interface Scope {
  workspaceId: string;
  routineIds: string[];
}

const IN_SCOPE = 'workspace_id = $1 AND (routine_id IS NULL OR routine_id = ANY ($2))';

/** Joins each receipt to its facet. The LIMIT forces one look-up a row, whatever the planner estimates. */
const WITH_FACET = 'r, LATERAL (SELECT * FROM receipts.facets WHERE facet_id = r.facet_id LIMIT 1) f';

const FACETS = `
  SELECT facet_id FROM receipts.facets WHERE ${IN_SCOPE}
    AND ($3::text IS NULL OR routine_id = $3) AND ($4::text IS NULL OR connection_id = $4)
    AND ($5::text IS NULL OR subscription_id = $5) AND ($6::text IS NULL OR result = $6)
    AND ($7::text IS NULL OR run_status = $7) AND ($8::int IS NULL OR type_bucket = $8)`;

/**
 * Merges the newest rows of the matching facets. Only the facets with the newest first rows can be on the page, and
 * if there are enough of them to fill it, no row older than the last of those can.
 */
function mergeFacets(condition: string): string {
  const newest = (from: string, limit: string): string => `
    SELECT receipt_id FROM receipts.receipts WHERE facet_id = f.facet_id AND ${condition}
      AND ${ID_IN_FACET} >= ${from} AND ${ID_IN_FACET} < $10 ORDER BY ${ID_IN_FACET} DESC LIMIT ${limit}`;
  return `
    WITH leading_facets AS (
      SELECT facet_id, receipt_id FROM (${FACETS}) f, LATERAL (${newest('$9', '1')}) r ORDER BY receipt_id DESC LIMIT $11
    ), oldest AS (
      SELECT CASE WHEN count(*) = $11 THEN min(receipt_id) ELSE $9 END FROM leading_facets
    ), page AS (
      SELECT r.receipt_id FROM leading_facets f, LATERAL (${newest('(TABLE oldest)', '$11')}) r ORDER BY 1 DESC LIMIT $11
    )
    SELECT * FROM receipts.receipts ${WITH_FACET} WHERE receipt_id = ANY (ARRAY(TABLE page)) ORDER BY receipt_id DESC`;
}

const BY_FACETS = mergeFacets('$12::text IS NULL');
const BY_EVENT_TYPE = mergeFacets('event_type = $12');
const BY_DELIVERY = `
  WITH found AS MATERIALIZED (SELECT * FROM receipts.receipts WHERE delivery_id = $13)
  SELECT * FROM found ${WITH_FACET} WHERE r.facet_id IN (${FACETS}) AND receipt_id >= $9 AND receipt_id < $10
    AND ($12::text IS NULL OR event_type = $12) ORDER BY receipt_id DESC LIMIT $11`;

/** Gives up to `limit + 1` receipts, newest first. A receipt's id starts with its time, so both bounds are ids. */
export async function listReceipts(
  sql: Sql,
  scope: Scope,
  filters: ReceiptQuery,
  range: PageRange,
): Promise<Answer<'listReceipts'>['receipts']> {
  const { routine_id, connection_id, subscription_id, result, run_status, event_type, delivery_id } = filters;
  const [starts, ends] = [[receiptIdAt(range.sinceMs ?? 0)], [receiptIdAt(range.beforeMs ?? Infinity)]];
  if (range.below) ends.push(range.below.id);
  if (filters.evidence_id) {
    // An event's receipts share all of their id but an ordinal, and `w` sorts after every ordinal.
    const prefix = filters.evidence_id.replace('evd_', 'rcp_');
    starts.push(prefix);
    ends.push(`${prefix}w`);
  }
  const typed = event_type !== undefined;
  const facet = [routine_id, connection_id, subscription_id, result, run_status, typed ? typeBucket(event_type) : null];
  const page = [starts.sort().at(-1), ends.sort()[0], range.limit + 1];
  const values = [scope.workspaceId, scope.routineIds, ...facet, ...page, typed ? JSON.stringify(event_type) : null];
  const rows = await (delivery_id === undefined
    ? sql.query<FacetedRow>(typed ? BY_EVENT_TYPE : BY_FACETS, values)
    : sql.query<FacetedRow>(BY_DELIVERY, [...values, JSON.stringify(delivery_id)]));
  return rows
    .map(recordsIn)
    .map(({ receipt, evidence }) => (evidence.trust === 'test' ? { ...receipt, test: true } : receipt));
}

/** Reads one receipt for each bucket of types, so its cost does not grow with the table. */
export async function listEventTypes(
  sql: Sql,
  scope: Scope,
  { connection_id, routine_id }: SourceQuery,
): Promise<string[]> {
  const rows = await sql.query<{ event_type: string }>(
    `SELECT DISTINCT event_type FROM (
       SELECT array_agg(facet_id) AS facet_ids FROM receipts.facets WHERE ${IN_SCOPE}
         AND ($3::text IS NULL OR routine_id = $3) AND ($4::text IS NULL OR connection_id = $4) GROUP BY type_bucket
     ) buckets, LATERAL (
       SELECT event_type FROM unnest(facet_ids) f (facet_id), LATERAL (
         SELECT event_type FROM receipts.receipts WHERE facet_id = f.facet_id ORDER BY ${ID_IN_FACET} DESC LIMIT 1
       ) r LIMIT 1
     ) newest WHERE event_type IS NOT NULL ORDER BY 1`,
    [scope.workspaceId, scope.routineIds, routine_id, connection_id],
  );
  return rows.map(({ event_type }) => JSON.parse(event_type) as string);
}

export async function readReceipt(
  sql: Sql,
  scope: Scope,
  receiptId: string,
): Promise<(Receipt & { evidence: Evidence }) | undefined> {
  const [row] = await sql.query<FacetedRow>(
    `SELECT * FROM receipts.receipts ${WITH_FACET} WHERE receipt_id = $3 AND ${IN_SCOPE}`,
    [scope.workspaceId, scope.routineIds, receiptId],
  );
  const records = row && recordsIn(row);
  return records && { ...records.receipt, evidence: records.evidence };
}
