import { Injectable } from '@nestjs/common';
import { deletedRoutineOf, type LedgerEntry, Projection, receiptsOf } from '#libs/ledger';
import type { Evidence, Receipt } from '#libs/model';
import { lines, type Sql, Uptime } from '#libs/postgres';
import { countEntries } from '../overview/counts.js';
import { updateHealth } from '../overview/routine-health.js';
import { Facets } from './facets.js';
import { expiryIds, type RetentionClass, retentionClassOf } from './retention-classes.js';
import { rowOf } from './rows.js';
import { Sweeper } from './sweeper.js';

interface Revision {
  workspaceId: string;
  receipt: Receipt;
  evidence: Evidence;
  life: RetentionClass;
}

/** One statement cannot change a row twice, so each receipt enters it once, at its greatest revision. */
function latestRevisions(entries: readonly LedgerEntry[]): Revision[] {
  const latest = new Map<string, Revision>();
  for (const { workspaceId, event } of entries) {
    if (event.type === 'hookwell.config') continue;
    const { evidence } = event.data;
    for (const receipt of receiptsOf(event)) {
      if (receipt.revision <= (latest.get(receipt.receipt_id)?.receipt.revision ?? 0)) continue;
      latest.set(receipt.receipt_id, { workspaceId, receipt, evidence, life: retentionClassOf(receipt, evidence) });
    }
  }
  return [...latest.values()];
}

/**
 * Ids grow with time, so most receipts sort after every stored one and cannot conflict. A plain insert spares each of
 * them a look-up and a second record in the log. The follower is the only writer, so none can come in between.
 */
const UPSERT = `
  WITH facets AS (
    SELECT f.*, EXISTS (SELECT FROM receipts.deleted_routines d WHERE d.routine_id = f.routine_id) AS deleted
    FROM json_populate_recordset(NULL::receipts.facets, $1) f
  ), new_facets AS (
    INSERT INTO receipts.facets
    SELECT facet_id, workspace_id, connection_id, subscription_id, routine_id, result, run_status, type_bucket, life
    FROM facets WHERE NOT deleted ON CONFLICT DO NOTHING
  ), given AS (
    SELECT * FROM (
      SELECT unnest(string_to_array($2, E'\\n')::bigint[]) AS facet_id, unnest(string_to_array($3, E'\\n')::int[]),
        unnest(string_to_array($4, E'\\n')::int[]), unnest(string_to_array($5, E'\\n')) COLLATE "C" AS receipt_id,
        unnest(string_to_array($6, E'\\n', '')), unnest(string_to_array($7, E'\\n', '')),
        unnest(string_to_array($8, E'\\n')), unnest(string_to_array($9, E'\\n', ''))
    ) r WHERE facet_id <> ALL (ARRAY(SELECT facet_id FROM facets WHERE deleted))
  ), newest AS (
    SELECT coalesce(max(receipt_id), '') FROM receipts.receipts
  ), appended AS (
    INSERT INTO receipts.receipts SELECT * FROM given WHERE receipt_id > (TABLE newest)
  )
  INSERT INTO receipts.receipts AS stored SELECT * FROM given WHERE receipt_id <= (TABLE newest)
  ON CONFLICT (receipt_id) DO UPDATE SET facet_id = excluded.facet_id, revision = excluded.revision,
    attempts = excluded.attempts, remarks = excluded.remarks
  WHERE excluded.revision > stored.revision`;

async function upsertReceipts(sql: Sql, revisions: readonly Revision[]): Promise<void> {
  const facets = new Facets();
  const facetIds = revisions.map(({ workspaceId, receipt, life }) => facets.idOf(workspaceId, receipt, life));
  const rows = revisions.map(({ receipt, evidence }) => rowOf(receipt, evidence));
  await sql.query(UPSERT, [
    JSON.stringify(facets.all()),
    lines(facetIds),
    lines(rows.map((row) => row.revision)),
    lines(rows.map((row) => row.attempts)),
    lines(rows.map((row) => row.receipt_id)),
    lines(rows.map((row) => row.delivery_id)),
    lines(rows.map((row) => row.event_type)),
    lines(rows.map((row) => row.proof)),
    lines(rows.map((row) => row.remarks)),
  ]);
}

/**
 * Deletes receipts that have expired. An earlier revision may still be stored, since an unfinished run's receipt is
 * kept longer than a finished one's.
 */
async function removeReceipts(sql: Sql, revisions: readonly Revision[]): Promise<void> {
  await sql.query("DELETE FROM receipts.receipts WHERE receipt_id = ANY (string_to_array($1, E'\\n'))", [
    lines(revisions.map(({ receipt }) => receipt.receipt_id)),
  ]);
}

@Injectable()
export class ReceiptsProjection extends Projection {
  /** A run that ends within this time has its receipt written once. A longer batch would hold up senders' answers. */
  override readonly burstMs = 400;

  constructor(
    private readonly sweeper: Sweeper,
    private readonly uptime: Uptime,
  ) {
    super();
  }

  /** A reader must never see a revision go back. */
  commitFor(entries: readonly LedgerEntry[]): 'synced' | 'unsynced' {
    return entries.some(({ event }) => event.type === 'hookwell.receipt') ? 'synced' : 'unsynced';
  }

  async apply(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
    const deleted = entries.flatMap(({ event }) => deletedRoutineOf(event) ?? []);
    if (deleted.length > 0) await this.sweeper.mark(sql, deleted);
    const expiry = expiryIds(this.uptime);
    const isExpired = ({ receipt, life }: Revision): boolean => receipt.receipt_id < expiry[life];
    const revisions = latestRevisions(entries);
    const live = revisions.filter((revision) => !isExpired(revision));
    if (live.length > 0) await upsertReceipts(sql, live);
    if (live.length < revisions.length) await removeReceipts(sql, revisions.filter(isExpired));
    await countEntries(sql, entries);
    await updateHealth(sql, entries);
  }
}
