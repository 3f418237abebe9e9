import { Injectable } from '@nestjs/common';
import { type RoutineEntity, Snapshot } from '#libs/config';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { Transformer } from '#libs/transforms';
import { BodyBudget } from '../queue/budget.js';
import { claimInMs, lapseInMs, peek, soonest } from '../queue/peek.js';
import { Queue } from '../queue/queue.js';
import { isStopped } from '../queue/rules.js';
import { Upkeep } from '../queue/upkeep.js';
import { Wakeups } from '../queue/wakeups.js';
import { Replies } from '../runs/replies.js';
import { Targets } from '../targets.js';
import { InFlight } from './in-flight.js';
import { Lane, type LaneTools } from './lane.js';

const LOOK_EVERY_MS = 2000;
const LEAST_BETWEEN_LOOKS_MS = 100;

/** Gives each routine that has runs to send a lane, and has the queues of all routines tended. */
@Injectable()
export class Sender {
  private readonly tools: LaneTools;

  constructor(
    budget: BodyBudget,
    database: Database,
    targets: Targets,
    inFlight: InFlight,
    queue: Queue,
    replies: Replies,
    snapshot: Snapshot,
    transformer: Transformer,
    private readonly upkeep: Upkeep,
    private readonly wakeups: Wakeups,
    { logger }: ServiceContext,
  ) {
    this.tools = { budget, database, inFlight, logger, queue, replies, snapshot, targets, transformer };
  }

  async run(term: AbortSignal): Promise<void> {
    const lanes = new Map<string, { lane: Lane; ended: Promise<unknown> }>();
    const wake = (workspaceId: string, routineId: string): Lane | undefined => {
      const routine = this.routineOf(workspaceId, routineId);
      if (!lanes.has(routineId) && routine && !isStopped(routine) && routine.target.type !== 'pull' && !term.aborted) {
        const lane = new Lane(workspaceId, routineId, this.tools);
        lanes.set(routineId, { lane, ended: lane.run(term).finally(() => lanes.delete(routineId)) });
      }
      const lane = lanes.get(routineId)?.lane;
      lane?.wakeup.call();
      return lane;
    };
    const stopListening = this.wakeups.listen(({ cause, routines }) => {
      for (const [workspaceId, routineId] of cause === 'revisions' ? [] : routines) {
        const lane = wake(workspaceId, routineId);
        if (cause === 'retry') lane?.pace.tryNow();
      }
    });
    while (!term.aborted) {
      const waitMs = await this.look(wake, lanes).catch((err: unknown) => {
        this.tools.logger.warn({ err }, 'the queue could not be read');
        return LOOK_EVERY_MS;
      });
      await pause(Math.max(waitMs, LEAST_BETWEEN_LOOKS_MS), term);
    }
    stopListening();
    await Promise.all([...lanes.values()].map(({ ended }) => ended));
  }

  /** Covers a start, a takeover and a lost wake-up alike. Gives how long to wait before the next look. */
  private async look(
    wake: (workspaceId: string, routineId: string) => unknown,
    lanes: Map<string, unknown>,
  ): Promise<number> {
    const backlogs = await peek(this.tools.database);
    for (const backlog of backlogs) {
      const { workspaceId, routineId } = backlog;
      const routine = this.routineOf(workspaceId, routineId);
      if (!routine) continue;
      await this.upkeep.tend(backlog, routine);
      if (claimInMs(backlog, routine) <= 0 || !lanes.has(routineId)) wake(workspaceId, routineId);
    }
    return soonest(backlogs.map(lapseInMs), LOOK_EVERY_MS);
  }

  /** A routine that the snapshot lacks may be new or deleted. Either way its runs stay as they are. */
  private routineOf(workspaceId: string, routineId: string): RoutineEntity | undefined {
    return this.tools.snapshot.current?.workspaces.get(workspaceId)?.routines.get(routineId);
  }
}
