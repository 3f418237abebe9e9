import { Injectable } from '@nestjs/common';
import { deletedRoutineOf, type LedgerEntry, Projection } from '#libs/ledger';
import { packEvidence } from '#libs/messages';
import type { Receipt } from '#libs/model';
import { Database, type Sql } from '#libs/postgres';
import { AuditTrail, isOnlyInLedger } from '../audit/audit-trail.js';
import { noteDeletion } from '../erasure/sweeps.js';
import type { NewRun } from '../queue/enqueue.js';
import { Queue } from '../queue/queue.js';
import { Wakeups } from '../queue/wakeups.js';
import { oldestUnfinishedMs } from './retention.js';
import { markDeleted } from './sweeper.js';

/** Only first receipts start a run here. Every later revision in the ledger was written by dispatch itself. */
function startsRun({ run_status, run_id, routine_id }: Receipt): boolean {
  return run_status === 'queued' && run_id !== null && routine_id !== null;
}

function queuedRuns(entries: readonly LedgerEntry[]): NewRun[] {
  const runs: NewRun[] = [];
  for (const { workspaceId, event } of entries) {
    if (event.type !== 'hookwell.evidence') continue;
    const { evidence, receipts } = event.data;
    for (const { run_id, routine_id } of receipts.filter(startsRun)) {
      const evidenceText = packEvidence(evidence);
      runs.push({ runId: run_id!, workspaceId, routineId: routine_id!, bodyBytes: evidence.body_bytes, evidenceText });
    }
  }
  return runs;
}

/** Those with new runs, and those that were changed: a change may release a hold, raise a limit or mend a target. */
function routinesToWake(entries: readonly LedgerEntry[]): { workspaceId: string; routineId: string }[] {
  const workspaces = new Map<string, string>();
  for (const { workspaceId, event } of entries) {
    if (event.type === 'hookwell.config' && event.data.routine_id) workspaces.set(event.data.routine_id, workspaceId);
    if (event.type !== 'hookwell.evidence') continue;
    for (const receipt of event.data.receipts) if (startsRun(receipt)) workspaces.set(receipt.routine_id!, workspaceId);
  }
  return [...workspaces].map(([routineId, workspaceId]) => ({ workspaceId, routineId }));
}

function hasEffect({ event }: LedgerEntry): boolean {
  return event.type === 'hookwell.evidence' ? event.data.receipts.some(startsRun) : event.type === 'hookwell.config';
}

@Injectable()
export class RunsProjection extends Projection {
  constructor(
    private readonly queue: Queue,
    private readonly wakeups: Wakeups,
    private readonly database: Database,
    private readonly audit: AuditTrail,
  ) {
    super();
  }

  commitFor(entries: readonly LedgerEntry[]): 'unsynced' | 'skipped' {
    return entries.some(hasEffect) ? 'unsynced' : 'skipped';
  }

  async apply(sql: Sql, entries: readonly LedgerEntry[]): Promise<void> {
    for (const { workspaceId, event } of entries) {
      if (event.type !== 'hookwell.config') continue;
      await noteDeletion(sql, workspaceId, event.data);
      if (isOnlyInLedger(event.data)) await this.audit.copyFromLedger(sql, workspaceId, event.data);
      const routineId = deletedRoutineOf(event);
      if (routineId) await markDeleted(sql, workspaceId, routineId);
    }
    await this.queue.enqueue(sql, queuedRuns(entries), 'ledger');
  }

  override needsBodiesFromMs(): Promise<number | undefined> {
    return oldestUnfinishedMs(this.database);
  }

  override committed(entries: readonly LedgerEntry[]): void {
    this.wakeups.call(routinesToWake(entries));
    if (entries.some(({ event }) => event.type === 'hookwell.config' && isOnlyInLedger(event.data))) this.audit.wake();
  }
}
