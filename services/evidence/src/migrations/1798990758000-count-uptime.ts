import type { MigrationInterface, QueryRunner } from 'typeorm';
import { createUptimeTable } from '#libs/postgres';

export class CountUptime1798990758000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await createUptimeTable(runner, 'evidence', 'SELECT max(batch_id) AS stem FROM evidence.bodies');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE evidence.uptime');
  }
}
