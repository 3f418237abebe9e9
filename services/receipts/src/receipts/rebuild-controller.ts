import { Controller } from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import type { RebuildProgress } from '#libs/api';
import { JetStreamClient } from '#libs/jetstream';
import { allHeads, askEvidence, Follower } from '#libs/ledger';
import { Database, type Sql } from '#libs/postgres';
import { Operation } from '#libs/rest';

export async function readRebuildProgress(sql: Sql): Promise<RebuildProgress> {
  const [progress] = await sql.query<RebuildProgress>(
    `SELECT coalesce(sum(least(greatest(position, cut), head) - cut), 0)::bigint AS done,
       coalesce(sum(head - cut), 0)::bigint AS total
     FROM receipts.positions RIGHT JOIN receipts.rebuild USING (workspace_id)`,
  );
  return progress!;
}

/**
 * A rebuild empties the projection, and the follower reads the ledger again. The heads are stored to report progress.
 */
@Controller()
export class RebuildController {
  constructor(
    private readonly database: Database,
    private readonly client: JetStreamClient,
    private readonly modules: ModuleRef,
  ) {}

  @Operation('rebuildReceipts')
  async start(): Promise<RebuildProgress> {
    const heads = await allHeads(askEvidence(this.client));
    await this.database.transaction(async (sql) => {
      // Positions first, in the follower's lock order. `deleted_routines` stays, as the ledger may no longer have them.
      await sql.query(
        'TRUNCATE receipts.positions, receipts.facets, receipts.receipts, receipts.counts, receipts.routine_health, receipts.rebuild',
      );
      await sql.query(
        'INSERT INTO receipts.rebuild SELECT h->>0, (h->>1)::bigint, (h->>2)::bigint FROM json_array_elements($1) h',
        [JSON.stringify(heads)],
      );
    });
    this.modules.get(Follower).startOver();
    return this.progress();
  }

  @Operation('readRebuild')
  progress(): Promise<RebuildProgress> {
    return readRebuildProgress(this.database);
  }
}
