import type { Concern } from '#libs/model';
import type { CountsQuery } from '../documents/console.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

export type { Concern, ConcernKind } from '#libs/model';

export interface Counts {
  /** Deliveries that became evidence. */
  admitted: number;
  /** Those of the admitted that every routine of their source ignored. */
  ignored: number;
  /** Requests that were answered with an error. A duplicate is not among them. */
  refused: number;
  /** Runs that ended as failed, at the time when they did. */
  failed: number;
}

export interface CountsOverTime {
  step_s: number;
  totals: Counts;
  /** Oldest first, without gaps. The last is still filling. */
  steps: (Counts & { starts_at: string })[];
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
    summary: 'Count what was admitted, ignored, refused and failed, over time',
  },
  listConcerns: {
    method: 'GET',
    path: `${WORKSPACE}/attention`,
    access: 'workspace.read',
    summary: 'List what needs attention, problems first',
  },
} as const satisfies RoutesOf<OverviewOperations>;
