import type { MigrationInterface, QueryRunner } from 'typeorm';
import { positionsTable } from '#libs/ledger';
import { compressQuickly } from '#libs/postgres';

export class CreateRuns1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      ${positionsTable('dispatch')};

      -- A run's id starts with the time at which its event arrived, so the primary key gives its age.
      CREATE TABLE dispatch.runs (
        revision int NOT NULL DEFAULT 1,
        attempts int NOT NULL DEFAULT 0,
        body_bytes int NOT NULL,
        run_id text COLLATE "C" PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        routine_id text COLLATE "C" NOT NULL,
        status text NOT NULL DEFAULT 'queued',
        evidence text NOT NULL,
        replay_of text,
        running_since timestamptz,
        last_lease text,
        history text[],
        expired boolean
      );
      CREATE INDEX ON dispatch.runs (workspace_id, run_id);

      -- The order of admission. A step leaves room for a parcel's runs.
      CREATE SEQUENCE dispatch.seq INCREMENT 32;

      -- New runs of one routine that have no rows of their own yet. A parcel is unpacked by due_at at the latest.
      CREATE TABLE dispatch.parcels (
        seq bigint PRIMARY KEY DEFAULT nextval('dispatch.seq'),
        due_at timestamptz NOT NULL,
        workspace_id text COLLATE "C" NOT NULL,
        routine_id text COLLATE "C" NOT NULL,
        phase text COLLATE "C" NOT NULL DEFAULT 'packed' CHECK (phase IN ('packed', 'out')),
        lease text COLLATE "C",
        lease_ms int,
        leased_at timestamptz,
        by_worker boolean NOT NULL DEFAULT false,
        body_bytes int[] NOT NULL,
        run_ids text[] COLLATE "C" NOT NULL,
        evidence text[] NOT NULL
      );
      ${compressQuickly('dispatch.parcels', 'evidence')};
      CREATE INDEX ON dispatch.parcels (routine_id, phase, due_at, seq);
      CREATE INDEX ON dispatch.parcels (lease) WHERE lease IS NOT NULL;

      -- The other runs that have not ended. It is narrow and short, so that it can be vacuumed often.
      CREATE TABLE dispatch.queue (
        seq bigint NOT NULL DEFAULT nextval('dispatch.seq'),
        due_at timestamptz NOT NULL DEFAULT '-infinity',
        body_bytes int NOT NULL,
        failures int NOT NULL DEFAULT 0,
        expiries int NOT NULL DEFAULT 0,
        run_id text COLLATE "C" PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        routine_id text COLLATE "C" NOT NULL,
        phase text COLLATE "C" NOT NULL DEFAULT 'fresh'
          CHECK (phase IN ('fresh', 'parked', 'ready', 'leased', 'retry', 'stalled')),
        order_key text COLLATE "C",
        lease text,
        lease_ms int,
        failing_since timestamptz
      );
      CREATE INDEX ON dispatch.queue (routine_id, phase, due_at, seq);
      CREATE INDEX ON dispatch.queue (routine_id, order_key, (phase = 'parked'), seq) WHERE order_key IS NOT NULL;

      -- Keys whose next run may be able to go.
      CREATE TABLE dispatch.freed_keys (routine_id text COLLATE "C" NOT NULL, order_key text COLLATE "C" NOT NULL);
      CREATE INDEX ON dispatch.freed_keys (routine_id);

      -- Revisions that the ledger may lack, each as a run id, a dash and a number.
      CREATE TABLE dispatch.outbox (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, revisions text NOT NULL);
      ALTER TABLE dispatch.outbox ALTER revisions SET STORAGE EXTERNAL;

      -- The last ordinal that a replay or a backfill took. It outlives the run, so that no receipt id is used twice.
      CREATE TABLE dispatch.ordinals (evidence_id text COLLATE "C" PRIMARY KEY, ordinal int NOT NULL);

      CREATE TABLE dispatch.schedules (
        routine_id text COLLATE "C" PRIMARY KEY,
        rule text NOT NULL,
        fired_through_ms bigint NOT NULL
      );

      -- swept_to is the last run id that the sweep has passed, and null when it is done.
      CREATE TABLE dispatch.deleted_routines (
        routine_id text COLLATE "C" PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        swept_to text COLLATE "C" DEFAULT ''
      );
      CREATE INDEX ON dispatch.deleted_routines (routine_id) WHERE swept_to IS NOT NULL`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE dispatch.positions, dispatch.runs, dispatch.parcels, dispatch.queue, dispatch.freed_keys, dispatch.outbox,
        dispatch.ordinals, dispatch.schedules, dispatch.deleted_routines;
      DROP SEQUENCE dispatch.seq`);
  }
}
