import type { MigrationInterface, QueryRunner } from 'typeorm';

/** What a worker was given, from its claim until the attempt ends and joins the run's history. */
export class NoteWhatIsSent1798991730000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE dispatch.queue ADD COLUMN sent text');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE dispatch.queue DROP COLUMN sent');
  }
}
