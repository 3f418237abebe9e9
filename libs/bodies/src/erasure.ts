import { type Batch, type DeliveryFact, encodeFrame, NO_BODY } from '#libs/messages';
import { evidenceIdAt } from '#libs/model';
import type { Sql } from '#libs/postgres';

/** Evidence takes a `BodyErasure`, erases as much as it can in a second, and answers with the ids that are left. */
export const ERASE_BODIES = 'hookwell.bodies.erase';

export interface BodyErasure {
  workspace_id: string;
  /** Of evidence, and of held deliveries. */
  ids: string[];
}

export interface ErasedBodies {
  workspaceId: string;
  evidenceIds: ReadonlySet<string>;
}

/** What stays is what the ledger says as well. It lets a reader tell an erased body from one that was never kept. */
function erasedFact(fact: DeliveryFact): DeliveryFact {
  return { ...fact, erased: true, identities: [], content_type: null, headers: {}, query: undefined };
}

/** Every delivery keeps its place, which its id names. Undefined if there is nothing to erase. */
export function frameWithout(batch: Batch, { workspaceId, evidenceIds }: ErasedBodies): Buffer | undefined {
  const facts = batch.facts.map((fact, index) =>
    fact?.kind === 'delivery' &&
    fact.workspace_id === workspaceId &&
    !fact.erased &&
    evidenceIds.has(evidenceIdAt(batch.id, index))
      ? erasedFact(fact)
      : fact,
  );
  const isKept = facts.map((fact, index) => fact === batch.facts[index]);
  if (!isKept.includes(false)) return undefined;
  const bodies = batch.bodies.map((body, index) => (isKept[index] ? body : NO_BODY));
  return encodeFrame(
    batch.id,
    batch.replyTo,
    facts.map((fact) => JSON.stringify(fact)),
    bodies,
  );
}

/** Whether the RUNS stream may still hold one of these erased bodies. */
export async function isErasingFromStream(sql: Sql, evidenceIds: readonly string[]): Promise<boolean> {
  const rows = await sql.query('SELECT FROM evidence.stream_erasures WHERE evidence_id = ANY ($1) LIMIT 1', [
    evidenceIds,
  ]);
  return rows.length > 0;
}

/** Where the workspace's ledger ends, and how much of it every stream has been given. */
export async function ledgerPositions(sql: Sql, workspaceId: string): Promise<{ head: number; published: number }> {
  const [positions] = await sql.query<{ head: number; published: number }>(
    `SELECT coalesce((SELECT position FROM evidence.heads WHERE workspace_id = $1), 0) AS head,
       coalesce((SELECT min(position) FROM evidence.published WHERE workspace_id = $1), 0) AS published`,
    [workspaceId],
  );
  return positions!;
}
