import { Controller } from '@nestjs/common';
import type { ReceiptChanges } from '#libs/api';
import { ChangesQuery } from '#libs/api/documents';
import { JetStreamClient } from '#libs/jetstream';
import { askEvidence, receiptsOf } from '#libs/ledger';
import { Database } from '#libs/postgres';
import { Filters, type Member, Operation, Who } from '#libs/rest';

/** The projected ledger position. During a rebuild it stays at the old head, so that followers see no entry twice. */
const PROJECTED = `SELECT coalesce(greatest(
  (SELECT position FROM receipts.positions WHERE workspace_id = $1),
  (SELECT head FROM receipts.rebuild WHERE workspace_id = $1)), 0)::bigint AS projected`;

/**
 * Lists are in the order of arrival, where a receipt that was committed late appears behind newer ones. The ledger is
 * in the order of commit, so whoever follows it by position misses none.
 */
@Controller()
export class ChangesController {
  constructor(
    private readonly database: Database,
    private readonly client: JetStreamClient,
  ) {}

  /** Stops at the projected position, so that each receipt in the answer can also be read. */
  @Operation('followReceipts')
  async follow(@Who() { workspace }: Member, @Filters(ChangesQuery) { after }: ChangesQuery): Promise<ReceiptChanges> {
    const [row] = await this.database.query<{ projected: number }>(PROJECTED, [workspace.id]);
    const { projected } = row!;
    if (after === undefined || after >= projected) {
      return { receipts: [], position: after ?? projected, more: false, skipped: 0 };
    }
    const page = await askEvidence(this.client).read([[workspace.id, after]]);
    const entries = page.filter(({ position }) => position <= projected);
    const position = entries.at(-1)?.position ?? projected;
    const receipts = entries
      .flatMap(({ event }) => receiptsOf(event))
      .filter(({ routine_id }) => routine_id === null || workspace.routines.has(routine_id));
    return { receipts, position, more: position < projected, skipped: position - after - entries.length };
  }
}
