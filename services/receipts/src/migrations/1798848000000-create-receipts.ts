import type { MigrationInterface, QueryRunner } from 'typeorm';
import { positionsTable } from '#libs/ledger';

export class CreateReceipts1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${positionsTable('receipts')};

      CREATE TABLE receipts.facets (
        facet_id bigint PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        connection_id text,
        subscription_id text,
        routine_id text COLLATE "C",
        result text NOT NULL,
        run_status text,
        type_bucket int NOT NULL,
        life text NOT NULL
      );
      CREATE INDEX ON receipts.facets (workspace_id);
      CREATE INDEX ON receipts.facets (routine_id);

      -- A row holds what neither its id nor its facet says. Outside text is stored as JSON text,
      -- in which a NUL or half a surrogate pair is harmless.
      CREATE TABLE receipts.receipts (
        facet_id bigint NOT NULL,
        revision int NOT NULL,
        attempts int NOT NULL,
        receipt_id text COLLATE "C" PRIMARY KEY,
        delivery_id text COLLATE "C",
        event_type text COLLATE "C",
        proof text NOT NULL,
        remarks text
      );
      CREATE INDEX ON receipts.receipts (facet_id, receipt_id COLLATE "POSIX");
      CREATE INDEX ON receipts.receipts USING hash (delivery_id);

      CREATE TABLE receipts.deleted_routines (routine_id text COLLATE "C" PRIMARY KEY, swept boolean NOT NULL DEFAULT false);
      CREATE INDEX ON receipts.deleted_routines (routine_id) WHERE NOT swept;

      -- A row for each minute since 1970 in which something happened.
      CREATE TABLE receipts.counts (
        workspace_id text COLLATE "C",
        minute int,
        admitted int NOT NULL,
        ignored int NOT NULL,
        failed int NOT NULL,
        PRIMARY KEY (workspace_id, minute)
      ) WITH (fillfactor = 70);

      CREATE TABLE receipts.refused_counts (
        workspace_id text COLLATE "C",
        minute int,
        refused int NOT NULL,
        PRIMARY KEY (workspace_id, minute)
      ) WITH (fillfactor = 70);

      -- What the ledger held when the latest rebuild began.
      CREATE TABLE receipts.rebuild (workspace_id text COLLATE "C" PRIMARY KEY, head bigint NOT NULL, cut bigint NOT NULL);

      CREATE TABLE receipts.refusals (
        workspace_id text COLLATE "C",
        source_key text COLLATE "C",
        cause text COLLATE "C",
        source json NOT NULL,
        count bigint NOT NULL,
        last_at timestamptz(3) NOT NULL,
        samples text[] NOT NULL,
        PRIMARY KEY (workspace_id, source_key, cause)
      ) WITH (fillfactor = 50)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE receipts.counts, receipts.refused_counts');
    await runner.query(
      'DROP TABLE receipts.positions, receipts.facets, receipts.receipts, receipts.deleted_routines, receipts.rebuild, receipts.refusals',
    );
  }
}
