import { Controller, Param } from '@nestjs/common';
import type { Answer, Attempt, SentRequest } from '#libs/api';
import type { WorkspaceConfiguration } from '#libs/config';
import { MASKED, permits, placeOfRun, type Receipt, RUN_ID } from '#libs/model';
import { Database } from '#libs/postgres';
import { found, maskOf, type Member, Operation, Who } from '#libs/rest';
import { sentTo } from '#libs/targets/attempts';
import { Archive } from '../archive/archive.js';
import { AuditTrail } from '../audit/audit-trail.js';
import type { StoredAttempt } from '../queue/settle.js';
import { headersOf } from '../targets.js';
import { TRANSFORM_FAILED } from '../transforms/attempts.js';
import { Replies } from './replies.js';
import { factOf, RUN_COLUMNS, type RunRow } from './rows.js';
import { shownOf } from './sent.js';

type RepliesShown = 'shown' | 'masked' | 'none';

/** A reply, or a transform's result, can quote a masked value in any form. So they are masked whole. */
function repliesFor(who: Member, receipt: Receipt): RepliesShown {
  if (!permits(who.actor.role, 'body.read')) return 'none';
  return maskOf(who, receipt).length > 0 ? 'masked' : 'shown';
}

@Controller()
export class RunsController {
  constructor(
    private readonly database: Database,
    private readonly archive: Archive,
    private readonly replies: Replies,
    private readonly audit: AuditTrail,
  ) {}

  @Operation('readRun')
  async read(@Who() who: Member, @Param('run_id') given: string): Promise<Answer<'readRun'>> {
    const { workspace } = who;
    const runId = found(RUN_ID.exec(given)?.[0], 'run');
    const [row] = await this.database.query<RunRow & { history: string[] | null; next_attempt_at: Date | null }>(
      `SELECT ${RUN_COLUMNS}, history, next_attempt_at FROM dispatch.all_runs
       WHERE run_id = $1 AND (workspace_id || '') = $2 AND (routine_id || '') = ANY ($3)`,
      [runId, workspace.id, [...workspace.routines.keys()]],
    );
    // A run that went straight to the stream, or that dispatch has not read from the ledger yet, has no row.
    const [event] = row ? [] : await this.archive.byId(workspace, [placeOfRun(runId).evidenceId], 'with erased');
    const receipt = found(row ? factOf(row).receipt : event?.receipts.find(({ run_id }) => run_id === runId), 'run');
    const replies = repliesFor(who, receipt);
    const history = await Promise.all((row?.history ?? []).map((text) => this.attemptOf(runId, text, replies)));
    const last = history.at(-1);
    if (replies === 'shown' && last?.status === 'failed') last.sent ??= await this.rebuild(workspace, receipt, last);
    if (replies === 'shown' && history.some(({ reply, sent }) => reply ?? sent)) {
      const read = { routine_id: receipt.routine_id!, evidence_ids: [receipt.evidence_id] };
      await this.audit.recordRead(who, { action: 'replies.read', ...read, selection: { run_ids: [runId] } });
    }
    return {
      ...receipt,
      replay_of: receipt.replay_of ?? null,
      next_attempt_at: row?.next_attempt_at?.toISOString() ?? null,
      history,
    };
  }

  /** Nothing is recorded of an event that went as it arrived, since its request follows from what is stored. */
  private async rebuild(
    workspace: WorkspaceConfiguration,
    receipt: Receipt,
    attempt: Attempt,
  ): Promise<SentRequest | null> {
    const routine = workspace.routines.get(receipt.routine_id!);
    if (routine?.target.type !== 'http' || routine.target.format || routine.transform) return null;
    if (attempt.error === TRANSFORM_FAILED) return null;
    const [event] = await this.archive.byId(workspace, [receipt.evidence_id]);
    if (!event) return null;
    const { body, query } = event.stored;
    return { ...shownOf(sentTo(routine.target, { body, query, headers: headersOf(event.stored) })), rebuilt: true };
  }

  private async attemptOf(runId: string, text: string, replies: RepliesShown): Promise<Attempt> {
    const [attempt, endedAtMs, runningForMs, note, sealedSent = note.sent] = JSON.parse(text) as StoredAttempt;
    const { status, duration_ms = runningForMs, http_status = null, error = null } = note;
    let reply = replies === 'masked' && note.reply ? MASKED : null;
    if (replies === 'shown' && note.reply) reply = await this.replies.open(runId, note.reply);
    const sent = replies === 'shown' && sealedSent ? await this.replies.openSent(runId, sealedSent) : null;
    const started_at = new Date(endedAtMs - duration_ms).toISOString();
    return { attempt, started_at, duration_ms, status, http_status, error, reply, sent };
  }
}
