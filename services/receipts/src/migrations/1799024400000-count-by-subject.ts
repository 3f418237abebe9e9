import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CountBySubject1799024400000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // `subject` is a connection's or a routine's id, or empty for the workspace. A row covers `width` minutes.
    for (const table of ['counts', 'refused_counts']) {
      await runner.query(`
        ALTER TABLE receipts.${table} ADD subject text COLLATE "C" NOT NULL DEFAULT '', ADD width int NOT NULL DEFAULT 1,
          DROP CONSTRAINT ${table}_pkey, ADD PRIMARY KEY (workspace_id, subject, width, minute)`);
    }
    await runner.query(`
      ALTER TABLE receipts.counts ADD delivered int NOT NULL DEFAULT 0,
        ADD delivery_ms bigint NOT NULL DEFAULT 0, ADD slowest_ms bigint NOT NULL DEFAULT 0;

      INSERT INTO receipts.counts (workspace_id, minute, width, admitted, ignored, failed)
      SELECT workspace_id, minute / 30 * 30, 30, sum(admitted), sum(ignored), sum(failed) FROM receipts.counts GROUP BY 1, 2;

      INSERT INTO receipts.refused_counts (workspace_id, minute, width, refused)
      SELECT workspace_id, minute / 30 * 30, 30, sum(refused) FROM receipts.refused_counts GROUP BY 1, 2`);
  }

  async down(runner: QueryRunner): Promise<void> {
    for (const table of ['counts', 'refused_counts']) {
      await runner.query(`
        DELETE FROM receipts.${table} WHERE subject <> '' OR width <> 1;
        ALTER TABLE receipts.${table} DROP subject, DROP width, ADD PRIMARY KEY (workspace_id, minute)`);
    }
    await runner.query('ALTER TABLE receipts.counts DROP delivered, DROP delivery_ms, DROP slowest_ms');
  }
}
