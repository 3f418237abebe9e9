import { transformProblem } from '#libs/api/documents';
import { type RoutineEntity, type RoutineSettings, subscriptionKey, type WorkspaceConfiguration } from '#libs/config';
import { accept, changesSelection, type Decision, refuse, routineProblem, typeSlip } from '#libs/model';
import { signAsOf } from '#libs/targets';
import { isCustom } from '#libs/vendors';
import type { Effect } from '../store/decider.js';
import type { RoutineEvent, Saving } from './events.js';
import { unkeptHeader } from './kept-headers.js';
import { envelopesOf, type NewSecrets } from './secrets.js';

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
  if (changes.trigger && lacksSource(workspace, changes.trigger))
    return 'trigger: this workspace has no such subscription';
  const signAs = changes.target && signAsOf(changes.target);
  if (signAs && isCustom(signAs) && workspace.senders.get(signAs)?.definition.verify.type !== 'hmac')
    return 'target.sign_as: this workspace has no such sender that signs with an HMAC';
  const after = { ...before, ...changes };
  const header = unkeptHeader(workspace, after);
  // A routine that was stored under laxer rules can still be renamed, held or paused.
  const inSelection = changesSelection(changes) ? routineProblem(after, nowMs) : undefined;
  if (header === undefined) return transformProblem(after) ?? typeSlip(before, changes) ?? inSelection;
  const remedy =
    after.trigger.type === 'subscription' ? "add it to the source's keep_headers" : 'only a source can keep more';
  return `filters: the header ${header} is not kept, so no filter can see it; ${remedy}`;
}

/** Gives a `webhook` trigger its URL, and takes the URL and its secret from any other. */
export function withRoute(routine: RoutineEntity, { routeId }: NewSecrets): RoutineEntity {
  return routine.trigger.type === 'webhook'
    ? { ...routine, route_id: routine.route_id ?? routeId }
    : { ...routine, route_id: null, secret_ref: null };
}

export function save(type: Saving, given: RoutineEntity, newSecrets?: NewSecrets): Result {
  const refs = [
    given.secret_ref,
    ...Object.values(given.setting_refs),
    ...given.target_secrets.map(({ secret_ref }) => secret_ref),
  ];
  const routine = { ...given, secret_refs: refs.filter((ref) => ref !== null) };
  if (Buffer.byteLength(JSON.stringify(routine)) > MAX_ROUTINE_BYTES) {
    const detail = `a routine, with what is proposed for it, may have ${MAX_ROUTINE_BYTES} bytes as JSON`;
    return refuse('too_large', `${detail}; shorten its instruction, transform or filters`);
  }
  return accept({ events: [{ type, routine }], sealed: newSecrets && envelopesOf(newSecrets, routine.secret_refs) });
}
