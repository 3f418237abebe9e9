import { Injectable } from '@nestjs/common';
import { deletedRoutineOf, evidenceText, type LedgerEntry, Projection } from '#libs/ledger';
import { Database, type Sql } from '#libs/postgres';
import { noteDeletion } from '../erasure/sweeps.js';
import type { NewRun } from '../queue/enqueue.js';
import { Queue } from '../queue/queue.js';
import { Wakeups } from '../queue/wakeups.js';
import { oldestUnfinishedMs } from './retention.js';
import { markDeleted } from './sweeper.js';

/** Only first receipts start a run here. Every later revision in the ledger was written by dispatch itself. */
function queuedRuns(entries: readonly LedgerEntry[]): NewRun[] {
  const runs: NewRun[] = [];
  for (const { workspaceId, event, line } of entries) {
    if (event.type !== 'hookwell.evidence') continue;
    for (const { run_id: runId, run_status, routine_id: routineId } of event.data.receipts) {
      if (run_status !== 'queued' || !runId || !routineId) continue;
      const bodyBytes = event.data.evidence.body_bytes;
      runs.push({ runId, workspaceId, routineId, bodyBytes, evidenceText: evidenceText(line) });
    }
  }
  return runs;
}

/** A change may release a hold, raise a limit or mend a target. */
function changedRoutines(entries: readonly LedgerEntry[]): { workspaceId: string; routineId: string }[] {
  return entries.flatMap(({ workspaceId, event }) =>
    event.type === 'hookwell.config' && event.data.routine_id ? { workspaceId, routineId: event.data.routine_id } : [],
  );
}

@Injectable()
export class RunsProjection extends Projection {
  constructor(
    private readonly queue: Queue,
    private readonly wakeups: Wakeups,
    private readonly database: Database,
  ) {
    super();
  }

  async apply(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
    for (const { workspaceId, event } of entries) {
      if (event.type !== 'hookwell.config') continue;
      await noteDeletion(sql, workspaceId, event.data);
      const routineId = deletedRoutineOf(event);
      if (routineId) await markDeleted(sql, workspaceId, routineId);
    }
    await this.queue.enqueue(sql, queuedRuns(entries), 'ledger');
  }

  override needsBodiesFromMs(): Promise<number | undefined> {
    return oldestUnfinishedMs(this.database);
  }

  override committed(entries: readonly LedgerEntry[]): void {
    this.wakeups.call([...queuedRuns(entries), ...changedRoutines(entries)]);
  }
}
