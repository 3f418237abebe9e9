import type { MigrationInterface, QueryRunner } from 'typeorm';
import { outboxTable } from '#libs/postgres';

export class CreateAuditOutbox1798991897000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(outboxTable('dispatch', 'audit_outbox'));
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.audit_outbox');
  }
}
