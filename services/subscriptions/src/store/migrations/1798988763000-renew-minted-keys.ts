import type { MigrationInterface, QueryRunner } from 'typeorm';
import { isMintedKey } from '#libs/api';
import { FIRST_OPERATOR, newId } from '#libs/model';

interface StoredSource {
  workspace_id: string;
  connection_id: string;
  current_keys: { version: string; not_before_ms: number; not_after_ms: number }[];
}

/** Only the events of subscriptions are parsed, since PostgreSQL cannot take apart JSON that holds an escaped NUL. */
const SOURCES = `
  WITH given AS MATERIALIZED (
    SELECT version, workspace_id, event FROM subscriptions.events WHERE event::text LIKE '{"type":"Subscription%'
  ), latest AS (
    SELECT DISTINCT ON (2, 3) workspace_id, subject->>'connection_id' AS connection_id, subject->>'subscription_id',
      subject->'current_key' AS current_key
    FROM given, coalesce(event->'subscription', event) AS subject ORDER BY 2, 3, version DESC
  )
  SELECT workspace_id, connection_id, json_agg(current_key) AS current_keys
  FROM latest WHERE current_key IS NOT NULL GROUP BY 1, 2 ORDER BY 1, 2`;

const APPEND = `
  WITH appended AS (
    INSERT INTO subscriptions.events SELECT max(version) + 1, $1, $2, $3, greatest($4, max(occurred_at)), $5, 1
    FROM subscriptions.events RETURNING version
  )
  INSERT INTO subscriptions.outbox TABLE appended`;

/**
 * Gives `key_policy: renew` to each source whose current keys were all minted by Hookwell's tools and have not expired.
 * It is decided once and stored as an event, so it holds however long Hookwell is stopped afterwards.
 */
export class RenewMintedKeys1798988763000 implements MigrationInterface {
  async up(runner: QueryRunner): Promise<void> {
    await runner.query('LOCK subscriptions.events IN EXCLUSIVE MODE');
    const nowMs = Date.now();
    const actor = { ...FIRST_OPERATOR, name: 'upgrade' };
    for (const { workspace_id, connection_id, current_keys } of (await runner.query(SOURCES)) as StoredSource[]) {
      if (!current_keys.every((key) => isMintedKey(key) && key.not_after_ms > nowMs)) continue;
      const event = { type: 'ConnectionChanged', connection_id, changes: { key_policy: 'renew' } };
      await runner.query(APPEND, [newId('aud', nowMs), workspace_id, actor, new Date(nowMs), event]);
    }
  }

  /** Events are permanent. */
  async down(): Promise<void> {}
}
