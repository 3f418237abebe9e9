import type { Sql } from '#libs/postgres';

const PAGE_BATCHES = 2000;
const PAGE_BYTES = 4 * 2 ** 20;

/** What a row of `evidence.bodies` takes in memory once it is read, at most. */
export const FRAME_BYTES = 'coalesce(frame_bytes, octet_length(sealed))';

function listing(direction: 'ASC' | 'DESC'): string {
  return `
    SELECT batch_id, bytes > 0 AS own FROM (
      SELECT *, sum(bytes) OVER (ORDER BY batch_id ${direction}) - bytes AS bytes_before FROM (
        SELECT batch_id, CASE WHEN $1 = ANY (workspace_ids) THEN ${FRAME_BYTES} ELSE 0 END AS bytes
        FROM evidence.bodies WHERE batch_id > $2 AND batch_id < $3 ORDER BY batch_id ${direction} LIMIT ${PAGE_BATCHES}
      ) page
    ) sized WHERE bytes_before < ${PAGE_BYTES} ORDER BY batch_id ${direction}`;
}

/**
 * One bounded step through the stored batches between two ids. It gives those with a body of this workspace, and the
 * last batch that it passed, which is undefined at the end.
 */
export async function listBatches(
  sql: Sql,
  workspaceId: string,
  { after, before }: { after: string; before: string },
  direction: 'ASC' | 'DESC',
): Promise<{ batchIds: string[]; last: string | undefined }> {
  const rows = await sql.query<{ batch_id: string; own: boolean }>(listing(direction), [workspaceId, after, before]);
  return { batchIds: rows.flatMap(({ batch_id, own }) => (own ? batch_id : [])), last: rows.at(-1)?.batch_id };
}

/** A frame that is stored outside the ledger. Its id is also what it is encrypted under. */
export interface SealedFrame {
  id: string;
  key_id: string;
  sealed: Buffer;
}

/** `rows` gives the frames after the id in $1, in order. */
async function* inPages(sql: Sql, rows: string, values: unknown[]): AsyncGenerator<SealedFrame> {
  const statement = `
    SELECT id, key_id, sealed FROM (
      SELECT *, sum(octet_length(sealed)) OVER (ORDER BY id) - octet_length(sealed) AS bytes_before
      FROM (${rows} LIMIT ${PAGE_BATCHES}) page
    ) sized WHERE bytes_before < ${PAGE_BYTES} ORDER BY id`;
  for (let after: string | undefined = ''; after !== undefined;) {
    const page: SealedFrame[] = await sql.query<SealedFrame>(statement, [after, ...values]);
    yield* page;
    after = page.at(-1)?.id;
  }
}

/** Each has one delivery. */
export function heldFrames(sql: Sql, workspaceId: string): AsyncGenerator<SealedFrame> {
  const rows =
    'SELECT held_id AS id, key_id, sealed FROM evidence.held WHERE held_id > $1 AND workspace_id = $2 ORDER BY 1';
  return inPages(sql, rows, [workspaceId]);
}

/** Each is whole, so it also has the deliveries that were admitted from it, of any workspace. */
export function setAsideFrames(sql: Sql): AsyncGenerator<SealedFrame> {
  return inPages(sql, 'SELECT sha256 AS id, key_id, sealed FROM evidence.set_aside WHERE sha256 > $1 ORDER BY 1', []);
}
