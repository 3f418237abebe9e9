import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateEventStore1798848000000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- json, not jsonb, which refuses an escaped NUL.
      CREATE TABLE subscriptions.events (
        version integer PRIMARY KEY,
        event_id text NOT NULL,
        workspace_id text COLLATE "C" NOT NULL,
        actor json NOT NULL,
        occurred_at timestamptz(3) NOT NULL,
        event json NOT NULL,
        format smallint NOT NULL
      );
      CREATE INDEX ON subscriptions.events (workspace_id, occurred_at, version);

      -- The events that evidence has not yet confirmed.
      CREATE TABLE subscriptions.outbox (version integer PRIMARY KEY REFERENCES subscriptions.events);

      CREATE TABLE subscriptions.sign_in_codes (
        token_id text PRIMARY KEY,
        code_hash text NOT NULL UNIQUE,
        encrypted_token bytea NOT NULL,
        expires_at timestamptz NOT NULL
      );

      -- Apart from the events, which are permanent, so that a secret can be erased.
      CREATE TABLE subscriptions.secrets (
        owner text COLLATE "C",
        secret_ref text COLLATE "C",
        envelope json NOT NULL,
        PRIMARY KEY (owner, secret_ref)
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query(
      'DROP TABLE subscriptions.sign_in_codes, subscriptions.secrets, subscriptions.outbox, subscriptions.events',
    );
  }
}
