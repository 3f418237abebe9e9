import type { MigrationInterface, QueryRunner } from 'typeorm';

export class AddAttentionFacts1798988400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE receipts.routine_health (
        routine_id text COLLATE "C" PRIMARY KEY,
        health json NOT NULL
      ) WITH (fillfactor = 50);

      ALTER TABLE receipts.refusals ADD reports json[] NOT NULL DEFAULT '{}'`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE receipts.routine_health; ALTER TABLE receipts.refusals DROP reports');
  }
}
