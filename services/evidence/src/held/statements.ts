import type { HoldPlace } from '#libs/messages';
import type { Sql } from '#libs/postgres';

const IN_PLACE = 'workspace_id = $1 AND connection_id = $2 AND subscription_id = $3';

/** One subscription's hold. The count and the bytes are of what expired keys verified. */
export interface HoldState {
  count: number;
  bytes: number;
  /** The time in the ids of the deliveries that were released last. */
  released_at_ms: number;
}

export interface HeldRow {
  held_id: string;
  /** A valid key verified it, and it only waits for the deliveries before it. */
  waiting: boolean;
  bytes: number;
  first_marker: string;
  second_marker: string | null;
}

export interface SealedRow extends HeldRow {
  summary: string;
  key_id: string;
  parts: Buffer[];
}

function valuesOf({ workspace_id, connection_id, subscription_id }: HoldPlace): string[] {
  return [workspace_id, connection_id, subscription_id];
}

/** Until the transaction ends, no other replica adds to this hold or takes from it. */
export async function lockHold(sql: Sql, place: HoldPlace): Promise<HoldState> {
  const values = valuesOf(place);
  await sql.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`hookwell hold ${values.join(' ')}`]);
  const [state] = await sql.query<HoldState>(
    `SELECT count, bytes, released_at_ms FROM evidence.holds WHERE ${IN_PLACE}`,
    values,
  );
  return state ?? { count: 0, bytes: 0, released_at_ms: 0 };
}

/** The held deliveries that have any of these replay markers. */
export function readTwins(sql: Sql, markerKeys: readonly string[]): Promise<HeldRow[]> {
  return sql.query<HeldRow>(
    `SELECT held_id, waiting, bytes, replace(first_marker::text, '-', '') AS first_marker,
       replace(second_marker::text, '-', '') AS second_marker
     FROM evidence.held WHERE first_marker = ANY ($1) OR second_marker = ANY ($1)`,
    [markerKeys],
  );
}

/** Stores the rows, each in place of any row with its id, and opens the hold if it was not open. */
export async function putHeld(sql: Sql, place: HoldPlace, rows: readonly SealedRow[], state: HoldState): Promise<void> {
  let end = 1;
  const described = rows.map(({ parts, ...row }) => {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    return { ...row, start: (end += length) - length, length };
  });
  await sql.query(
    `WITH hold AS (
       INSERT INTO evidence.holds VALUES ($1, $2, $3, $4, $5)
       ON CONFLICT (workspace_id, connection_id, subscription_id) DO UPDATE SET count = $4, bytes = $5
     )
     INSERT INTO evidence.held
     SELECT held_id, $1, $2, $3, first_marker, second_marker, summary, bytes, key_id,
       substring($7::bytea FROM start FOR length), waiting
     FROM json_to_recordset($6) AS given (held_id text, first_marker uuid, second_marker uuid, summary text, bytes int,
       key_id text, start int, length int, waiting boolean)
     ON CONFLICT (held_id) DO UPDATE SET (summary, bytes, key_id, sealed, waiting) =
       (excluded.summary, excluded.bytes, excluded.key_id, excluded.sealed, excluded.waiting)`,
    [
      ...valuesOf(place),
      state.count,
      state.bytes,
      JSON.stringify(described),
      Buffer.concat(rows.flatMap((row) => row.parts)),
    ],
  );
}

export type Oldest = Pick<HeldRow, 'held_id' | 'waiting' | 'bytes'>;

/** Oldest first. With `heldIds` only those, and with `expiredOnly` none that a valid key verified. */
export function readOldest(
  sql: Sql,
  place: HoldPlace,
  { heldIds, expiredOnly, limit }: { heldIds?: string[] | undefined; expiredOnly: boolean; limit: number },
): Promise<Oldest[]> {
  return sql.query<Oldest>(
    `SELECT held_id, waiting, bytes FROM evidence.held
     WHERE ${IN_PLACE} AND ($4::text[] IS NULL OR held_id = ANY ($4)) AND NOT (waiting AND $5) ORDER BY held_id LIMIT $6`,
    [...valuesOf(place), heldIds, expiredOnly, limit],
  );
}

export function readSealed(
  sql: Sql,
  heldIds: readonly string[],
): Promise<{ held_id: string; key_id: string; sealed: Buffer }[]> {
  return sql.query('SELECT held_id, key_id, sealed FROM evidence.held WHERE held_id = ANY ($1) ORDER BY held_id', [
    heldIds,
  ]);
}

/** Deletes the rows, and closes the hold if they were its last. */
export async function removeHeld(sql: Sql, place: HoldPlace, heldIds: readonly string[], atMs: number): Promise<void> {
  const values = valuesOf(place);
  await sql.query(
    `WITH removed AS (DELETE FROM evidence.held WHERE held_id = ANY ($4) RETURNING bytes, waiting)
     UPDATE evidence.holds SET released_at_ms = $5, (count, bytes) = (
       SELECT greatest(holds.count - count(*), 0), greatest(holds.bytes - coalesce(sum(removed.bytes), 0), 0)
       FROM removed WHERE NOT waiting
     ) WHERE ${IN_PLACE}`,
    [...values, heldIds, atMs],
  );
  await sql.query(
    `DELETE FROM evidence.holds WHERE ${IN_PLACE} AND NOT EXISTS (SELECT FROM evidence.held WHERE ${IN_PLACE})`,
    values,
  );
}

/** The holds whose oldest delivery has nothing left to wait for. */
export function readUnblocked(sql: Sql): Promise<HoldPlace[]> {
  return sql.query<HoldPlace>(
    `SELECT workspace_id, connection_id, subscription_id FROM evidence.holds h WHERE (
       SELECT waiting FROM evidence.held
       WHERE (workspace_id, connection_id, subscription_id) = (h.workspace_id, h.connection_id, h.subscription_id)
       ORDER BY held_id LIMIT 1
     )`,
  );
}

/** The holds that have any of these deliveries. */
export function readHoldsOf(sql: Sql, workspaceId: string, heldIds: readonly string[]): Promise<HoldPlace[]> {
  return sql.query<HoldPlace>(
    'SELECT DISTINCT workspace_id, connection_id, subscription_id FROM evidence.held WHERE held_id = ANY ($2) AND workspace_id = $1',
    [workspaceId, heldIds],
  );
}

/** Writes these held deliveries' replay markers, so that neither their frames nor their sender can bring them back. Gives their ids. */
export async function markHeld(sql: Sql, place: HoldPlace, heldIds: readonly string[]): Promise<string[]> {
  const rows = await sql.query<{ held_id: string }>(
    `WITH chosen AS (
       SELECT held_id, first_marker, second_marker FROM evidence.held WHERE ${IN_PLACE} AND held_id = ANY ($4)
     ), marked AS (
       INSERT INTO evidence.markers SELECT key, 'evd' || substr(held_id, 4)
       FROM chosen, unnest(ARRAY[first_marker, second_marker]) key WHERE key IS NOT NULL ON CONFLICT DO NOTHING
     ) SELECT held_id FROM chosen`,
    [...valuesOf(place), heldIds],
  );
  return rows.map(({ held_id }) => held_id);
}
