import { Injectable } from '@nestjs/common';
import { type RoutineEntity, Snapshot } from '#libs/config';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { hasWork, peekAtAll, soonest, tendInMs } from '../queue/peek.js';
import { Queue } from '../queue/queue.js';
import { Wakeups } from '../queue/wakeups.js';
import { Replies } from '../runs/replies.js';
import { Targets } from '../targets.js';
import { Flights } from './flights.js';
import { Lane, type LaneTools } from './lane.js';

const LOOK_EVERY_MS = 2000;
const LEAST_BETWEEN_LOOKS_MS = 100;

/** Gives each routine that has runs to send a lane, and takes back the leases that have lapsed, workers' too. */
@Injectable()
export class Sender {
  private readonly tools: LaneTools;

  constructor(
    database: Database,
    targets: Targets,
    flights: Flights,
    queue: Queue,
    replies: Replies,
    snapshot: Snapshot,
    wakeups: Wakeups,
    { logger }: ServiceContext,
  ) {
    this.tools = { database, targets, flights, logger, queue, replies, snapshot, wakeups };
  }

  async run(term: AbortSignal): Promise<void> {
    const lanes = new Map<string, { lane: Lane; ended: Promise<unknown> }>();
    const wake = (workspaceId: string, routineId: string): Lane | undefined => {
      const routine = this.routineOf(workspaceId, routineId);
      if (!lanes.has(routineId) && routine && !routine.hold && routine.target.type !== 'pull' && !term.aborted) {
        const lane = new Lane(workspaceId, routineId, this.tools);
        lanes.set(routineId, { lane, ended: lane.run(term).finally(() => lanes.delete(routineId)) });
      }
      const lane = lanes.get(routineId)?.lane;
      lane?.wakeup.call();
      return lane;
    };
    const stopListening = this.tools.wakeups.listen(({ cause, routines }) => {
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
    const backlogs = await peekAtAll(this.tools.database);
    for (const backlog of backlogs) {
      const { workspace_id, routine_id } = backlog;
      const routine = this.routineOf(workspace_id, routine_id);
      if (routine && tendInMs(backlog) <= 0) await this.tools.queue.tend(routine);
      if (hasWork(backlog) || !lanes.has(routine_id)) wake(workspace_id, routine_id);
    }
    return soonest(backlogs.map(tendInMs), LOOK_EVERY_MS);
  }

  /** A routine that the snapshot lacks may be new or deleted. Either way its runs stay as they are. */
  private routineOf(workspaceId: string, routineId: string): RoutineEntity | undefined {
    return this.tools.snapshot.current?.workspaces.get(workspaceId)?.routines.get(routineId);
  }
}
