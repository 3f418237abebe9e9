import type { RoutineEntity, Snapshot } from '#libs/config';
import type { Database } from '#libs/postgres';
import { type Logger, pause, Wakeup, within } from '#libs/runtime';
import { type Attempt, isPushed, type OpenTarget, type PushTarget } from '#libs/targets/attempts';
import { hurryStalled, releaseToStream } from '../queue/changes.js';
import { peek } from '../queue/peek.js';
import { isLimited, type LeasedRun, type Queue } from '../queue/queue.js';
import { unpack } from '../queue/unpack.js';
import type { Wakeups } from '../queue/wakeups.js';
import type { Replies } from '../runs/replies.js';
import { runOf, type Targets } from '../targets.js';
import { judge } from './attempt.js';
import { drop, type Flight, type Flights, isLeased, LEASE_MS } from './flights.js';
import { Pace } from './pace.js';

const IDLE_MS = 30_000;
const RETRY_MS = 500;
const GATHER_MS = 10;
/** Under load, new runs wake the lane within this time, which spares it a look at an empty queue. */
const LINGER_MS = 75;
const TOGETHER_MS = 200;
const STOP_MS = 2000;
const MAX_TAKEN = 500;
const LANE_BYTES = 16 * 2 ** 20;

/** Past this in all lanes together, each sends one run at a time, so slow targets cannot use up memory or block others. */
const REPLICA_BYTES = 128 * 2 ** 20;

export interface LaneTools {
  database: Database;
  targets: Targets;
  flights: Flights;
  logger: Logger;
  queue: Queue;
  replies: Replies;
  snapshot: Snapshot;
  wakeups: Wakeups;
}

/** The attempts that were begun together. */
interface Volley {
  routine: RoutineEntity;
  target: OpenTarget;
  probe: boolean;
  leasedAtMs: number;
  startedAtMs: number;
  /** Resolves when all have their answers, or after a moment. A parcel is cheapest to end in one statement. */
  allAnswered: Promise<unknown>;
}

/** Sends one routine's runs. It shares no connection and no slot with another, so its target delays no other. */
export class Lane {
  readonly wakeup = new Wakeup();
  readonly pace = new Pace();
  private readonly open = new Set<Flight>();
  /** Attempts whose end is not yet committed. */
  private unfinished = 0;
  private sentTo?: RoutineEntity;
  private cameBack = false;
  /** The last step would have taken more runs if it had had room. */
  private wantsRoom = false;
  private tookAtMs = -Infinity;

  constructor(
    private readonly workspaceId: string,
    private readonly routineId: string,
    private readonly tools: LaneTools,
  ) {}

  /** Ends with the term, with the routine, or when there has been nothing to do for a while. */
  async run(term: AbortSignal): Promise<void> {
    for (let failing = false; !term.aborted;) {
      try {
        const waitMs = await this.step();
        failing = false;
        if (waitMs === 'done') break;
        if (waitMs > 0) await this.wakeup.wait(Math.min(Math.ceil(waitMs), IDLE_MS), term);
      } catch (err) {
        if (!failing) this.tools.logger.warn({ err, routine_id: this.routineId }, 'runs cannot be sent at the moment');
        failing = true;
        await pause(RETRY_MS, term);
      }
    }
    const timer = setTimeout(() => this.open.forEach(drop), term.aborted ? STOP_MS : 0);
    while (this.unfinished > 0) await pause(GATHER_MS);
    clearTimeout(timer);
  }

  /** Gives how long to wait before the next step, unless something happens first. */
  private async step(): Promise<number | 'done'> {
    const { database, snapshot, wakeups } = this.tools;
    const configuration = snapshot.current;
    if (!configuration) return RETRY_MS;
    const routine = configuration.workspaces.get(this.workspaceId)?.routines.get(this.routineId);
    if (!routine) return 'done';
    if (isPushed(routine.target) && !routine.hold) return this.send(routine, routine.target);
    if (routine.target.type === 'stream' && !routine.hold) {
      await unpack(database, 'routine', this.routineId);
      const released = await releaseToStream(database, this.routineId);
      wakeups.call(released, 'revisions');
      if (released.length > 0) return 0;
    }
    this.wantsRoom = true;
    return this.open.size > 0 ? IDLE_MS : 'done';
  }

