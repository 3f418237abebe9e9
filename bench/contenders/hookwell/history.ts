import { DAY_MS, stemFloor } from '#libs/model';
import { figure, progress } from '../../harness/report.js';
import { interrupted } from '../../harness/scope.js';
import type { Installation } from './installation.js';

/** As long as markers last, so that the oldest expire during the benchmark. */
export const HISTORY_MS = 7 * DAY_MS;

const KEEP_MODELS = `
  CREATE TEMP TABLE model_receipts AS SELECT * FROM receipts.receipts ORDER BY substr(receipt_id, 14);
  CREATE TEMP TABLE model_markers AS TABLE evidence.markers`;

/** One copy of the models at another time, which is the start of every id, with new delivery ids and marker keys. */
const COPY = `
  WITH markers AS (
    INSERT INTO evidence.markers (key, evidence_id)
    SELECT md5(key || $1::text)::uuid, overlay(evidence_id PLACING $1 FROM 5) FROM model_markers
  )
  INSERT INTO receipts.receipts (facet_id, revision, attempts, receipt_id, delivery_id, event_type, proof, remarks)
  SELECT facet_id, revision, attempts, overlay(receipt_id PLACING $1 FROM 5), '"' || md5(delivery_id || $1)::uuid || '"',
    event_type, proof, remarks
  FROM model_receipts`;

/**
 * Copies the stored receipts and markers back over a week, oldest first, until there are this many receipts. The ledger
 * and the bodies are not copied: they are only ever appended to, and no page reads them.
 */
export async function growHistory({ database }: Installation, receipts: number): Promise<void> {
  await database.query(KEEP_MODELS);
  const models = (await database.query('SELECT FROM model_receipts')).rowCount!;
  const copies = Math.ceil(receipts / models) - 1;
  const startMs = Date.now() - HISTORY_MS;
  for (let copy = 0; copy < copies; copy++) {
    interrupted.throwIfAborted();
    progress(`storing receipts: ${figure(copy * models)} of ${figure(receipts)}`);
    const atMs = startMs + Math.floor((HISTORY_MS * copy) / copies);
    await database.query(COPY, [stemFloor(atMs)]);
  }
  // A week's autovacuum and checkpoints would have done this, and must not fall into a round.
  await database.query('VACUUM ANALYZE receipts.receipts, evidence.markers');
  await database.query('CHECKPOINT');
}
