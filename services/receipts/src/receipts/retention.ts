import { Injectable } from '@nestjs/common';
import { LessThan } from 'typeorm';
import { MINUTE_MS } from '#libs/model';
import { Database, inSteps, sweepEvery, Uptime } from '#libs/postgres';
import { RefusalRow } from '../refusals/refusal.entity.js';
import { ID_IN_FACET } from './facets.js';
import { expiryIds } from './retention-classes.js';

const STEP_ROWS = 1000;

const DUE_FACETS = `
  SELECT facet_id::text, expiry.value AS expiry_id FROM receipts.facets f JOIN json_each_text($1) expiry ON expiry.key = f.life
  WHERE expiry.value COLLATE "C" > (
    SELECT receipt_id FROM receipts.receipts WHERE facet_id = f.facet_id ORDER BY ${ID_IN_FACET} LIMIT 1)`;

/** It never waits for a row, so it cannot deadlock with the projection. */
const ERASE = `
  DELETE FROM receipts.receipts WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM receipts.receipts WHERE facet_id = $1 AND ${ID_IN_FACET} < $2
    ORDER BY ${ID_IN_FACET} LIMIT ${STEP_ROWS} FOR UPDATE SKIP LOCKED)) RETURNING 1`;

@Injectable()
export class ReceiptRetention {
  constructor(database: Database, uptime: Uptime) {
    sweepEvery(MINUTE_MS, 'receipts', uptime, async function* () {
      const due = await database.query<{ facet_id: string; expiry_id: string }>(DUE_FACETS, [expiryIds(uptime)]);
      for (const { facet_id, expiry_id } of due) yield* inSteps(database, ERASE, [facet_id, expiry_id]);
      await database.orm.getRepository(RefusalRow).delete({ last_at: LessThan(new Date(uptime.cutoffMs())) });
    });
  }
}
