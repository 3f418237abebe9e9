import { Injectable } from '@nestjs/common';
import { Intake, record } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { Wakeup } from '#libs/runtime';
import { auditEventOf, type StoredEvent } from './events.js';

/** Few enough to travel as one batch, which keeps them in order. */
const PAGE_SIZE = 100;
const LOOK_EVERY_MS = 5000;

/** Carries each stored event to the ledger as an audit event. Replicas may send the same one: its id admits it once. */
@Injectable()
export class Outbox {
  readonly wakeup = new Wakeup();

  constructor(database: Database, intake: Intake, context: ServiceContext) {
    context.lifetime.loop('recording audit events', async (signal) => {
      const events = await database.query<StoredEvent>(
        `SELECT events.* FROM subscriptions.outbox JOIN subscriptions.events USING (version) ORDER BY version LIMIT ${PAGE_SIZE}`,
      );
      if (events.length === 0) return this.wakeup.wait(LOOK_EVERY_MS, signal);
      await record(
        intake,
        events.map((stored) => ({ kind: 'config', workspace_id: stored.workspace_id, event: auditEventOf(stored) })),
      );
      await database.query('DELETE FROM subscriptions.outbox WHERE version = ANY ($1)', [
        events.map(({ version }) => version),
      ]);
    });
  }
}
