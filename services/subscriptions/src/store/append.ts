import { type Change, type HoldsSecrets, keyOf } from '#libs/config';
import type { Sql } from '#libs/postgres';
import type { Envelope } from '#libs/secrets';
import type { Subject } from '../audit/changes.js';
import type { StoredEvent } from './events.js';
import { factOf } from './outbox.js';

/**
 * Only the first insert can conflict: versions are gapless, so the replica that wins it owns the following ones too.
 */
const APPEND = `
  WITH given AS (
    SELECT * FROM unnest($1::int[], $2::text[], $3::text[], $4::json[], $5::timestamptz[], $6::json[], $7::int[])
      AS given (version, event_id, workspace_id, actor, occurred_at, event, format)
  ), won AS (
    INSERT INTO subscriptions.events SELECT * FROM given WHERE version = ($1::int[])[1]
    ON CONFLICT DO NOTHING RETURNING version
  ), rest AS (
    INSERT INTO subscriptions.events SELECT * FROM given WHERE version > (TABLE won)
  ), outbox AS (
    INSERT INTO subscriptions.outbox (fact) SELECT unnest($10::text[]) WHERE EXISTS (TABLE won)
  ), owners AS (
    SELECT * FROM json_to_recordset($8) AS owners (owner text, refs text[]) WHERE EXISTS (TABLE won)
  ), erased AS (
    DELETE FROM subscriptions.secrets s USING owners o WHERE s.owner = o.owner AND s.secret_ref <> ALL (o.refs)
  ), gained AS (
    INSERT INTO subscriptions.secrets SELECT owner, ref, ($9::jsonb -> ref)::json FROM owners, unnest(refs) AS ref
    WHERE $9::jsonb ? ref
    ON CONFLICT DO NOTHING
  )
  TABLE won`;

/**
 * Stores one command's events with their outbox rows and the secrets that their entities have gained, and erases the
 * secrets that those no longer refer to. False if another replica took the version, and nothing was done.
 * `changes` has each entity's last one.
 */
export async function appendEvents(
  sql: Sql,
  events: readonly (StoredEvent & { subject: Subject })[],
  changes: readonly Change[],
  sealed: Record<string, Envelope> = {},
): Promise<boolean> {
  const columns = ['version', 'event_id', 'workspace_id', 'actor', 'occurred_at', 'event', 'format'] as const;
  const owners = changes.map((change) => ({
    owner: keyOf(change),
    refs: (change.entity as HoldsSecrets | null)?.secret_refs ?? [],
  }));
  const values = columns.map((column) => events.map((stored) => stored[column]));
  // The installation's own events belong to no workspace, and so to no ledger.
  const facts = events.filter(({ workspace_id }) => workspace_id !== '').map(factOf);
  return (await sql.query(APPEND, [...values, JSON.stringify(owners), sealed, facts])).length > 0;
}
