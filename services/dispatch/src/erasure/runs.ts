import { lines, type Sql } from '#libs/postgres';
import { list } from '../queue/fragments.js';

/** Names what stays of each attempt, so that nothing which is added to one later can outlive an erasure. */
const STRIP = `
  UPDATE dispatch.runs SET erased = true, history = ARRAY(
    SELECT json_build_array(attempt -> 0, attempt -> 1, attempt -> 2, (
      SELECT json_object_agg(key, value) FROM json_each(attempt -> 3)
      WHERE key IN ('status', 'duration_ms', 'http_status', 'error')))::text
    FROM unnest(history::json[]) WITH ORDINALITY attempts (attempt, place) ORDER BY place)
  WHERE run_id = ANY (${list('$1')}) RETURNING run_id`;

/** Takes the replies, and what was sent, from those of these runs that have ended. Gives their ids. */
export async function stripRuns(sql: Sql, runIds: readonly string[]): Promise<Set<string>> {
  return new Set((await sql.query<{ run_id: string }>(STRIP, [lines(runIds)])).map(({ run_id }) => run_id));
}

/** Those of these runs whose bodies have been erased. */
export async function erasedRuns(sql: Sql, runIds: readonly string[]): Promise<Set<string>> {
  const rows = await sql.query<{ run_id: string }>(
    `SELECT run_id FROM dispatch.runs WHERE run_id = ANY (${list('$1')}) AND erased`,
    [lines(runIds)],
  );
  return new Set(rows.map(({ run_id }) => run_id));
}
