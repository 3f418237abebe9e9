import { setImmediate } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import type { ClaimedRun } from '#libs/api';
import type { Claim } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, buildPrompt, type Decision, type JsonValue, refuse, SECOND_MS } from '#libs/model';
import { Database } from '#libs/postgres';
import { orRefuse } from '#libs/rest';
import { abortAfter, Wakeup } from '#libs/runtime';
import { readStoredBody } from '#libs/signatures';
import type { BodyAllowance } from '../queue/budget.js';
import type { Leased } from '../queue/claim.js';
import { type Backlog, claimInMs, lapseInMs, peek, restMs, soonest } from '../queue/peek.js';
import { type LeasedRun, Queue } from '../queue/queue.js';
import { isStopped } from '../queue/rules.js';
import { Wakeups } from '../queue/wakeups.js';
import { headersOf } from '../targets.js';
import { type TransformedRun, WorkerTransforms } from '../transforms/for-workers.js';

const DEFAULT_LEASE_S = 60;
const LOOK_EVERY_MS = 5000;
/** How long past its wait a claim may go on looking for a run that its transform lets through. */
const OVERTIME_MS = 2000;

/** Of bodies and instructions. An answer carries each body twice: in the prompt, and in base64. */
const CLAIM_BYTES = 2 * 2 ** 20;

/** The memory that a claim need not borrow: its last run may take it past `CLAIM_BYTES`. */
export const CLAIM_OWN_BYTES = 2 * CLAIM_BYTES;

interface Taken {
  runs: ClaimedRun[];
  /** Some routine's queue was claimed from, so its backlog is no longer as it was seen. */
  hasClaimed: boolean;
  /** The size of a body for which there was no memory. */
  lackedBytes: number | null;
  /** A transform ended runs that were leased, so others may wait behind them. */
  hasDropped: boolean;
}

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
  return accept(
    routines.filter((routine) => routine.target.type === 'pull' && !isStopped(routine) && isOwned(routine)),
  );
}

function claimedOf(routine: RoutineEntity, run: TransformedRun, withPrompt: boolean): ClaimedRun {
  const { evidence, stored, transformed } = run;
  const { body, query } = transformed ?? stored;
  const isTransformed = transformed !== undefined;
  const readOther = (): JsonValue | undefined =>
    transformed ? undefined : readStoredBody(evidence.signature_profile, stored.body, stored.contentType);
  return {
    run_id: run.run_id,
    lease: run.lease,
    lease_expires_at: run.lease_ends_at,
    attempt: run.attempt,
    routine_id: routine.routine_id,
    prompt: withPrompt ? buildPrompt(routine, { evidence, body, isTransformed, readOther }) : undefined,
    headers: transformed?.headers ?? headersOf(stored),
    query: query ?? null,
    body_b64: body.toString('base64'),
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
    private readonly transforms: WorkerTransforms,
    private readonly wakeups: Wakeups,
  ) {}

  /** `admit` is asked before each look, since a token or a routine can change while a claim waits. */
  async claim(
    claim: Claim,
    admit: () => Promise<WorkspaceConfiguration>,
    memory: BodyAllowance,
    signal: AbortSignal,
  ): Promise<ClaimedRun[]> {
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
        const { runs, hasClaimed, lackedBytes, hasDropped } = await this.take(workspace, backlogs, claim, memory);
        memory.trim();
        const leftMs = untilMs - performance.now();
        if (runs.length > 0 || leftMs <= (hasDropped ? -OVERTIME_MS : 0)) return runs;
        const times = (hasClaimed ? await peek(this.database, routineIds) : backlogs).flatMap((backlog) => [
          restMs(backlog, workspace.routines.get(backlog.routineId)!),
          lapseInMs(backlog),
        ]);
        const waitMs = soonest([leftMs, ...times], LOOK_EVERY_MS);
        if (hasDropped) await setImmediate();
        else if (lackedBytes === null) await wakeup.wait(waitMs, signal);
        else await memory.reserve(lackedBytes, abortAfter(Math.ceil(leftMs), signal));
        workspace = await admit();
      }
      return [];
    } finally {
      stopListening();
    }
  }

  private async take(
    { id: workspaceId, routines }: WorkspaceConfiguration,
    backlogs: Backlog[],
    claim: Claim,
    memory: BodyAllowance,
  ): Promise<Taken> {
    const taken: Taken = { runs: [], hasClaimed: false, lackedBytes: null, hasDropped: false };
    const withPrompt = claim.prompt !== false;
    const leaseMs = (claim.lease_s ?? DEFAULT_LEASE_S) * SECOND_MS;
    let enoughBytes = CLAIM_BYTES;
    for (const backlog of rotated(backlogs)) {
      const routine = routines.get(backlog.routineId)!;
      const max = (claim.max ?? 1) - taken.runs.length;
      if (max === 0 || enoughBytes <= 0) break;
      // The leases that are taken already must not run down while a slow transform works.
      if (taken.runs.length > 0 && this.transforms.isCostly(routine)) continue;
      if (lapseInMs(backlog) <= 0) await this.queue.change({ kind: 'lapse', workspaceId, rules: routine });
      else if (claimInMs(backlog, routine) > 0) continue;
      const overheadBytes = withPrompt ? (routine.instruction?.length ?? 0) : 0;
      const demand = {
        by: 'worker',
        max: this.transforms.isCostly(routine) ? 1 : max,
        leaseMs,
        enoughBytes,
        overheadBytes,
      } as const;
      const lease = (): Promise<Leased<LeasedRun>> =>
        this.queue.claim(workspaceId, routine, { ...demand, maxBytes: memory.roomBytes });
      let { runs, nextBytes } = await lease();
      if (runs.length + taken.runs.length === 0 && nextBytes !== null && memory.tryReserve(nextBytes))
        ({ runs, nextBytes } = await lease());
      taken.hasClaimed = true;
      taken.lackedBytes ??= nextBytes;
      const given: TransformedRun[] =
        routine.transform && runs.length > 0 ? await this.transforms.apply(workspaceId, routine, runs) : runs;
      taken.hasDropped ||= given.length < runs.length;
      for (const run of given) {
        const { body } = run.transformed ?? run.stored;
        taken.runs.push(claimedOf(routine, run, withPrompt));
        memory.hold(body.length);
        enoughBytes -= body.length + overheadBytes;
      }
      // A claim at the same moment may have skipped runs that this one had locked and then left.
      const mayHaveLeft = enoughBytes <= 0 || nextBytes !== null;
      if (runs.length > 0) this.wakeups.call([backlog], mayHaveLeft ? 'runs' : 'revisions');
    }
    return taken;
  }
}
