import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { Audited } from '#libs/api/documents';
import { JetStreamClient } from '#libs/jetstream';
import { AUDIT_RECORD, type AuditReport } from '#libs/messages';
import { type AuditDetails, type AuditEvent, MINUTE_MS, newId } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, Outbox, type Sql } from '#libs/postgres';
import { type Member, Refused } from '#libs/rest';

type AuditFact = AuditReport['facts'][number];

const OUTBOX = { schema: 'dispatch', table: 'audit_outbox', pageBytes: 128 * 1024, gatherMs: 0 };

/** A request stops itself after 20 s, so one that is still here after a minute has lost its replica. */
const GIVE_UP_ON_BEGUN = `
  WITH lost AS (DELETE FROM dispatch.begun_requests WHERE begun_at < now() - interval '1 minute' RETURNING fact)
  INSERT INTO dispatch.audit_outbox (fact) TABLE lost`;

/** Named one by one, so that a search's text can never be among them. */
const SELECTORS = [
  'run_ids',
  'routine_id',
  'connection_id',
  'subscription_id',
  'evidence_id',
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

function factOf({ actor, workspace }: Member, details: Audited): AuditFact {
  const name = (
    workspace.routines.get(details.routine_id ?? '') ?? workspace.connections.get(details.connection_id ?? '')
  )?.name;
  const event = { audit_event_id: newId('aud'), name, ...details, actor, occurred_at: new Date().toISOString() };
  return { kind: 'config', workspace_id: workspace.id, event };
}

async function addToOutbox(sql: Sql, fact: AuditFact): Promise<void> {
  await sql.query('INSERT INTO dispatch.audit_outbox (fact) VALUES ($1)', [JSON.stringify(fact)]);
}

/** Evidence writes these straight into the ledger, in the transaction that releases or discards the deliveries. */
export function isOnlyInLedger({ action }: AuditEvent): boolean {
  return action.startsWith('held.');
}

/** Records what people do to runs and bodies. The control plane keeps the trail; while it is down, events wait in an outbox. */
@Injectable()
export class AuditTrail {
  private readonly recentReads = new LRUCache<string, Promise<void>>({ max: 10_000, ttl: MINUTE_MS });
  private readonly outbox: Outbox;

  constructor(
    private readonly database: Database,
    private readonly subscriptions: JetStreamClient,
    { lifetime }: ServiceContext,
  ) {
    this.outbox = new Outbox(database, OUTBOX, (texts) =>
      this.send(texts.map((text) => JSON.parse(text) as AuditFact)),
    );
    lifetime.loop('recording audit events', async (signal) => {
      await database.query(GIVE_UP_ON_BEGUN);
      await this.outbox.step(signal);
    });
  }

  /** Resolves once the event is stored. Keep it under 100 KiB, which is some 3,000 ids. */
  record(who: Member, details: Audited): Promise<void> {
    return this.store(factOf(who, details));
  }

  /**
   * Records work that commits in steps, with its count. The event is stored before the first step, so work that fails or
   * loses its replica is recorded too, without a count. Work that is refused has done nothing.
   */
  async recordCounted<Result extends { count: number }>(
    who: Member,
    details: Audited,
    work: () => Promise<Result>,
  ): Promise<Result> {
    const fact = factOf(who, details);
    const eventId = fact.event.audit_event_id;
    await this.database.query('INSERT INTO dispatch.begun_requests VALUES ($1, $2)', [eventId, JSON.stringify(fact)]);
    const end = async (outcome?: AuditFact): Promise<void> => {
      if (outcome) await this.store(outcome);
      await this.database.query('DELETE FROM dispatch.begun_requests WHERE event_id = $1', [eventId]);
    };
    let result: Result;
    try {
      result = await work();
    } catch (error) {
      await end(error instanceof Refused ? undefined : fact);
      throw error;
    }
    await end({ ...fact, event: { ...fact.event, count: result.count } });
    return result;
  }

  /** In the transaction of the ledger's follower. Call `wake` after its commit. */
  copyFromLedger(sql: Sql, workspace_id: string, event: AuditEvent): Promise<void> {
    return addToOutbox(sql, { kind: 'config', workspace_id, event, in_ledger: true });
  }

  wake(): void {
    this.outbox.wakeup.call();
  }

  /** As `record`, but the same read by the same caller is recorded once a minute: a page reads a body several times. */
  recordRead(who: Member, details: Audited): Promise<void> {
    const key = JSON.stringify([who.actor.token_id, who.workspace.id, details]);
    let recorded = this.recentReads.get(key);
    if (!recorded) {
      recorded = this.record(who, details);
      this.recentReads.set(key, recorded);
      recorded.catch(() => this.recentReads.delete(key));
    }
    return recorded;
  }

  private async store(fact: AuditFact): Promise<void> {
    await this.send([fact]).catch(() => addToOutbox(this.database, fact));
  }

  private async send(facts: AuditFact[]): Promise<void> {
    await this.subscriptions.ask(AUDIT_RECORD, { facts } satisfies AuditReport);
  }
}
