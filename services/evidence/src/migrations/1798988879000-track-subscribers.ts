import type { MigrationInterface, QueryRunner } from 'typeorm';

export class TrackSubscribers1798988879000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- What the subscriber has acked and what it is owed: Progress in publishing/progress.ts.
      ALTER TABLE evidence.subscribers ADD progress json;
      CREATE INDEX bookmarks_by_seq ON evidence.bookmarks (stream, stream_seq, number)`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('ALTER TABLE evidence.subscribers DROP progress; DROP INDEX evidence.bookmarks_by_seq');
  }
}
