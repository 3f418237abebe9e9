import { MAX_ORDINALS, receiptIdOf, runIdOf } from '#libs/model';
import { lines, type Sql } from '#libs/postgres';
import { enqueue, type NewRun } from '../queue/enqueue.js';
import { list } from '../queue/fragments.js';

/** A delivery's first receipts take the ordinals below this, since no workspace can have more routines. */
const FIRST_LATER_ORDINAL = 256;

export type LaterRun = Omit<NewRun, 'runId'>;

/** Queues more runs of events that are in the ledger already, each with a receipt of its own. Gives those that it made. */
export async function addRuns(sql: Sql, wanted: readonly LaterRun[]): Promise<NewRun[]> {
  if (wanted.length === 0) return [];
  const taken = await sql.query<{ evidence_id: string; next: number }>(
    `INSERT INTO dispatch.ordinals AS stored
     SELECT id, ${FIRST_LATER_ORDINAL - 1} + count(*) FROM unnest(${list('$1')}) id GROUP BY id ORDER BY id
     ON CONFLICT (evidence_id) DO UPDATE SET ordinal = stored.ordinal + excluded.ordinal - ${FIRST_LATER_ORDINAL - 1}
     RETURNING evidence_id, ordinal AS next`,
    [lines(wanted.map(({ evidence }) => evidence.evidence_id))],
  );
  const ordinals = new Map(taken.map((row) => [row.evidence_id, row]));
  const runs = wanted.flatMap((run) => {
    const { evidence_id } = run.evidence;
    const ordinal = ordinals.get(evidence_id)!.next--;
    return ordinal < MAX_ORDINALS ? { ...run, runId: runIdOf(receiptIdOf(evidence_id, ordinal)) } : [];
  });
  await enqueue(sql, runs);
  return runs;
}
