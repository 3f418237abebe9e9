import type { Sql } from '#libs/postgres';

const PAGE_BATCHES = 2000;
const PAGE_BYTES = 4 * 2 ** 20;

function listing(direction: 'ASC' | 'DESC'): string {
  return `
    SELECT batch_id, bytes > 0 AS own FROM (
      SELECT *, sum(bytes) OVER (ORDER BY batch_id ${direction}) - bytes AS bytes_before FROM (
        SELECT batch_id, CASE WHEN $1 = ANY (workspace_ids) THEN octet_length(sealed) ELSE 0 END AS bytes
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
