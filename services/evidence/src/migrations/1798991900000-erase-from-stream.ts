import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EraseFromStream1798991900000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- Bodies that have left the body store, and may still be in the RUNS stream.
      CREATE TABLE evidence.stream_erasures (
        evidence_id text COLLATE "C",
        workspace_id text COLLATE "C",
        PRIMARY KEY (evidence_id, workspace_id)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE evidence.stream_erasures');
  }
}
