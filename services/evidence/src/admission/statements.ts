import type { SealedBatch } from '#libs/bodies';
import { EMPTY_HEAD, type Head, type LedgerEntry } from '#libs/ledger';
import { lines, type Sql } from '#libs/postgres';
import type { Admission, Known } from './admit.js';

/** Small enough that reading one entry does not read many. */
const SEGMENT_SIZE = 128 * 1024;

/** Separates segments, which hold line feeds. JSON always escapes U+001E, so no entry contains it. */
const RECORD_SEPARATOR = '\x1e';

interface Segment {
  workspaceId: string;
  first: number;
  last: number;
  text: string;
}

/** Makes the heads that are missing, and locks them all in one order. */
export async function lockHeads(sql: Sql, workspaceIds: readonly string[]): Promise<void> {
  await sql.query(
    `INSERT INTO evidence.heads SELECT id, $2, $3 FROM unnest($1::text[]) id ORDER BY id COLLATE "C"
     ON CONFLICT (workspace_id) DO UPDATE SET position = heads.position WHERE false`,
    [workspaceIds, EMPTY_HEAD.position, EMPTY_HEAD.hash],
  );
}

/** One statement, so that the markers and the holds are those of exactly these heads. */
export async function readKnown(
  sql: Sql,
  workspaceIds: readonly string[],
  markerKeys: readonly string[],
): Promise<Known> {
  const rows = await sql.query<{ key: string; position: number | null; value: string | null }>(
    `SELECT workspace_id AS key, position, hash AS value FROM evidence.heads WHERE workspace_id = ANY (string_to_array($1, E'\\n'))
     UNION ALL
     SELECT replace(key::text, '-', ''), NULL, evidence_id FROM evidence.markers WHERE key = ANY (string_to_array($2, E'\\n')::uuid[])
     UNION ALL
     SELECT connection_id || '/' || subscription_id, NULL, NULL FROM evidence.holds WHERE workspace_id = ANY (string_to_array($1, E'\\n'))`,
    [lines(workspaceIds), lines(markerKeys)],
  );
  const known = { heads: new Map<string, Head>(), markers: new Map<string, string>(), holding: new Set<string>() };
  for (const { key, position, value } of rows) {
    if (value === null) known.holding.add(key);
    else if (position === null) known.markers.set(key, value);
    else known.heads.set(key, { position, hash: value });
  }
  return known;
}

function segmentsOf(entries: readonly LedgerEntry[]): Segment[] {
  const segments: Segment[] = [];
  const open = new Map<string, Segment>();
  for (const { workspaceId, position, line } of entries) {
    const segment = open.get(workspaceId);
    if (segment && segment.text.length + line.length < SEGMENT_SIZE) {
      segment.last = position;
      segment.text += `\n${line}`;
    } else {
      const next = { workspaceId, first: position, last: position, text: line };
      open.set(workspaceId, next);
      segments.push(next);
    }
  }
  return segments;
}

const APPEND = `
  WITH moves AS (
    SELECT * FROM json_to_recordset($1) AS m (workspace_id text COLLATE "C", was bigint, position bigint, hash text)
  ), locked AS (
    SELECT workspace_id, position FROM evidence.heads WHERE workspace_id = ANY (ARRAY(SELECT workspace_id FROM moves))
    ORDER BY workspace_id FOR UPDATE
  ), fence AS (
    SELECT NOT EXISTS (SELECT workspace_id, was FROM moves EXCEPT SELECT * FROM locked) AS holds
  ), heads AS (
    UPDATE evidence.heads h SET position = m.position, hash = m.hash FROM moves m
    -- Without the ANY, the planner reads every workspace's head to join them.
    WHERE h.workspace_id = m.workspace_id AND h.workspace_id = ANY (ARRAY(SELECT workspace_id FROM moves)) AND (TABLE fence)
  ), segments AS (
    INSERT INTO evidence.segments (workspace_id, first_position, last_position, entries)
    SELECT * FROM unnest(string_to_array($2, E'\\n'), string_to_array($3, E'\\n')::bigint[],
      string_to_array($4, E'\\n')::bigint[], string_to_array($5, E'\\x1e')) WHERE (TABLE fence)
  ), markers AS (
    INSERT INTO evidence.markers
    SELECT * FROM unnest(string_to_array($6, E'\\n')::uuid[], string_to_array($7, E'\\n')) WHERE (TABLE fence)
  ), renewed AS (
    INSERT INTO evidence.markers SELECT key::uuid, value FROM json_each_text($8) WHERE (TABLE fence)
    ON CONFLICT (key) DO UPDATE SET evidence_id = excluded.evidence_id
  ), bodies AS (
    INSERT INTO evidence.bodies
    SELECT batch_id, workspace_ids, key_id, substring($10::bytea FROM start FOR bytes), frame_bytes
    FROM json_to_recordset($9) AS b (batch_id text, workspace_ids text[], key_id text, start int, bytes int, frame_bytes int)
    WHERE (TABLE fence) ON CONFLICT DO NOTHING
  )
  TABLE fence`;

/**
 * Writes markers, entries and bodies in one statement, or nothing if a head has moved since `known` was read. Every
 * new marker moves its workspace's head, so a head that stands still proves that the markers do too. The one
 * exception is a token that a repeat used up: a writer that missed it fails on the primary key, and its batch comes again.
 */
export async function append(
  sql: Sql,
  known: Known,
  admission: Admission,
  sealed: readonly SealedBatch[],
): Promise<boolean> {
  const moves = [...admission.heads].map(([id, head]) => ({
    workspace_id: id,
    was: known.heads.get(id)?.position,
    ...head,
  }));
  const segments = segmentsOf(admission.entries);
  const fresh = [...admission.markers].filter(([key]) => !known.markers.has(key));
  const renewed = [...admission.markers].filter(([key]) => known.markers.has(key));
  let end = 1;
  const bodies = sealed.map(({ batchId, workspaceIds, keyId, parts, frameBytes }) => {
    const bytes = parts.reduce((sum, part) => sum + part.length, 0);
    const start = (end += bytes) - bytes;
    return { batch_id: batchId, workspace_ids: workspaceIds, key_id: keyId, start, bytes, frame_bytes: frameBytes };
  });
  const [fence] = await sql.query<{ holds: boolean }>(APPEND, [
    JSON.stringify(moves),
    lines(segments.map((segment) => segment.workspaceId)),
    lines(segments.map((segment) => segment.first)),
    lines(segments.map((segment) => segment.last)),
    segments.map((segment) => segment.text).join(RECORD_SEPARATOR),
    lines(fresh.map(([key]) => key)),
    lines(fresh.map(([, evidenceId]) => evidenceId)),
    Object.fromEntries(renewed),
    JSON.stringify(bodies),
    Buffer.concat(sealed.flatMap((batch) => batch.parts)),
  ]);
  return fence?.holds === true;
}

/** False if the batch's bodies are stored already. */
export async function insertBodies(sql: Sql, batch: SealedBatch): Promise<boolean> {
  const { batchId, workspaceIds, keyId, parts, frameBytes } = batch;
  const rows = await sql.query(
    `INSERT INTO evidence.bodies (batch_id, workspace_ids, key_id, sealed, frame_bytes) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT DO NOTHING RETURNING 1`,
    [batchId, workspaceIds, keyId, Buffer.concat(parts), frameBytes],
  );
  return rows.length > 0;
}

export async function deleteBodies(sql: Sql, batchId: string): Promise<void> {
  await sql.query('DELETE FROM evidence.bodies WHERE batch_id = $1', [batchId]);
}
