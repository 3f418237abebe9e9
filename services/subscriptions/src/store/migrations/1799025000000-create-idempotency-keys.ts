import type { MigrationInterface, QueryRunner } from 'typeorm';
import { idempotencyTable } from '#libs/rest';

export class CreateIdempotencyKeys1799025000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(idempotencyTable('subscriptions'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE subscriptions.idempotency_keys');
  }
}
