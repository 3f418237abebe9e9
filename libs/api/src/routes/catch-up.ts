import type { CatchUpProblem } from '#libs/model';
import type { InConnection } from './connections.js';
import { type RoutesOf, WORKSPACE } from './route.js';

export interface CatchUpResult {
  /** How many deliveries GitHub agreed to send again, or how many of Stripe's events were fetched and admitted. */
  count: number;
  /** Only where there was more to do than one request waits for. It goes on in the background. */
  unfinished?: true;
}

export interface CatchUpStatus {
  /** When it last got to the end. */
  caught_up_at: string | null;
  /** How many events it has asked for again or fetched, in all. */
  count: number;
  /** GitHub's deliveries that still have had no 2xx. */
  waiting: number;
  /** Why the last try stopped early. */
  problem: CatchUpProblem | null;
}

export interface CatchUpOperations {
  catchUp: { params: InConnection; answer: CatchUpResult };
  readCatchUp: { params: InConnection; answer: CatchUpStatus };
}

const AT = { listener: 'runs', path: `${WORKSPACE}/connections/:connection_id/catch-up` } as const;

export const catchUpRoutes = {
  catchUp: {
    ...AT,
    method: 'POST',
    access: 'connection.manage',
    summary: 'Ask the vendor now for the events that never arrived',
  },
  readCatchUp: { ...AT, method: 'GET', access: 'workspace.read', summary: "Read how a source's catching up stands" },
} as const satisfies RoutesOf<CatchUpOperations>;
