import type { MigrationInterface, QueryRunner } from 'typeorm';

export class CompressFrames1799024500000 implements MigrationInterface {
  /** `frame_bytes` is a frame's size before compression, by which readers bound a page. Null where it is not compressed. */
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE evidence.bodies ADD frame_bytes int');
  }

  down(): Promise<void> {
    return Promise.reject(new Error('To go back to an earlier version, restore a backup.'));
  }
}
