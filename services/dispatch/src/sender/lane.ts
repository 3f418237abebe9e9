import type { RoutineEntity, Snapshot, WorkspaceConfiguration } from '#libs/config';
import type { Database } from '#libs/postgres';
import { type Logger, pause, Wakeup } from '#libs/runtime';
import { type Attempt, isPushed, type OpenTarget, type PushTarget } from '#libs/targets/attempts';
import type { Transformer } from '#libs/transforms';
import { BodyAllowance, type BodyBudget } from '../queue/budget.js';
import { hasPhase, peek, restMs } from '../queue/peek.js';
import type { LeasedRun, Queue } from '../queue/queue.js';
import { isLimited, isStopped } from '../queue/rules.js';
import type { Replies } from '../runs/replies.js';
import { runOf, type Targets } from '../targets.js';
import { attemptAfter, startTransform } from '../transforms/attempts.js';
import { judge } from './judge.js';
import { abandon, type InFlight, isLeased, LEASE_MS, type LeasedAttempt } from './in-flight.js';
import { Pace } from './pace.js';

const IDLE_MS = 30_000;
const RETRY_MS = 500;
const GATHER_MS = 10;
/** Under load, new runs wake the lane within this time, which spares it a claim on an empty queue. */
const LINGER_MS = 75;
const STOP_MS = 2000;
const MAX_CLAIMED = 500;

/** The bodies that a lane may have in flight without borrowing, and with it. A single body may be larger. */
const OWN_BYTES = 2 ** 20;
const MAX_BYTES = 16 * 2 ** 20;

export interface LaneTools {
  budget: BodyBudget;
  database: Database;
  inFlight: InFlight;
  logger: Logger;
  queue: Queue;
  replies: Replies;
  snapshot: Snapshot;
  targets: Targets;
  transformer: Transformer;
}

/** What the attempts of one claim have in common. */
interface Batch {
  routine: RoutineEntity;
  target: OpenTarget;
  isProbe: boolean;
  leasedAtMs: number;
  startedAtMs: number;
}

/** How many milliseconds to wait before the next step, unless a wake-up comes first. */
type Wait = number | 'done';

/** Sends one routine's runs. It shares no connection and no slot with another, so its target delays no other. */
export class Lane {
  readonly wakeup = new Wakeup();
  readonly pace = new Pace();
  private readonly memory: BodyAllowance;
  /** The attempts that take up a slot. */
  private readonly slots = new Set<LeasedAttempt>();
  /** How many attempts have no committed outcome yet. */
  private unsettled = 0;
  /** The version of the routine that the last step saw. */
  private routine?: RoutineEntity;
  /** The target has come back, and some stalled runs may not have been made due yet. */
  private isResuming = false;
  /** The last step would have claimed more runs if it had had the slots or the memory. */
  private isFull = false;
  private claimedAtMs = -Infinity;
  /** The size of the next body, if the last claim had no room for it, and the mean size of those that it gave. */
  private nextBytes: number | null = null;
  private meanBytes = 0;

  constructor(
    private readonly workspaceId: string,
    private readonly routineId: string,
    private readonly tools: LaneTools,
  ) {
    this.memory = new BodyAllowance(tools.budget, workspaceId, OWN_BYTES);
  }

  /** Ends with the leader's term, with the routine, or when there has been nothing to do for a while. */
  async run(term: AbortSignal): Promise<void> {
    for (let failing = false; !term.aborted;) {
      try {
        const wait = await this.step(term);
        failing = false;
        if (wait === 'done') break;
        if (wait <= 0) continue;
        this.memory.trim();
        await this.wakeup.wait(Math.min(Math.ceil(wait), IDLE_MS), term);
      } catch (err) {
        if (!failing) this.tools.logger.warn({ err, routine_id: this.routineId }, 'runs cannot be sent at the moment');
        failing = true;
        this.memory.trim();
        await pause(RETRY_MS, term);
      }
    }
    const timer = setTimeout(() => this.slots.forEach(abandon), term.aborted ? STOP_MS : 0);
    while (this.unsettled > 0) await pause(GATHER_MS);
    clearTimeout(timer);
    this.memory.trim();
  }

