import { Controller } from '@nestjs/common';
import { Any, type EntityTarget, type FindOptionsWhere, LessThan, MoreThanOrEqual } from 'typeorm';
import type { Answer } from '#libs/api';
import { actionsNamed, AuditQuery } from '#libs/api/documents';
import { OnRequest } from '#libs/jetstream';
import { AUDIT_RECORD, type AuditReport } from '#libs/messages';
import { Database, Outbox } from '#libs/postgres';
import { Filters, type Member, Operation, orRefuse, pageOf, pageRange, type PageRange, Who } from '#libs/rest';
import { EventStore } from '../store/event-store.js';
import { EventRow } from '../store/event.entity.js';
import { ActivityRow } from './activity.entity.js';
import { insertActivity } from './activity.js';

const VERSION = /^\d{1,15}$/;

/** The audit trail is the event store, with the activity that changed no configuration. Retention touches neither. */
@Controller()
export class AuditController {
  constructor(
    private readonly database: Database,
    private readonly store: EventStore,
    private readonly outbox: Outbox,
  ) {}

  @Operation('listAuditEvents')
  async list(@Who() { workspace }: Member, @Filters(AuditQuery) query: AuditQuery): Promise<Answer<'listAuditEvents'>> {
    const range = orRefuse(pageRange(query, VERSION));
    const actions = query.action === undefined ? undefined : orRefuse(actionsNamed(query.action));
    const { store } = this;
    const inWorkspace = { workspace_id: workspace.id };
    // A stored event has no action until it is folded.
    if (actions) await store.catchUp();
    const own = await this.newest(
      EventRow,
      actions ? { version: Any(store.versionsOf(workspace.id, actions)) } : inWorkspace,
      range,
    );
    const activity = await this.newest(
      ActivityRow,
      { ...inWorkspace, ...(actions && { action: Any(actions) }) },
      range,
    );
    // After the reads, so that the store has folded every event that they found.
    await store.catchUp();
    // The KEK and the operator's token reach every workspace, so each one's trail has their changes.
    const wanted = actions && new Set(store.versionsOf('', actions));
    const shared = await this.newest(
      EventRow,
      {
        version: Any(store.installationChanges.filter((version) => wanted?.has(version) ?? true)),
        occurred_at: MoreThanOrEqual(new Date(workspace.entity!.created_at)),
      },
      range,
    );
    const merged = [
      ...[...own, ...shared].map((row) => ({
        version: row.version,
        occurred_at: row.occurred_at,
        event: store.auditEventOf(row),
      })),
      ...activity.map(({ version, occurred_at, event }) => ({ version, occurred_at, event })),
    ]
      .sort((a, b) => b.occurred_at.getTime() - a.occurred_at.getTime() || b.version - a.version)
      .map(({ version, event }) => ({ version, event, occurred_at: event.occurred_at }));
    const { rows, ...page } = pageOf(merged, range.limit, ({ version }) => String(version));
    return { audit_events: rows.map(({ event }) => event), ...page };
  }

  @OnRequest(AUDIT_RECORD)
  async record({ facts }: AuditReport): Promise<object> {
    await insertActivity(this.database, facts);
    this.outbox.wakeup.call();
    return {};
  }

  private newest<Row extends EventRow | ActivityRow>(
    table: EntityTarget<Row>,
    where: FindOptionsWhere<EventRow & ActivityRow>,
    { limit, below, beforeMs, sinceMs }: PageRange,
  ): Promise<Row[]> {
    const rows = this.database.orm.getRepository(table).createQueryBuilder().where(where);
    if (sinceMs !== undefined) rows.andWhere({ occurred_at: MoreThanOrEqual(new Date(sinceMs)) });
    if (beforeMs !== undefined) rows.andWhere({ occurred_at: LessThan(new Date(beforeMs)) });
    if (below)
      rows.andWhere('(occurred_at, version) < (:at, CAST(:id AS bigint))', {
        at: new Date(below.occurredAtMs),
        id: below.id,
      });
    return rows
      .orderBy({ occurred_at: 'DESC', version: 'DESC' })
      .limit(limit + 1)
      .getMany();
  }
}
