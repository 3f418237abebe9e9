import type { Actor } from '#libs/model';
import type {
  NewRoutine,
  ProposalFlag,
  ProposalSeen,
  RoutineChange,
  RoutineChangeQuery,
  RoutineDefinition,
  TargetSecretRenewal,
  TestEventRequest,
} from '../documents/routine.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** On the gateway, followed by the route id. */
export const ROUTINE_PATH = '/routines/';

export function routineUrl(baseUrl: string, routeId: string): string {
  return baseUrl + ROUTINE_PATH + routeId;
}

/** What takes effect when someone with `routine.manage` accepts it. */
export interface Proposal {
  proposal_id: string;
  proposed_by: Actor;
  proposed_at: string;
  changes: Partial<RoutineDefinition>;
}

export interface Routine extends RoutineDefinition {
  routine_id: string;
  /** The routine's own URL, if its trigger gives it one. */
  url: string | null;
  /** Whether the URL has a secret. A routine that was proposed has none until a person makes it. */
  has_secret: boolean;
  /** False while the whole routine is only proposed. */
  accepted: boolean;
  /** Only where its subscription has been deleted. It then reads as not `active` until it has another trigger. */
  source_deleted?: true;
  proposal: Proposal | null;
  created_at: string;
  /** Changes whenever it does. Give it as `?version=` with a change, to undo nobody else's. */
  version: string;
}

/** A secret is in the answer to the request that made it, and never again. */
export interface RoutineWithSecrets extends Routine {
  /** Signs requests to `url`. */
  secret?: string;
  /** Signs what an `http` target receives. */
  target_secret?: string;
}

/** An admitted test event. Its receipt has this `delivery_id`. */
export interface TestEvent {
  delivery_id: string | null;
  event_type: string | null;
  /** `ignored` if the routine is paused. */
  result: 'started' | 'ignored';
}

export interface InRoutine extends InWorkspace {
  routine_id: string;
}

export interface RoutineOperations {
  listRoutines: { params: InWorkspace; answer: { routines: Routine[] } };
  createRoutine: { params: InWorkspace; query: ProposalFlag; body: NewRoutine; answer: RoutineWithSecrets };
  readRoutine: { params: InRoutine; answer: Routine };
  changeRoutine: { params: InRoutine; query: RoutineChangeQuery; body: RoutineChange; answer: RoutineWithSecrets };
  deleteRoutine: { params: InRoutine; answer: { routines: Routine[] } };
  renewRoutineSecret: { params: InRoutine; query: ProposalSeen; answer: { secret: string } };
  renewTargetSecret: { params: InRoutine; body?: TargetSecretRenewal; answer: { secret: string } };
  testRoutine: { params: InRoutine; body?: TestEventRequest; answer: TestEvent };
  acceptProposal: { params: InRoutine; query: ProposalSeen; answer: Routine };
  rejectProposal: { params: InRoutine; query: ProposalSeen; answer: { routines: Routine[] } };
}

const ROUTINE = `${WORKSPACE}/routines/:routine_id`;

export const routineRoutes = {
  listRoutines: { method: 'GET', path: `${WORKSPACE}/routines`, access: 'workspace.read', summary: 'List routines' },
  createRoutine: {
    idempotent: true,
    method: 'POST',
    path: `${WORKSPACE}/routines`,
    access: ['routine.manage', 'routine.propose'],
    status: 201,
    summary: 'Make or propose a routine',
  },
  readRoutine: { method: 'GET', path: ROUTINE, access: 'workspace.read', summary: 'Read a routine' },
  changeRoutine: {
    idempotent: true,
    method: 'PATCH',
    path: ROUTINE,
    access: ['routine.manage', 'routine.propose'],
    summary: 'Change the given fields of a routine, or propose to',
  },
  deleteRoutine: {
    method: 'DELETE',
    path: ROUTINE,
    access: 'routine.manage',
    summary: 'Delete a routine with its receipts and runs',
  },
  renewRoutineSecret: {
    idempotent: true,
    method: 'POST',
    path: `${ROUTINE}/secret`,
    access: 'routine.manage',
    summary: "Make a new secret for a routine's URL, which ends the old one at once",
  },
  renewTargetSecret: {
    idempotent: true,
    method: 'POST',
    path: `${ROUTINE}/target-secret`,
    access: 'routine.manage',
    summary: "Make or set a new secret for a routine's HTTP target; the old one signs too for a day",
  },
  testRoutine: {
    idempotent: true,
    method: 'POST',
    path: `${ROUTINE}/test`,
    access: 'routine.manage',
    status: 202,
    summary: 'Send a routine an event that matches it; 409 asks for a body where none can be made',
  },
  acceptProposal: {
    method: 'POST',
    path: `${ROUTINE}/accept`,
    access: 'routine.manage',
    summary: 'Let a proposed routine or change take effect',
  },
  rejectProposal: {
    method: 'POST',
    path: `${ROUTINE}/reject`,
    access: 'routine.manage',
    summary: 'Discard a proposed routine or change',
  },
} as const satisfies RoutesOf<RoutineOperations>;