  private async step(term: AbortSignal): Promise<Wait> {
    const { workspaceId, tools } = this;
    const configuration = tools.snapshot.current;
    if (!configuration) return RETRY_MS;
    const workspace = configuration.workspaces.get(workspaceId);
    const routine = workspace?.routines.get(this.routineId);
    if (!workspace || !routine) return 'done';
    if (!isStopped(routine) && isPushed(routine.target)) return this.send(workspace, routine, routine.target, term);
    this.isFull = true;
    if (isStopped(routine) || routine.target.type !== 'stream') return this.slots.size > 0 ? IDLE_MS : 'done';
    const published = await tools.queue.change({ kind: 'publish', workspaceId, rules: routine });
    return published.length > 0 ? 0 : this.rest(routine);
  }

  private async send(
    workspace: WorkspaceConfiguration,
    routine: RoutineEntity,
    settings: PushTarget,
    term: AbortSignal,
  ): Promise<Wait> {
    const { workspaceId, pace, slots, memory, tools } = this;
    const target = await tools.targets.of(workspace, routine, settings);
    if (this.routine !== routine) await this.adopt(routine);
    if (this.isResuming)
      this.isResuming = (await tools.queue.change({ kind: 'resume', routineId: this.routineId })).length > 0;

    const limits = { concurrency: routine.concurrency, ratePerS: target.ratePerS, hasKeys: routine.order_by !== null };
    const { max: free, probe, waitMs } = pace.allow(performance.now(), slots.size, limits);
    const max = Math.min(free, MAX_CLAIMED);
    this.isFull = true;
    if (max === 0) return waitMs ?? IDLE_MS;
    // While most slots are busy, the few that are free can wait a moment for more.
    const earlyMs = this.claimedAtMs + GATHER_MS - performance.now();
    if (max < slots.size && earlyMs > 0) return earlyMs;
    if (!this.reserve(max)) return this.awaitMemory(term);

    this.isFull = false;
    const leasedAtMs = performance.now();
    const demand = { by: 'sender', max, maxBytes: memory.roomBytes, leaseMs: LEASE_MS, probe } as const;
    const { runs, nextBytes } = await tools.queue.claim(workspaceId, routine, demand);
    this.nextBytes = nextBytes;
    this.isFull = runs.length === max || nextBytes !== null;
    // A process that was frozen here must not send what another replica may have sent since.
    if (runs.length > 0 && isLeased({ leasedAtMs })) {
      this.claimedAtMs = performance.now();
      pace.started(runs.length, probe);
      const batch = { routine, target, isProbe: probe !== undefined, leasedAtMs, startedAtMs: this.claimedAtMs };
      const heldBytes = memory.heldBytes;
      for (const run of runs) void this.attempt(run, batch);
      this.meanBytes = (memory.heldBytes - heldBytes) / runs.length;
      memory.trim();
      return this.isFull || this.isResuming ? 0 : LINGER_MS;
    }
    if (nextBytes !== null) return 0;
    const wait = await this.rest(routine);
    return probe?.orRetry === false && wait !== 'done' ? Math.min(wait, pace.retryProbeAtMs - performance.now()) : wait;
  }

  /** A change of the routine may have mended its target. A new lane learns from the queue that the target was down. */
  private async adopt(routine: RoutineEntity): Promise<void> {
    const [backlog] = this.routine ? [] : await peek(this.tools.database, [this.routineId]);
    if (backlog && hasPhase(backlog, 'stalled')) this.pace.assumeDown(performance.now());
    this.pace.tryNow();
    this.routine = routine;
  }

