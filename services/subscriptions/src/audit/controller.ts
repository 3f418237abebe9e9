import { Controller } from '@nestjs/common';
import type { Answer } from '#libs/api';
import { PageQuery } from '#libs/api/documents';
import { Database } from '#libs/postgres';
import { Filters, type Member, Operation, orRefuse, pageOf, pageRange, Who } from '#libs/rest';
import { auditEventOf, type StoredEvent } from '../store/events.js';

const VERSION = /^\d{1,9}$/;

/** The event store is the lasting audit trail: retention never touches it. */
@Controller()
export class AuditController {
  constructor(private readonly database: Database) {}

  @Operation('listAuditEvents')
  async list(@Who() who: Member, @Filters(PageQuery) query: PageQuery): Promise<Answer<'listAuditEvents'>> {
    const { limit, below, beforeMs, sinceMs } = orRefuse(pageRange(query, VERSION));
    const seconds = (ms: number): number => ms / 1000;
    const events = await this.database.query<StoredEvent>(
      `SELECT * FROM subscriptions.events
       WHERE workspace_id = $1 AND occurred_at >= to_timestamp($2) AND occurred_at < to_timestamp($3)
         AND (occurred_at, version) < (to_timestamp($4), $5)
       ORDER BY occurred_at DESC, version DESC LIMIT $6`,
      [
        who.workspace.id,
        ...[sinceMs ?? 0, beforeMs ?? Infinity, below?.occurredAtMs ?? Infinity].map(seconds),
        below?.id ?? 0,
        limit + 1,
      ],
    );
    const versioned = events.map((stored) => ({
      version: stored.version,
      occurred_at: stored.occurred_at.toISOString(),
      stored,
    }));
    const { rows, ...page } = pageOf(versioned, limit, ({ version }) => String(version));
    return { audit_events: rows.map(({ stored }) => auditEventOf(stored)), ...page };
  }
}
