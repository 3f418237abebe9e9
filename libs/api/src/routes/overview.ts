import type { CountsQuery } from '../documents/console.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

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

export type ConcernKind =
  | 'key_expired'
  | 'key_expiring'
  | 'deliveries_held'
  | 'target_failing'
  | 'runs_failed'
  | 'runs_unclaimed'
  | 'runs_held'
  | 'requests_refused'
  | 'proposal_waiting';

/** Something that a person should look at. */
export interface Concern {
  kind: ConcernKind;
  /** `problem`: events are not getting through. `warning`: they soon may not, or somebody is waiting. */
  severity: 'problem' | 'warning';
  /** The name of the connection or the routine. */
  name: string;
  /** What is wrong, in words. */
  detail: string;
  /** What to do, in words. */
  advice: string;
  connection_id: string | null;
  subscription_id: string | null;
  routine_id: string | null;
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
