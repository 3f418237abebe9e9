import type { NewRoutine, RoutineChange } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, formatInstant, refuse } from '#libs/model';
import { changeProblem, type Target, targetOf } from '#libs/targets';
import { proposalLimit, routineLimit } from './limits.js';
import { type Accepting, asAccepted, propose, type Proposer, staleProposal, withPending } from './proposals.js';
import { changesProblem, type Result, save, withRoute } from './saving.js';
import type { NewSecrets } from './secrets.js';
import { changesOf, DEFAULT_SETTINGS } from './settings.js';
import { ownSecretProblem, renewed, secretFormOf, withTargetSecrets } from './target-secrets.js';

export interface Writing {
  newSecrets: NewSecrets;
  nowMs: number;
  /** Set where the change is only proposed. */
  proposer?: Proposer;
}

const NO_SECRETS = { route_id: null, secret_ref: null, target_secrets: [], setting_refs: {} };

/** Makes the secrets that the new settings need, and drops those that they do not. */
function withSecrets(
  before: RoutineEntity,
  after: RoutineEntity,
  { given, newSecrets, nowMs }: Writing & { given: RoutineChange },
): RoutineEntity {
  const routed = withRoute(withTargetSecrets(before, after, { given: given.target, newSecrets, nowMs }), newSecrets);
  const newUrl = routed.route_id !== null && before.route_id === null;
  return newUrl && after.accepted ? { ...routed, secret_ref: newSecrets.secret.ref } : routed;
}

function targetChangeProblem(
  workspace: WorkspaceConfiguration,
  { target }: RoutineChange,
  stored: Target,
  newSecrets: NewSecrets,
): string | undefined {
  if (!target) return undefined;
  const inSecret = ownSecretProblem(workspace, targetOf(target, stored), newSecrets);
  return inSecret ? `target.signing_secret: ${inSecret}` : changeProblem(target, stored);
}

export function createRoutine(
  workspace: WorkspaceConfiguration,
  command: Writing & { routineId: string; given: NewRoutine; maxRoutines: number; leaving?: ReadonlySet<string> },
): Result {
  const { routineId, given, maxRoutines, nowMs, proposer, newSecrets } = command;
  const full =
    routineLimit(workspace, maxRoutines, command.leaving) ??
    (proposer && proposalLimit(workspace, proposer.actor, maxRoutines));
  if (full) return full;
  const blank: RoutineEntity = {
    routine_id: routineId,
    name: given.name,
    // Not the given one, whose types would then count as saved before and escape their check.
    trigger: { type: 'webhook' },
    ...DEFAULT_SETTINGS,
    target: { type: given.instruction || proposer ? 'pull' : 'stream' },
    created_at: formatInstant(nowMs),
    accepted: !proposer,
    proposal: null,
    ...NO_SECRETS,
  };
  const changes = changesOf(given);
  if (proposer) return propose(workspace, blank, { active: true, ...changes }, { proposer, newSecrets, nowMs });
  const problem =
    targetChangeProblem(workspace, given, blank.target, newSecrets) ?? changesProblem(workspace, blank, changes, nowMs);
  if (problem) return refuse('invalid', problem);
  return save('RoutineCreated', withSecrets(blank, { ...blank, ...changes }, command), newSecrets);
}

export function changeRoutine(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  { given, proposer, newSecrets, nowMs }: Writing & { given: RoutineChange },
): Result {
  const changes = changesOf(given, stored.target);
  if (proposer) return propose(workspace, stored, changes, { proposer, newSecrets, nowMs });
  const problem =
    targetChangeProblem(workspace, given, stored.target, newSecrets) ??
    changesProblem(workspace, stored, changes, nowMs);
  if (problem) return refuse('invalid', problem);
  const changed = stored.accepted ? { ...stored, ...changes } : withPending(stored, changes, stored.proposal!);
  return save('RoutineChanged', withSecrets(stored, changed, { given, newSecrets, nowMs }), newSecrets);
}

/** The first secret of a proposed routine accepts it. */
export function renewSecret(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  { newSecrets, maxRoutines, seenId }: Accepting,
): Result {
  if (stored.route_id === null) return refuse('conflict', 'only a routine with a webhook trigger has a secret');
  const secret_ref = newSecrets.secret.ref;
  if (stored.accepted) return save('RoutineSecretRenewed', { ...stored, secret_ref }, newSecrets);
  return (
    staleProposal(stored, seenId) ??
    routineLimit(workspace, maxRoutines) ??
    save('ProposalAccepted', { ...asAccepted(stored), secret_ref }, newSecrets)
  );
}

export function renewTargetSecret(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  newSecrets: NewSecrets,
  nowMs: number,
): Result {
  const form = secretFormOf(stored.target);
  if (!form) return refuse('conflict', 'only a routine with an http target and no format has a target secret');
  const problem = ownSecretProblem(workspace, stored.target, newSecrets);
  if (problem) return refuse('invalid', `secret: ${problem}`);
  return save('TargetSecretRenewed', { ...stored, ...renewed(stored, form, newSecrets, nowMs) }, newSecrets);
}

export function deleteRoutine({ routine_id }: RoutineEntity): Result {
  return accept({ events: [{ type: 'RoutineDeleted', routine_id }] });
}

export type RoutineCommand = (stored: RoutineEntity, nowMs: number, workspace: WorkspaceConfiguration) => Result;

/** A command about one routine, which must exist. */
export function onRoutine(
  routineId: string,
  decide: RoutineCommand,
): (workspace: WorkspaceConfiguration, nowMs: number) => Result {
  return (workspace, nowMs) => {
    const stored = workspace.routines.get(routineId);
    return stored ? decide(stored, nowMs, workspace) : refuse('not_found', 'routine not found');
  };
}