  /** Borrows memory for this many runs, where it can. Returns false if there is no room even for the next. */
  private reserve(count: number): boolean {
    const { memory, nextBytes } = this;
    const leftBytes = MAX_BYTES - memory.heldBytes;
    if (nextBytes !== null && nextBytes > leftBytes && memory.heldBytes > 0) return false;
    const likelyBytes = Math.ceil(count * Math.max(this.meanBytes, nextBytes ?? 0));
    memory.tryReserve(Math.max(Math.min(likelyBytes, leftBytes), nextBytes ?? 0));
    return (nextBytes ?? 0) <= memory.roomBytes;
  }

  /** The lane's own attempts free memory as they end. With none under way, it takes its turn to borrow. */
  private async awaitMemory(term: AbortSignal): Promise<number> {
    if (this.memory.heldBytes > 0) return IDLE_MS;
    await this.memory.reserve(this.nextBytes ?? 0, term);
    return 0;
  }

  private async rest(routine: RoutineEntity): Promise<Wait> {
    const [backlog] = await peek(this.tools.database, [this.routineId]);
    if (backlog) return restMs(backlog, routine);
    return this.unsettled === 0 && performance.now() - this.claimedAtMs > IDLE_MS ? 'done' : IDLE_MS;
  }

  private async attempt(run: LeasedRun, { routine, target, isProbe, leasedAtMs, startedAtMs }: Batch): Promise<void> {
    const { workspaceId, routineId, tools } = this;
    const { run_id: runId, lease } = run;
    const bytes = run.stored.body.length;
    const attempt: LeasedAttempt = { workspaceId, runId, lease, request: undefined, bytes, leasedAtMs };
    let holdsSlot = true;
    this.unsettled++;
    this.slots.add(attempt);
    this.memory.hold(bytes);
    tools.inFlight.attempts.add(attempt);
    try {
      attempt.request = routine.transform
        ? this.transformed(attempt, run, routine, target)
        : target.attempt(runOf(run));
      const outcome = await attempt.request.outcome;
      // A Set's outgrown tables keep their items until a full collection, and would keep each request with them.
      attempt.request = undefined;
      if (attempt.abandoned) return;
      const next = judge(outcome, run, target, this.pace, startedAtMs);
      if (isProbe && !this.pace.isDown) this.isResuming = true;
      const status = next.run === 'succeeded' || next.run === 'cancelled' ? next.run : 'failed';
      const { httpStatus: http_status, error } = outcome;
      const duration_ms = Math.round(performance.now() - startedAtMs);
      const line = { routine_id: routineId, run_id: runId, attempt: run.attempt, duration_ms, http_status, error };
      tools.logger[status === 'failed' ? 'info' : 'debug'](line, `attempt ${status}`);
      // The next run need not wait for this one's commit unless a limit is counted there, or a retry must be seen.
      holdsSlot = status === 'failed' || isProbe || isLimited(routine);
      if (!holdsSlot) this.free(attempt);
      const reply = outcome.reply && (await tools.replies.seal(runId, outcome.reply));
      const sent = outcome.sent && (await tools.replies.sealSent(runId, outcome.sent));
      const note = { status, duration_ms, http_status, error, reply, sent } as const;
      await tools.inFlight.settle(attempt, { workspaceId, runId, lease, note, next }, holdsSlot);
    } catch (err) {
      tools.logger.warn({ err, run_id: runId }, "an attempt's outcome could not be recorded");
    } finally {
      tools.inFlight.attempts.delete(attempt);
      if (isProbe) this.pace.probeEnded();
      this.free(attempt);
      this.unsettled--;
      if (holdsSlot) this.wakeup.call();
    }
  }

  /** The transform's result is in memory beside the event, so it counts too. */
  private transformed(attempt: LeasedAttempt, run: LeasedRun, routine: RoutineEntity, target: OpenTarget): Attempt {
    return attemptAfter(
      startTransform(this.tools.transformer, this.workspaceId, routine, run),
      run,
      target,
      (bytes) => {
        attempt.bytes += bytes;
        this.memory.hold(bytes);
      },
    );
  }

  private free(attempt: LeasedAttempt): void {
    if (!this.slots.delete(attempt)) return;
    this.memory.release(attempt.bytes);
    if (this.isFull) this.wakeup.call();
  }
}
