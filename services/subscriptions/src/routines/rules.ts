import { type NewRoutine, type RoutineChange, type Target, triggerOf } from '#libs/api/documents';
import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, DAY_MS, formatInstant, refuse } from '#libs/model';
import { asAccepted, propose, type Proposer, staleProposal, withPending } from './proposals.js';
import { changesProblem, type Result, save, withRoute } from './saving.js';
import { secretFormOf, type Supplies } from './secrets.js';
import { changesOf, DEFAULT_SETTINGS } from './settings.js';

export interface Writing {
  supplies: Supplies;
  nowMs: number;
  /** Set where the change is only proposed. */
  proposer?: Proposer;
}

const MAX_OLD_SECRETS = 4;
const NO_SECRETS = { route_id: null, secret_ref: null, target_secrets: [], headers_ref: null };

/** Makes the secrets that the new settings need, and drops those that they do not. */
function withSecrets(before: RoutineEntity, after: RoutineEntity, supplies: Supplies): RoutineEntity {
  const { target } = after;
  const routed = withRoute(after, supplies);
  const newUrl = routed.route_id !== null && before.route_id === null;
  const form = secretFormOf(target);
  const kept = form === secretFormOf(before.target) ? before.target_secrets : [];
  const fresh = form ? [{ secret_ref: supplies.targetSecret[form].ref, not_after_ms: null }] : [];
  const hasHeaders = target.type === 'http' && target.header_names.length > 0;
  return {
    ...routed,
    secret_ref: newUrl && after.accepted ? supplies.secret.ref : routed.secret_ref,
    target_secrets: kept.length > 0 ? kept : fresh,
    headers_ref: hasHeaders ? (supplies.headers?.ref ?? before.headers_ref) : null,
  };
}

/** Nobody can read sealed headers, so nobody may point them at a server of their own either. */
function movesHeaders(stored: Target, { target }: RoutineChange): boolean {
  if (stored.type !== 'http' || target?.type !== 'http' || target.headers !== undefined) return false;
  return stored.header_names.length > 0 && new URL(stored.url).origin !== new URL(target.url).origin;
}

export function createRoutine(
  workspace: WorkspaceConfiguration,
  command: Writing & { routineId: string; given: NewRoutine; maxRoutines: number },
): Result {
  const { routineId, given, maxRoutines, nowMs, proposer, supplies } = command;
  if (workspace.routines.size >= maxRoutines) {
    const detail = `a workspace holds ${maxRoutines} routines at most; HOOKWELL_MAX_ROUTINES sets the limit`;
    return refuse('conflict', detail);
  }
  const blank: RoutineEntity = {
    routine_id: routineId,
    name: given.name,
    trigger: triggerOf(given.trigger),
    ...DEFAULT_SETTINGS,
    target: { type: given.instruction || proposer ? 'pull' : 'stream' },
    created_at: formatInstant(nowMs),
    accepted: !proposer,
    proposal: null,
    ...NO_SECRETS,
  };
  const changes = changesOf(given);
  if (proposer) return propose(workspace, blank, { active: true, ...changes }, { proposer, supplies, nowMs });
  const problem = changesProblem(workspace, blank, changes, nowMs);
  if (problem) return refuse('invalid', problem);
  return save('RoutineCreated', withSecrets(blank, { ...blank, ...changes }, supplies), supplies);
}

export function changeRoutine(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  { given, proposer, supplies, nowMs }: Writing & { given: RoutineChange },
): Result {
  const changes = changesOf(given, stored.target);
  if (proposer) return propose(workspace, stored, changes, { proposer, supplies, nowMs });
  const problem = movesHeaders(stored.target, given)
    ? 'target.headers: give them again for another server, or null to remove them'
    : changesProblem(workspace, stored, changes, nowMs);
  if (problem) return refuse('invalid', problem);
  const changed = stored.accepted ? { ...stored, ...changes } : withPending(stored, changes, stored.proposal!);
  return save('RoutineChanged', withSecrets(stored, changed, supplies), supplies);
}

/** The first secret of a proposed routine accepts it. */
export function renewSecret(stored: RoutineEntity, supplies: Supplies, proposalId: string | undefined): Result {
  if (stored.route_id === null) return refuse('conflict', 'only a routine with a webhook trigger has a secret');
  const secret_ref = supplies.secret.ref;
  if (stored.accepted) return save('RoutineSecretRenewed', { ...stored, secret_ref }, supplies);
  return staleProposal(stored, proposalId) ?? save('ProposalAccepted', { ...asAccepted(stored), secret_ref }, supplies);
}

export function renewTargetSecret(stored: RoutineEntity, supplies: Supplies, nowMs: number): Result {
  const form = secretFormOf(stored.target);
  if (!form) return refuse('conflict', 'only a routine with an http target has a target secret');
  const older = stored.target_secrets
    .map(({ secret_ref, not_after_ms }) => ({ secret_ref, not_after_ms: not_after_ms ?? nowMs + DAY_MS }))
    .filter(({ not_after_ms }) => not_after_ms > nowMs);
  // Renewing again, say after a lost answer, must not end the oldest: that is the one that the target still has.
  const signing = older.length > MAX_OLD_SECRETS ? older.toSpliced(1, 1) : older;
  const target_secrets = [{ secret_ref: supplies.targetSecret[form].ref, not_after_ms: null }, ...signing];
  return save('TargetSecretRenewed', { ...stored, target_secrets }, supplies);
}

export function deleteRoutine({ routine_id }: RoutineEntity): Result {
  return accept({ events: [{ type: 'RoutineDeleted', routine_id }] });
}
