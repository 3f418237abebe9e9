import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CreateActivity1798991897000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      CREATE TABLE subscriptions.activity (
        -- Starts above every version of subscriptions.events, so that one cursor pages through both tables.
        version bigint GENERATED ALWAYS AS IDENTITY (START WITH 10000000000) PRIMARY KEY,
        event_id text NOT NULL UNIQUE,
        workspace_id text COLLATE "C" NOT NULL,
        occurred_at timestamptz(3) NOT NULL,
        event json NOT NULL
      );
      CREATE INDEX ON subscriptions.activity (workspace_id, occurred_at, version)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE subscriptions.activity');
  }
}
