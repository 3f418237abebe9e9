import type { Provider } from '@nestjs/common';
import { type ConfigFact, Intake, record } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database, Outbox } from '#libs/postgres';
import type { Subject } from '../audit/changes.js';
import { auditEventOf, type StoredEvent } from './events.js';

/** A page fits one frame, which keeps the audit events in order. */
const OPTIONS = { schema: 'subscriptions', pageBytes: 128 * 1024, gatherMs: 0 };

/** What the outbox holds for an event. */
export function factOf(stored: StoredEvent & { subject?: Subject }): string {
  const fact: ConfigFact = {
    kind: 'config',
    workspace_id: stored.workspace_id,
    event: auditEventOf(stored, stored.subject),
  };
  return JSON.stringify(fact);
}

/** Every replica carries the outbox to the ledger. */
export const outboxProvider: Provider = {
  provide: Outbox,
  inject: [Database, Intake, ServiceContext],
  useFactory(database: Database, intake: Intake, { lifetime }: ServiceContext): Outbox {
    const outbox = new Outbox(database, OPTIONS, (facts) => record(intake, facts));
    lifetime.loop('recording audit events', (signal) => outbox.step(signal));
    return outbox;
  },
};
