import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateCatchUps1798991834000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE dispatch.catch_ups (
        connection_id text COLLATE "C" PRIMARY KEY,
        requested int NOT NULL DEFAULT 0,
        served int NOT NULL DEFAULT 0,
        count int NOT NULL DEFAULT 0,
        caught_up_at timestamptz,
        position json,
        history json,
        ending json
      );

      -- GitHub's deliveries, each with its latest attempt, and how often and when it was asked for again.
      CREATE TABLE dispatch.catch_up_deliveries (
        connection_id text COLLATE "C" REFERENCES dispatch.catch_ups ON DELETE CASCADE,
        guid text COLLATE "C",
        succeeded boolean NOT NULL,
        first_at_ms bigint NOT NULL,
        at_ms bigint NOT NULL,
        attempt_id numeric NOT NULL,
        status int NOT NULL,
        gone boolean NOT NULL DEFAULT false,
        asks int NOT NULL DEFAULT 0,
        asked_at_ms bigint NOT NULL DEFAULT 0,
        asked_attempt_id numeric,
        PRIMARY KEY (connection_id, guid)
      );

      -- Digests of the ids of the Stripe events that a source has received.
      CREATE TABLE dispatch.catch_up_received (
        connection_id text COLLATE "C" REFERENCES dispatch.catch_ups ON DELETE CASCADE,
        digest uuid,
        at_ms bigint NOT NULL,
        PRIMARY KEY (connection_id, digest)
      );
      CREATE INDEX ON dispatch.catch_up_received (connection_id, at_ms)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.catch_up_received, dispatch.catch_up_deliveries, dispatch.catch_ups');
  }
}
