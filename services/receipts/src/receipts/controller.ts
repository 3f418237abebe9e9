import { Controller, Param } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { ReceiptQuery, SourceQuery } from '#libs/api/documents';
import { RECEIPT_ID } from '#libs/model';
import { Database } from '#libs/postgres';
import { Filters, found, maskedEvidence, type Member, Operation, orRefuse, pageOf, pageRange, Who } from '#libs/rest';
import { listEventTypes, listReceipts, readReceipt, type Scope } from './queries.js';

function scopeOf({ workspace }: Member): Scope {
  return { workspaceId: workspace.id, routineIds: [...workspace.routines.keys()] };
}

@Controller()
export class ReceiptsController {
  constructor(private readonly database: Database) {}

  @Operation('listReceipts')
  async list(@Who() who: Member, @Filters(ReceiptQuery) query: ReceiptQuery): Promise<Answer<'listReceipts'>> {
    const range = orRefuse(pageRange(query, RECEIPT_ID));
    const receipts = await listReceipts(this.database, scopeOf(who), query, range);
    const { rows, ...page } = pageOf(receipts, range.limit, (receipt) => receipt.receipt_id);
    return { receipts: rows, ...page };
  }

  @Operation('listEventTypes')
  async eventTypes(@Who() who: Member, @Filters(SourceQuery) query: SourceQuery): Promise<Answer<'listEventTypes'>> {
    return { event_types: await listEventTypes(this.database, scopeOf(who), query) };
  }

  @Operation('readReceipt')
  async read(@Who() who: Member, @Param('receipt_id') receiptId: string): Promise<Answer<'readReceipt'>> {
    const receipt = found(
      RECEIPT_ID.test(receiptId) ? await readReceipt(this.database, scopeOf(who), receiptId) : undefined,
      'receipt',
    );
    return { ...receipt, evidence: maskedEvidence(who, receipt.evidence) };
  }

  @Operation('listRouteDecisions')
  async decisions(
    @Who() who: Member,
    @Filters(ReceiptQuery) query: ReceiptQuery,
  ): Promise<Answer<'listRouteDecisions'>> {
    const { receipts, ...page } = await this.list(who, query);
    return {
      route_decisions: receipts.map(({ revision: _revision, attempts: _attempts, ...decision }) => decision),
      ...page,
    };
  }
}
