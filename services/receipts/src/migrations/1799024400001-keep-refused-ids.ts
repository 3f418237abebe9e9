import type { MigrationInterface, QueryRunner } from 'typeorm';

export class KeepRefusedIds1799024400001 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(String.raw`
      -- A ring of samples for each source and cause. Both texts are JSON, in which a NUL is harmless.
      CREATE TABLE receipts.refused_ids (
        workspace_id text COLLATE "C",
        source_key text COLLATE "C",
        cause text COLLATE "C",
        slot int,
        claimed_id text NOT NULL,
        sample text NOT NULL,
        PRIMARY KEY (workspace_id, source_key, cause, slot),
        FOREIGN KEY (workspace_id, source_key, cause) REFERENCES receipts.refusals ON DELETE CASCADE
      ) WITH (fillfactor = 70);

      INSERT INTO receipts.refused_ids
      SELECT workspace_id, source_key, cause, (count - place + 1) % 1000, claimed_id, sample
      FROM receipts.refusals, unnest(samples) WITH ORDINALITY s (sample, place),
        substring(sample, '"claimed_id":("(?:[^"\\]|\\.)*")') claimed_id
      WHERE claimed_id IS NOT NULL`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE receipts.refused_ids');
  }
}
