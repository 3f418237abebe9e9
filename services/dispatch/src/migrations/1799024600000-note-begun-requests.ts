import type { MigrationInterface, QueryRunner } from 'typeorm';

export class NoteBegunRequests1799024600000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- The audit events of requests that are under way. One that a crash leaves here moves to audit_outbox.
      CREATE TABLE dispatch.begun_requests (
        event_id text COLLATE "C" PRIMARY KEY,
        fact text NOT NULL,
        begun_at timestamptz NOT NULL DEFAULT now()
      )`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.begun_requests');
  }
}
