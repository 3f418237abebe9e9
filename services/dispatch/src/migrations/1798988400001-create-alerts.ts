import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateAlerts1798988400001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE dispatch.alerts (
        workspace_id text COLLATE "C",
        kind text COLLATE "C",
        subject text COLLATE "C",
        opened_at timestamptz NOT NULL,
        resolved_at timestamptz,
        times_this_hour int NOT NULL,
        routine_ids text[] NOT NULL,
        data json NOT NULL,
        PRIMARY KEY (workspace_id, kind, subject)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.alerts');
  }
}
