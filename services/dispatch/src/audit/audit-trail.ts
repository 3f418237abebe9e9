import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { JetStreamClient } from '#libs/jetstream';
import { AUDIT_RECORD, type AuditReport, type ConfigFact } from '#libs/messages';
import { type AuditDetails, MINUTE_MS, newId } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, Outbox } from '#libs/postgres';
import type { Member } from '#libs/rest';

const OUTBOX = { schema: 'dispatch', table: 'audit_outbox', pageBytes: 128 * 1024, gatherMs: 0 };

/** Named one by one, so that a search's text can never be among them. */
const SELECTORS = [
  'run_ids',
  'routine_id',
  'connection_id',
  'subscription_id',
  'delivery_id',
  'event_type',
  'result',
  'run_status',
  'since',
  'before',
] as const;

/** The ids and filters of a bulk request or a search. */
export function selectionOf(request: object): AuditDetails['selection'] {
  const given = request as Record<string, string | string[] | undefined>;
  return Object.fromEntries(SELECTORS.flatMap((name) => (given[name] ? [[name, given[name]]] : [])));
}

/** Records what people do to runs and bodies. The control plane keeps the trail; while it is down, events wait in an outbox. */
@Injectable()
export class AuditTrail {
  private readonly recentReads = new LRUCache<string, Promise<void>>({ max: 10_000, ttl: MINUTE_MS });

  constructor(
    private readonly database: Database,
    private readonly subscriptions: JetStreamClient,
    { lifetime }: ServiceContext,
  ) {
    const outbox = new Outbox(database, OUTBOX, (texts) =>
      this.send(texts.map((text) => JSON.parse(text) as ConfigFact)),
    );
    lifetime.loop('recording audit events', (signal) => outbox.step(signal));
  }

  /** Resolves once the event is stored. Keep it under 100 KiB, which is some 3,000 ids. */
  async record({ actor, workspace }: Member, details: AuditDetails): Promise<void> {
    const name = (
      workspace.routines.get(details.routine_id ?? '') ?? workspace.connections.get(details.connection_id ?? '')
    )?.name;
    const event = { audit_event_id: newId('aud'), name, ...details, actor, occurred_at: new Date().toISOString() };
    const fact: ConfigFact = { kind: 'config', workspace_id: workspace.id, event };
    await this.send([fact]).catch(() =>
      this.database.query('INSERT INTO dispatch.audit_outbox (fact) VALUES ($1)', [JSON.stringify(fact)]),
    );
  }

  /** As `record`, but the same read by the same caller is recorded once a minute: a page reads a body several times. */
  recordRead(who: Member, details: AuditDetails): Promise<void> {
    const key = JSON.stringify([who.actor.token_id, who.workspace.id, details]);
    let recorded = this.recentReads.get(key);
    if (!recorded) {
      recorded = this.record(who, details);
      this.recentReads.set(key, recorded);
      recorded.catch(() => this.recentReads.delete(key));
    }
    return recorded;
  }

  private async send(facts: ConfigFact[]): Promise<void> {
    await this.subscriptions.ask(AUDIT_RECORD, { facts } satisfies AuditReport);
  }
}
