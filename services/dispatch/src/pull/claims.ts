import { Injectable } from '@nestjs/common';
import type { ClaimedRun } from '#libs/api';
import type { Claim } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, buildPrompt, type Decision, type JsonValue, refuse, SECOND_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { orRefuse } from '#libs/rest';
import { Wakeup } from '#libs/runtime';
import { readStoredBody } from '#libs/signatures';
import { type Backlog, hasWork, peek, soonest, tendInMs } from '../queue/peek.js';
import { type LeasedRun, Queue } from '../queue/queue.js';
import { Wakeups } from '../queue/wakeups.js';
import { headersOf } from '../targets.js';

const DEFAULT_LEASE_S = 60;
const LOOK_EVERY_MS = 5000;

/** Of bodies and instructions. An answer carries each body twice: in the prompt, and in base64. */
const CLAIM_BYTES = 2 * 2 ** 20;

function routinesFor(workspace: WorkspaceConfiguration, { routine_id, owner }: Claim): Decision<RoutineEntity[]> {
  const named = routine_id ? workspace.routines.get(routine_id) : undefined;
  if (routine_id && !named) return refuse('not_found', 'routine not found');
  if (named && named.target.type !== 'pull') {
    return refuse(
      'conflict',
      `the routine's target is ${named.target.type}, and only a pull target's runs can be claimed`,
    );
  }
  const isOwned = (routine: RoutineEntity): boolean =>
    !owner || (routine.owner?.type === owner.type && routine.owner.id === owner.id);
  const routines = named ? [named] : [...workspace.routines.values()];
  return accept(routines.filter((routine) => routine.target.type === 'pull' && !routine.hold && isOwned(routine)));
}

function claimedOf(routine: RoutineEntity, run: LeasedRun, withPrompt: boolean): ClaimedRun {
  const { evidence, stored } = run;
  const readOther = (): JsonValue | undefined =>
    readStoredBody(evidence.signature_profile, stored.body, stored.contentType);
  return {
    run_id: run.run_id,
    lease: run.lease,
    lease_expires_at: run.lease_ends_at,
    attempt: run.attempt,
    routine_id: routine.routine_id,
    prompt: withPrompt ? buildPrompt(routine, { evidence, body: stored.body, readOther }) : undefined,
    headers: headersOf(stored),
    query: stored.query ?? null,
    body_b64: stored.body.toString('base64'),
    evidence_id: evidence.evidence_id,
    delivery_id: evidence.delivery_id,
    event_type: evidence.event_type,
    received_at: evidence.received_at,
    replay_of: run.replay_of,
  };
}

/** Starts anywhere, so that one routine's backlog does not starve the others. */
function rotated<Item>(items: readonly Item[]): Item[] {
  const start = Math.floor(Math.random() * items.length);
  return [...items.slice(start), ...items.slice(0, start)];
}

@Injectable()
export class Claims {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly wakeups: Wakeups,
  ) {}

  /** `admit` is asked before each look, since a token or a routine can change while a claim waits. */
  async claim(claim: Claim, admit: () => Promise<WorkspaceConfiguration>, signal: AbortSignal): Promise<ClaimedRun[]> {
    const untilMs = performance.now() + (claim.wait_s ?? 0) * SECOND_MS;
    let workspace = await admit();
    const wakeup = new Wakeup();
    const isWanted = ([workspaceId, routineId]: [string, string]): boolean =>
      workspaceId === workspace.id && (claim.routine_id ?? routineId) === routineId;
    const stopListening = this.wakeups.listen(({ cause, routines }) => {
      if (cause !== 'revisions' && routines.some(isWanted)) wakeup.call();
    });
    try {
      while (!signal.aborted) {
        const routineIds = orRefuse(routinesFor(workspace, claim)).map(({ routine_id }) => routine_id);
        const backlogs = routineIds.length > 0 ? await peek(this.database, routineIds) : [];
        const runs = await this.take(workspace, backlogs, claim);
        const leftMs = untilMs - performance.now();
        if (runs.length > 0 || leftMs <= 0) return runs;
        const times = backlogs.flatMap((backlog) => [backlog.retry_in_ms, tendInMs(backlog)]);
        await wakeup.wait(soonest([leftMs, ...times], LOOK_EVERY_MS), signal);
        workspace = await admit();
      }
      return [];
    } finally {
      stopListening();
    }
  }

  private async take(workspace: WorkspaceConfiguration, backlogs: Backlog[], claim: Claim): Promise<ClaimedRun[]> {
    const claimed: ClaimedRun[] = [];
    const withPrompt = claim.prompt !== false;
    let maxBytes = CLAIM_BYTES;
    for (const backlog of rotated(backlogs)) {
      const routine = workspace.routines.get(backlog.routine_id);
      const max = (claim.max ?? 1) - claimed.length;
      if (max === 0 || maxBytes <= 0) break;
      if (!routine) continue;
      if (tendInMs(backlog) <= 0) await this.queue.tend(routine);
      else if (!hasWork(backlog)) continue;
      const overheadBytes = withPrompt ? (routine.instruction?.length ?? 0) : 0;
      const leaseMs = (claim.lease_s ?? DEFAULT_LEASE_S) * SECOND_MS;
      const runs = await this.queue.take(workspace.id, routine, {
        max,
        maxBytes,
        overheadBytes,
        leaseMs,
        by: 'worker',
      });
      for (const run of runs) {
        claimed.push(claimedOf(routine, run, withPrompt));
        maxBytes -= run.stored.body.length + overheadBytes;
      }
      // A claim at the same moment may have passed over a parcel of which this one has left a part.
      const cause = runs.length === max || maxBytes <= 0 ? 'runs' : 'revisions';
      if (runs.length > 0) this.wakeups.call([{ workspaceId: workspace.id, routineId: routine.routine_id }], cause);
    }
    return claimed;
  }
}
