import type { MigrationInterface, QueryRunner } from 'typeorm';
import { idempotencyTable } from '#libs/rest';

export class CreateIdempotencyKeys1799025000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(idempotencyTable('dispatch'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.idempotency_keys');
  }
}
