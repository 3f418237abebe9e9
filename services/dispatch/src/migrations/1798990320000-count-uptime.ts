import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createUptimeTable } from '#libs/postgres';

export class CountUptime1798990320000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createUptimeTable(
      runner,
      'dispatch',
      'SELECT substr(greatest((SELECT max(run_id) FROM dispatch.runs), (SELECT max(run_id) FROM dispatch.queue)), 5) AS stem',
    );
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE dispatch.uptime');
  }
}
