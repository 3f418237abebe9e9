import type { MigrationInterface, QueryRunner } from 'typeorm';

export class IndexActions1799024600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    // By a pattern, since PostgreSQL's JSON operators fail on an event that has an escaped NUL anywhere.
    await runner.query(`
      ALTER TABLE subscriptions.activity ADD action text COLLATE "C";
      UPDATE subscriptions.activity SET action = substring(event::text FROM '"action":"([a-z_.]+)"');
      ALTER TABLE subscriptions.activity ALTER action SET NOT NULL;
      CREATE INDEX ON subscriptions.activity (workspace_id, action, occurred_at, version)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE subscriptions.activity DROP action');
  }
}
