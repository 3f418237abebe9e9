import type { MigrationInterface, QueryRunner } from 'typeorm';

export class RewindSchedules1798989093000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE dispatch.schedules ADD rewound_from_ms bigint');
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE dispatch.schedules DROP rewound_from_ms');
  }
}
