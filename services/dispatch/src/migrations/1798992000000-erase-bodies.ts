import type { MigrationInterface, QueryRunner } from 'typeorm';

export class EraseBodies1798992000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- True once its event's body has been erased.
      ALTER TABLE dispatch.runs ADD erased boolean;

      -- Erasures that have begun and not ended. The ids are of evidence and of held deliveries.
      CREATE TABLE dispatch.erasures (
        number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        ids text[] NOT NULL,
        expired boolean NOT NULL
      );

      -- Deleted sources whose bodies are being erased. An empty connection_id stands for the whole workspace.
      CREATE TABLE dispatch.deleted_sources (
        workspace_id text COLLATE "C",
        connection_id text COLLATE "C",
        deleted_at timestamptz NOT NULL,
        swept_to text COLLATE "C" NOT NULL DEFAULT '',
        PRIMARY KEY (workspace_id, connection_id)
      );

      -- For a source with retention_days: the id, without its prefix, up to which its bodies have been erased.
      CREATE TABLE dispatch.source_retention (connection_id text COLLATE "C" PRIMARY KEY, swept_to text COLLATE "C" NOT NULL)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE dispatch.erasures, dispatch.deleted_sources, dispatch.source_retention;
      ALTER TABLE dispatch.runs DROP erased`);
  }
}
