import { packEvidence } from '#libs/messages';
import { type Evidence, MAX_ORDINALS, receiptIdOf, runIdOf } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import type { NewRun } from '../queue/enqueue.js';
import { list } from '../queue/fragments.js';

/** A delivery's first receipts take the ordinals below this, since no workspace can have more routines. */
const FIRST_LATER_ORDINAL = 256;

export type LaterRun = Pick<NewRun, 'workspaceId' | 'routineId' | 'replayOf'> & { evidence: Evidence };

/** Numbers more runs of events that are in the ledger already. Leaves out those whose event has used up its ordinals. */
export async function withRunIds(sql: Sql, wanted: readonly LaterRun[]): Promise<NewRun[]> {
  if (wanted.length === 0) return [];
  const taken = await sql.query<{ evidence_id: string; next: number }>(
    `INSERT INTO dispatch.ordinals AS stored
     SELECT id, ${FIRST_LATER_ORDINAL - 1} + count(*) FROM unnest(${list('$1')}) id GROUP BY id ORDER BY id
     ON CONFLICT (evidence_id) DO UPDATE SET ordinal = stored.ordinal + excluded.ordinal - ${FIRST_LATER_ORDINAL - 1}
     RETURNING evidence_id, ordinal AS next`,
    [lines(wanted.map(({ evidence }) => evidence.evidence_id))],
  );
  const ordinals = new Map(taken.map((row) => [row.evidence_id, row]));
  return wanted.flatMap(({ evidence, ...run }) => {
    const { evidence_id, body_bytes: bodyBytes } = evidence;
    const ordinal = ordinals.get(evidence_id)!.next--;
    if (ordinal >= MAX_ORDINALS) return [];
    return {
      ...run,
      runId: runIdOf(receiptIdOf(evidence_id, ordinal)),
      bodyBytes,
      evidenceText: packEvidence(evidence),
    };
  });
}
