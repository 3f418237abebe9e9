import { Controller } from '@nestjs/common';
import { LessThan, MoreThanOrEqual } from 'typeorm';
import type { Answer } from '#libs/api';
import { PageQuery } from '#libs/api/documents';
import { Database } from '#libs/postgres';
import { Filters, type Member, Operation, orRefuse, pageOf, pageRange, Who } from '#libs/rest';
import { EventRow } from '../store/event.entity.js';
import { auditEventOf } from '../store/events.js';

const VERSION = /^\d{1,9}$/;

/** The event store is the lasting audit trail: retention never touches it. */
@Controller()
export class AuditController {
  constructor(private readonly database: Database) {}

  @Operation('listAuditEvents')
  async list(@Who() who: Member, @Filters(PageQuery) query: PageQuery): Promise<Answer<'listAuditEvents'>> {
    const { limit, below, beforeMs, sinceMs } = orRefuse(pageRange(query, VERSION));
    const events = this.database.orm
      .getRepository(EventRow)
      .createQueryBuilder()
      .where({ workspace_id: who.workspace.id });
    if (sinceMs !== undefined) events.andWhere({ occurred_at: MoreThanOrEqual(new Date(sinceMs)) });
    if (beforeMs !== undefined) events.andWhere({ occurred_at: LessThan(new Date(beforeMs)) });
    if (below)
      events.andWhere('(occurred_at, version) < (:at, :id)', { at: new Date(below.occurredAtMs), id: below.id });
    const found = await events
      .orderBy({ occurred_at: 'DESC', version: 'DESC' })
      .limit(limit + 1)
      .getMany();
    const versioned = found.map((stored) => ({
      version: stored.version,
      occurred_at: stored.occurred_at.toISOString(),
      stored,
    }));
    const { rows, ...page } = pageOf(versioned, limit, ({ version }) => String(version));
    return { audit_events: rows.map(({ stored }) => auditEventOf(stored)), ...page };
  }
}
