import type { Concern } from '#libs/model';
import type { CountsQuery } from '../documents/console.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export type { Concern, ConcernKind } from '#libs/model';

export interface Counts {
  /** Deliveries that became evidence. For a routine, those that it saw. */
  admitted: number;
  /** Those of the admitted that every routine of their source ignored. For a routine, those that it ignored. */
  ignored: number;
  /** Requests that were answered with an error. A duplicate is not among them. */
  refused: number;
  /** Runs that ended as failed, at the time when they did. */
  failed: number;
}

/** From an event's arrival to its run's success, counted when it succeeds. Replays and runs on the stream are left out. */
export interface DeliveryTimes {
  count: number;
  mean_ms: number;
  max_ms: number;
}

export interface CountsOverTime {
  step_s: number;
  totals: Counts;
  /** Null where no run succeeded. */
  delivery: DeliveryTimes | null;
  /** Oldest first, without gaps. The last is still filling. */
  steps: (Counts & { starts_at: string; delivery: DeliveryTimes | null })[];
}

export interface OverviewOperations {
  readCounts: { params: InWorkspace; query: CountsQuery; answer: CountsOverTime };
  listConcerns: { params: InWorkspace; answer: { concerns: Concern[] } };
}

export const overviewRoutes = {
  readCounts: {
    method: 'GET',
    path: `${WORKSPACE}/counts`,
    access: 'workspace.read',
    summary:
      'Count what was admitted, ignored, refused and failed, and the time to deliver, for the workspace, a source or a routine',
  },
  listConcerns: {
    method: 'GET',
    path: `${WORKSPACE}/attention`,
    access: 'workspace.read',
    summary: 'List what needs attention, problems first',
  },
} as const satisfies RoutesOf<OverviewOperations>;
