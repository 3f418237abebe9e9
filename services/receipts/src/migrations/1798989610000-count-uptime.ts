import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createUptimeTable } from '#libs/postgres';

export class CountUptime1798989610000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createUptimeTable(runner, 'receipts', 'SELECT substr(max(receipt_id), 5) AS stem FROM receipts.receipts');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE receipts.uptime');
  }
}
