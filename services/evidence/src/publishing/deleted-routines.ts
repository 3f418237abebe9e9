import { Injectable } from '@nestjs/common';
import { deletedRoutineOf, type LedgerEntry, runsSubject } from '#libs/ledger';
import { Database } from '#libs/postgres';
import type { StreamWriter } from './writer.js';

export const ERASED_PER_STEP = 200;

/**
 * Keeps the runs of deleted routines out of RUNS. It erases them one by one, never by a purge of their subject: on
 * nats-server 2.9 that moves every consumer of the stream to its end, past runs that they have not read.
 */
@Injectable()
export class DeletedRoutines {
  private ids = new Set<string>();
  /** The routines that may still have runs in the stream, with the sequence at which to look for the next. */
  private readonly erasing = new Map<string, number>();

  constructor(private readonly database: Database) {}

  has(routineId: string): boolean {
    return this.ids.has(routineId);
  }

  get areErased(): boolean {
    return this.erasing.size === 0;
  }

  /** Also finds the runs that an earlier publisher had not yet erased when it stopped. */
  async load({ stream }: StreamWriter): Promise<void> {
    const rows = await this.database.query<{ routine_id: string }>('SELECT routine_id FROM evidence.deleted_routines');
    this.ids = new Set(rows.map((row) => row.routine_id));
    this.erasing.clear();
    if (rows.length === 0) return;
    for (const subject of await stream.subjects()) {
      const routineId = subject.slice(subject.lastIndexOf('.') + 1);
      if (this.ids.has(routineId)) this.erasing.set(routineId, 1);
    }
  }

  async follow(entries: readonly LedgerEntry[]): Promise<void> {
    for (const { event } of entries) {
      const routineId = deletedRoutineOf(event);
      if (!routineId) continue;
      await this.database.query('INSERT INTO evidence.deleted_routines VALUES ($1) ON CONFLICT DO NOTHING', [
        routineId,
      ]);
      this.ids.add(routineId);
      this.erasing.set(routineId, 1);
    }
  }

  /** Erases a bounded number of one routine's runs, subscribers' copies included. Gives their sequences. */
  async eraseSome(writer: StreamWriter): Promise<number[]> {
    const [next] = this.erasing;
    if (!next) return [];
    const [routineId, fromSeq] = next;
    this.erasing.delete(routineId);
    const seqs: number[] = [];
    while (seqs.length < ERASED_PER_STEP) {
      const seq = seqs.length > 0 ? seqs.at(-1)! + 1 : fromSeq;
      const message = await writer.stream.find({ seq, next_by_subj: runsSubject('*', routineId) });
      if (!message) break;
      seqs.push(message.seq);
    }
    if (seqs.length > 0) await writer.erase(seqs);
    // To the back of the queue, so that a large routine does not hold up the others.
    if (seqs.length === ERASED_PER_STEP) this.erasing.set(routineId, seqs.at(-1)! + 1);
    return seqs;
  }
}
