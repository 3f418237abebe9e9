import type { MigrationInterface, QueryRunner } from 'typeorm';
import { compressQuickly } from '#libs/postgres';
import { SHARE_BODY_KEYS } from '#libs/runtime';

export class CreateLedger1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE evidence.heads (
        workspace_id text COLLATE "C" PRIMARY KEY,
        position bigint NOT NULL,
        hash text NOT NULL
      ) WITH (fillfactor = 50);

      -- Entries that were committed together, as JSON Lines.
      CREATE TABLE evidence.segments (
        workspace_id text COLLATE "C",
        last_position bigint,
        first_position bigint NOT NULL,
        appended_at timestamptz NOT NULL DEFAULT now(),
        entries text NOT NULL,
        PRIMARY KEY (workspace_id, last_position)
      );
      ${compressQuickly('evidence.segments', 'entries')};

      -- Each continues exactly one, so replicas that sign together cannot fork them.
      CREATE TABLE evidence.checkpoints (
        workspace_id text COLLATE "C",
        position bigint,
        previous_position bigint NOT NULL,
        signed_at timestamptz NOT NULL,
        line text NOT NULL,
        PRIMARY KEY (workspace_id, position),
        UNIQUE (workspace_id, previous_position)
      );

      -- The checkpoint up to which retention has taken a ledger, and the signed line that says so.
      CREATE TABLE evidence.cuts (workspace_id text COLLATE "C" PRIMARY KEY, position bigint NOT NULL, line text NOT NULL);

      -- The key is a digest of workspace, source and identity. The evidence id gives the marker's age.
      CREATE TABLE evidence.markers (key uuid PRIMARY KEY, evidence_id text COLLATE "C" NOT NULL);

      CREATE TABLE evidence.body_keys (key_id text COLLATE "C" PRIMARY KEY, kek_id text NOT NULL, envelope json NOT NULL);
      ${SHARE_BODY_KEYS}

      CREATE TABLE evidence.bodies (
        batch_id text COLLATE "C" PRIMARY KEY,
        workspace_ids text[] NOT NULL,
        key_id text NOT NULL,
        sealed bytea NOT NULL
      );
      ALTER TABLE evidence.bodies ALTER sealed SET STORAGE EXTERNAL;

      -- Messages from INTAKE with something that could not be processed, encrypted like bodies.
      CREATE TABLE evidence.set_aside (
        sha256 text PRIMARY KEY,
        set_aside_at timestamptz NOT NULL DEFAULT now(),
        key_id text NOT NULL,
        sealed bytea NOT NULL,
        facts text NOT NULL DEFAULT '[]'
      );

      -- Deliveries that an expired key verified: each a frame of its own, encrypted like bodies.
      CREATE TABLE evidence.held (
        held_id text COLLATE "C" PRIMARY KEY,
        workspace_id text COLLATE "C" NOT NULL,
        connection_id text COLLATE "C" NOT NULL,
        subscription_id text COLLATE "C" NOT NULL,
        first_marker uuid NOT NULL UNIQUE,
        second_marker uuid UNIQUE,
        summary text NOT NULL,
        bytes int NOT NULL,
        key_id text COLLATE "C" NOT NULL,
        sealed bytea NOT NULL
      );
      CREATE INDEX ON evidence.held (workspace_id, connection_id, subscription_id, held_id) INCLUDE (bytes);

      CREATE TABLE evidence.published (
        stream text COLLATE "C",
        workspace_id text COLLATE "C",
        position bigint NOT NULL,
        PRIMARY KEY (stream, workspace_id)
      ) WITH (fillfactor = 50);

      -- Each says where a stream ended, and where the workspaces that had moved stood at the bookmark before.
      CREATE TABLE evidence.bookmarks (
        stream text COLLATE "C",
        number bigint,
        stream_seq bigint NOT NULL,
        message_id text,
        made_at timestamptz NOT NULL DEFAULT now(),
        moved_from json NOT NULL,
        PRIMARY KEY (stream, number)
      );

      CREATE TABLE evidence.subscribers (
        stream text COLLATE "C",
        subscriber_id text COLLATE "C",
        filter text NOT NULL,
        PRIMARY KEY (stream, subscriber_id)
      );

      CREATE TABLE evidence.deleted_routines (routine_id text COLLATE "C" PRIMARY KEY)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(`
      DROP TABLE evidence.heads, evidence.segments, evidence.markers, evidence.body_keys, evidence.bodies,
        evidence.checkpoints, evidence.cuts, evidence.held,
        evidence.set_aside, evidence.published, evidence.bookmarks, evidence.subscribers, evidence.deleted_routines`);
  }
}