  private async send(routine: RoutineEntity, settings: PushTarget): Promise<number | 'done'> {
    const { database, targets, flights, queue } = this.tools;
    const { pace, open } = this;
    const target = await targets.of(this.workspaceId, routine, settings);
    if (!this.sentTo && (await peek(database, [this.routineId]))[0]?.stalled) pace.assumeDown(performance.now());
    if (this.sentTo !== routine) pace.tryNow();
    this.sentTo = routine;
    if (this.cameBack) this.cameBack = await hurryStalled(database, this.routineId);

    const limits = { concurrency: routine.concurrency, ratePerS: target.ratePerS };
    const { max, probe, waitMs } = pace.allow(performance.now(), open.size, limits);
    let maxBytes = flights.bytes > REPLICA_BYTES ? 1 : LANE_BYTES;
    for (const flight of open) maxBytes -= flight.bytes;
    this.wantsRoom = true;
    if (max === 0 || maxBytes <= 0) return waitMs ?? IDLE_MS;
    // While most slots are busy, the few that are free can wait a moment for more.
    const earlyMs = this.tookAtMs + GATHER_MS - performance.now();
    if (max < open.size && earlyMs > 0) return earlyMs;

    this.wantsRoom = false;
    const leasedAtMs = performance.now();
    const wanted = Math.min(max, MAX_TAKEN);
    const demand = { max: wanted, maxBytes, overheadBytes: 0, leaseMs: LEASE_MS, probe, by: 'sender' } as const;
    const runs = await queue.take(this.workspaceId, routine, demand);
    const bytes = runs.reduce((sum, { stored }) => sum + stored.body.length, 0);
    this.wantsRoom = runs.length === wanted || bytes >= maxBytes;
    // A process that was frozen here must not send what another replica may have sent since.
    if (runs.length === 0 || !isLeased({ leasedAtMs })) return this.rest();
    this.tookAtMs = performance.now();
    pace.started(runs.length, probe);
    const postings = runs.map((run) => target.attempt(runOf(run)));
    const allAnswered = within(TOGETHER_MS, Promise.all(postings.map(({ outcome }) => outcome)));
    const volley = { routine, target, probe, leasedAtMs, startedAtMs: this.tookAtMs, allAnswered };
    runs.forEach((run, index) => void this.attempt(run, postings[index]!, volley));
    return this.wantsRoom || this.cameBack ? 0 : LINGER_MS;
  }

  private async rest(): Promise<number | 'done'> {
    const [backlog] = await peek(this.tools.database, [this.routineId]);
    if (!backlog) return this.unfinished === 0 && performance.now() - this.tookAtMs > IDLE_MS ? 'done' : IDLE_MS;
    // A retry that fell due just now, after the claim, is taken next. One that is long due is waiting for room.
    const dueInMs = backlog.retry_in_ms ?? Infinity;
    return dueInMs > -RETRY_MS ? Math.max(dueInMs, GATHER_MS) : IDLE_MS;
  }

  private async attempt(run: LeasedRun, posting: Attempt, volley: Volley): Promise<void> {
    const { workspaceId, routineId, tools } = this;
    const { routine, target, probe, leasedAtMs, startedAtMs } = volley;
    const { run_id: runId, lease } = run;
    const flight: Flight = { workspaceId, runId, lease, posting, bytes: run.stored.body.length, leasedAtMs };
    let isAwaited = true;
    this.unfinished++;
    this.open.add(flight);
    tools.flights.add(flight);
    try {
      const outcome = await posting.outcome;
      // A Set's outgrown tables keep their flights until a full collection, and would keep each request with them.
      flight.posting = undefined;
      if (flight.dropped) return;
      const next = judge(outcome, run, target, this.pace, startedAtMs);
      if (probe && !this.pace.isDown) this.cameBack = true;
      const status = next.run === 'succeeded' ? 'succeeded' : 'failed';
      const { httpStatus: http_status, error } = outcome;
      const duration_ms = Math.round(performance.now() - startedAtMs);
      const line = { routine_id: routineId, run_id: runId, attempt: run.attempt, duration_ms, http_status, error };
      tools.logger[status === 'failed' ? 'info' : 'debug'](line, `attempt ${status}`);
      // The next run need not wait for this one's commit unless a limit is counted there, or a retry must be seen.
      isAwaited = status === 'failed' || probe || isLimited(routine);
      if (!isAwaited) this.free(flight);
      const reply = outcome.reply && (await tools.replies.seal(runId, outcome.reply));
      if (!isAwaited) await volley.allAnswered;
      const note = { status, duration_ms, http_status, error, reply } as const;
      await tools.flights.land(flight, { workspaceId, runId, lease, note, next }, isAwaited);
    } catch (err) {
      tools.logger.warn({ err, run_id: runId }, "an attempt's end could not be recorded");
    } finally {
      tools.flights.remove(flight);
      if (probe) this.pace.probeEnded();
      this.free(flight);
      this.unfinished--;
      if (isAwaited) this.wakeup.call();
    }
  }

  private free(flight: Flight): void {
    if (this.open.delete(flight) && this.wantsRoom) this.wakeup.call();
  }
}
