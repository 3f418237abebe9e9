import type { MigrationInterface, QueryRunner } from 'typeorm';
import { outboxTable } from '#libs/postgres';
import type { StoredEvent } from '../events.js';
import { factOf } from '../outbox.js';

/** The outbox named events by their versions. Now it holds their facts, as dispatch's does. */
export class OutboxHoldsFacts1798990647000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('LOCK subscriptions.outbox');
    const unsent = (await runner.query(
      'SELECT events.* FROM subscriptions.outbox JOIN subscriptions.events USING (version) ORDER BY version',
    )) as StoredEvent[];
    await runner.query(`DROP TABLE subscriptions.outbox; ${outboxTable('subscriptions')}`);
    await runner.query('INSERT INTO subscriptions.outbox (fact) SELECT unnest($1::text[])', [unsent.map(factOf)]);
  }

  down(): Promise<void> {
    return Promise.reject(new Error('To go back to an earlier version, restore a backup.'));
  }
}
