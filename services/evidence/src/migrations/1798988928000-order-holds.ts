import type { MigrationInterface, QueryRunner } from 'typeorm';

export class OrderHolds1798988928000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query(`
      -- True for a delivery that a valid key verified, and that only waits for the held ones before it.
      ALTER TABLE evidence.held ADD waiting boolean NOT NULL DEFAULT false;

      -- A row for each subscription whose later deliveries must wait. It counts what expired keys verified.
      CREATE TABLE evidence.holds (
        workspace_id text COLLATE "C",
        connection_id text COLLATE "C",
        subscription_id text COLLATE "C",
        count bigint NOT NULL,
        bytes bigint NOT NULL,
        released_at_ms bigint NOT NULL DEFAULT 0,
        PRIMARY KEY (workspace_id, connection_id, subscription_id)
      );

      -- A stored hold that later deliveries have overtaken gets no row: it must not stop a source that works.
      INSERT INTO evidence.holds
      SELECT workspace_id, connection_id, subscription_id, count, bytes FROM (
        SELECT workspace_id, connection_id, subscription_id, count(*), sum(bytes) AS bytes, max(held_id) AS last_id
        FROM evidence.held GROUP BY 1, 2, 3
      ) hold
      WHERE substr(last_id, 5) >= coalesce((
        SELECT max(substring(line FROM '"id":"evd_([0-9a-v]+)"') COLLATE "C")
        FROM (SELECT '"type":"hookwell.evidence","subject":"' || connection_id || '"' AS mark) wanted,
          LATERAL (
            SELECT entries FROM evidence.segments
            WHERE workspace_id = hold.workspace_id AND strpos(entries, mark) > 0 ORDER BY last_position DESC LIMIT 1
          ) latest,
          string_to_table(entries, E'\\n') line
        WHERE strpos(line, mark) > 0
      ), '')`);
  }

  async down(runner: QueryRunner): Promise<void> {
    await runner.query('DROP TABLE evidence.holds; ALTER TABLE evidence.held DROP waiting');
  }
}
