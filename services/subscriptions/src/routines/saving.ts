import { type RoutineEntity, type RoutineSettings, subscriptionKey, type WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, refuse, routineProblem } from '#libs/model';
import type { Effect } from '../store/decider.js';
import type { RoutineEvent, Saving } from './events.js';
import { envelopesOf, type Supplies } from './secrets.js';

export type Result = Decision<Effect<RoutineEvent>>;

/** Leaves room for its sealed secrets in one message of 1 MiB, which is a broker's default limit. */
const MAX_ROUTINE_BYTES = 960 * 1024;

export function lacksSource(workspace: WorkspaceConfiguration, trigger: RoutineSettings['trigger']): boolean {
  return (
    trigger.type === 'subscription' &&
    !workspace.subscriptions.has(subscriptionKey(trigger.connection_id, trigger.subscription_id))
  );
}

/** A routine outlives its subscription, so the trigger is looked up only when it is among the changes. */
export function changesProblem(
  workspace: WorkspaceConfiguration,
  before: RoutineSettings,
  changes: Partial<RoutineSettings>,
  nowMs: number,
): string | undefined {
  return changes.trigger && lacksSource(workspace, changes.trigger)
    ? 'trigger: this workspace has no such subscription'
    : routineProblem({ ...before, ...changes }, nowMs);
}

/** Gives a `webhook` trigger its URL, and takes the URL and its secret from any other. */
export function withRoute(routine: RoutineEntity, { routeId }: Supplies): RoutineEntity {
  return routine.trigger.type === 'webhook'
    ? { ...routine, route_id: routine.route_id ?? routeId }
    : { ...routine, route_id: null, secret_ref: null };
}

export function save(type: Saving, given: RoutineEntity, supplies?: Supplies): Result {
  const refs = [
    given.secret_ref,
    ...Object.values(given.setting_refs),
    ...given.target_secrets.map(({ secret_ref }) => secret_ref),
  ];
  const routine = { ...given, secret_refs: refs.filter((ref) => ref !== null) };
  if (Buffer.byteLength(JSON.stringify(routine)) > MAX_ROUTINE_BYTES) {
    const detail = `a routine, with what is proposed for it, may have ${MAX_ROUTINE_BYTES} bytes as JSON`;
    return refuse('too_large', `${detail}; shorten its instruction or filters`);
  }
  return accept({ events: [{ type, routine }], sealed: supplies && envelopesOf(supplies) });
}
