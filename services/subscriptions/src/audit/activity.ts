import type { AuditReport } from '#libs/messages';
import type { Sql } from '#libs/postgres';

const INSERT = `
  WITH given AS (
    SELECT * FROM unnest($1::text[], $2::text[], $3::timestamptz[], $4::json[], $5::text[], $6::text[])
      AS given (event_id, workspace_id, occurred_at, event, fact, action)
  ), added AS (
    INSERT INTO subscriptions.activity (event_id, workspace_id, occurred_at, event, action)
    SELECT event_id, workspace_id, occurred_at, event, action FROM given ON CONFLICT DO NOTHING RETURNING event_id
  )
  INSERT INTO subscriptions.outbox (fact)
  SELECT fact FROM given JOIN added USING (event_id) WHERE fact IS NOT NULL ORDER BY occurred_at`;

/** Stores audit events that changed no configuration, with their outbox rows. One that is stored already is skipped. */
export async function insertActivity(sql: Sql, facts: AuditReport['facts']): Promise<void> {
  await sql.query(INSERT, [
    facts.map(({ event }) => event.audit_event_id),
    facts.map(({ workspace_id }) => workspace_id),
    facts.map(({ event }) => event.occurred_at),
    facts.map(({ event }) => JSON.stringify(event)),
    facts.map((fact) => (fact.in_ledger ? null : JSON.stringify(fact))),
    facts.map(({ event }) => event.action),
  ]);
}
