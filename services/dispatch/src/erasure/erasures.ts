import { Injectable } from '@nestjs/common';
import { type BodyErasure, ERASE_BODIES, isErasingFromStream, ledgerPositions } from '#libs/bodies';
import { JetStreamClient } from '#libs/jetstream';
import { EVIDENCE_ID, HELD_ID } from '#libs/model';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { Received } from '../catch-up/received.js';
import { Queue } from '../queue/queue.js';
import { runsOfEvidence } from '../runs/rows.js';
import { stripRuns } from './runs.js';

/** The most ids in one erasure, which keeps its messages and its audit event small. */
export const IDS_PER_ERASURE = 1000;

const POLL_MS = 50;

/** A row of `dispatch.erasures`. */
export interface PendingErasure extends BodyErasure {
  number: number;
  /** Its source's retention period has passed, so its unfinished runs fail as expired. Otherwise they are cancelled. */
  expired: boolean;
}

/** Throws when the signal aborts. */
export async function until(signal: AbortSignal, isDone: () => Promise<boolean>): Promise<void> {
  while (!(await isDone())) {
    await pause(POLL_MS, signal);
    signal.throwIfAborted();
  }
}

/**
 * Erases bodies from everywhere. An erasure is stored before its first step and deleted after its last, and every step
 * can be repeated, so the leader finishes what a crash has left.
 */
@Injectable()
export class Erasures {
  constructor(
    private readonly database: Database,
    private readonly evidence: JetStreamClient,
    private readonly queue: Queue,
    private readonly received: Received,
  ) {}

  async begin(erasure: Omit<PendingErasure, 'number'>): Promise<PendingErasure> {
    const [stored] = await this.database.query<PendingErasure>(
      'INSERT INTO dispatch.erasures (workspace_id, ids, expired) VALUES ($1, $2, $3) RETURNING *',
      [erasure.workspace_id, erasure.ids, erasure.expired],
    );
    return stored!;
  }

  /** Afterwards only the RUNS stream may still have the bodies, and evidence has stored that it must erase them there. */
  async finish(erasure: PendingErasure, signal: AbortSignal): Promise<void> {
    const { workspace_id } = erasure;
    await this.received.noteHeld(
      workspace_id,
      erasure.ids.filter((id) => HELD_ID.test(id)),
    );
    for (let { ids } = erasure; ids.length > 0; signal.throwIfAborted())
      ids = await this.evidence.ask<string[]>(ERASE_BODIES, { workspace_id, ids } satisfies BodyErasure);
    await this.untilRunsAreQueued(workspace_id, signal);
    await this.endRuns(erasure);
    await this.database.query('DELETE FROM dispatch.erasures WHERE number = $1', [erasure.number]);
  }

  /** Finishes the oldest erasure that is stored, and says whether there was one. */
  async finishOldest(signal: AbortSignal): Promise<boolean> {
    const [oldest] = await this.database.query<PendingErasure>(
      'SELECT * FROM dispatch.erasures ORDER BY number LIMIT 1',
    );
    if (oldest) await this.finish(oldest, signal);
    return oldest !== undefined;
  }

  untilOutOfStream(ids: readonly string[], signal: AbortSignal): Promise<void> {
    return until(signal, async () => !(await isErasingFromStream(this.database, ids)));
  }

  /** Dispatch follows the ledger, and may not yet have read these events. */
  private async untilRunsAreQueued(workspaceId: string, signal: AbortSignal): Promise<void> {
    const { head } = await ledgerPositions(this.database, workspaceId);
    await until(signal, async () => {
      const [read] = await this.database.query<{ position: number }>(
        'SELECT position FROM dispatch.positions WHERE workspace_id = $1',
        [workspaceId],
      );
      return (read?.position ?? 0) >= head;
    });
  }

  /** Looks again until every run is stripped, since one may be retried or replayed between the two statements. */
  private async endRuns({ workspace_id, ids, expired }: PendingErasure): Promise<void> {
    const evidenceIds = ids.filter((id) => EVIDENCE_ID.test(id));
    const stripped = new Set<string>();
    while (evidenceIds.length > 0) {
      const runIds = (await runsOfEvidence(this.database, evidenceIds))
        .filter((run) => run.workspace_id === workspace_id && !stripped.has(run.run_id))
        .map(({ run_id }) => run_id);
      if (runIds.length === 0) return;
      await this.queue.change({ kind: expired ? 'expire named' : 'cancel', runIds });
      for (const runId of await stripRuns(this.database, runIds)) stripped.add(runId);
    }
  }
}
