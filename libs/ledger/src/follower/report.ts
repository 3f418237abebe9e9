import type { Sql } from '#libs/postgres';
import { type FollowerReport, HEADS_PAGE_SIZE } from '../source.js';
import type { Projection } from './projection.js';

/** Reads the positions before the oldest body needed, so that the latter covers every run that those entries started. */
export async function reportOf(
  sql: Sql,
  table: string,
  projection: Projection,
  after: string,
): Promise<FollowerReport> {
  const rows = await sql.query<{ workspace_id: string; position: number }>(
    `SELECT * FROM ${table} WHERE workspace_id > $1 ORDER BY workspace_id LIMIT ${HEADS_PAGE_SIZE}`,
    [after],
  );
  return {
    positions: rows.map((row) => [row.workspace_id, row.position]),
    needs_bodies_from_ms: await projection.needsBodiesFromMs?.(),
  };
}
