import type { RoutineEntity, RoutineSettings, StoredProposal, WorkspaceConfiguration } from '#libs/config';
import { accept, type Actor, formatInstant, type Refusal, refuse } from '#libs/model';
import { routineLimit } from './limits.js';
import { changesProblem, type Result, save, withRoute } from './saving.js';
import type { NewSecrets } from './secrets.js';

export interface Proposer {
  actor: Actor;
  proposalId: string;
}

export interface Accepting {
  newSecrets: NewSecrets;
  maxRoutines: number;
  /** The id of the proposal that the person reviewed, if the request names one. */
  seenId?: string;
}

export const ONLY_PULL = refuse(
  'forbidden',
  'only routines with a pull target can be proposed or changed by a proposal',
);

/**
 * Adds changes to a proposal. A routine that is itself only proposed takes them at once, since it does nothing yet;
 * all that waits there is its becoming active.
 */
export function withPending(
  routine: RoutineEntity,
  changes: Partial<RoutineSettings>,
  proposal: Omit<StoredProposal, 'changes'>,
): RoutineEntity {
  const pending = { ...routine.proposal?.changes, ...changes };
  if (routine.accepted) return { ...routine, proposal: { ...proposal, changes: pending } };
  return { ...routine, ...changes, active: false, proposal: { ...proposal, changes: { active: pending.active } } };
}

export function asAccepted(routine: RoutineEntity): RoutineEntity {
  return { ...routine, ...routine.proposal?.changes, accepted: true, proposal: null };
}

/** Refuses unless a proposal waits, and is the one that was reviewed where the request names one. */
export function staleProposal({ proposal }: RoutineEntity, seenId: string | undefined): Refusal | undefined {
  if (!proposal) return refuse('conflict', 'nothing is proposed for this routine');
  if (seenId === undefined || seenId === proposal.proposal_id) return undefined;
  return refuse('conflict', 'the proposal has changed since it was read; review it again');
}

export function propose(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  changes: Partial<RoutineSettings>,
  { proposer, newSecrets, nowMs }: { proposer: Proposer; newSecrets: NewSecrets; nowMs: number },
): Result {
  if (stored.target.type !== 'pull' || (changes.target?.type ?? 'pull') !== 'pull') return ONLY_PULL;
  if (Object.keys(changes).length === 0) return refuse('invalid', 'a proposal must give at least one field');
  const problem = changesProblem(workspace, asAccepted(stored), changes, nowMs);
  if (problem) return refuse('invalid', problem);
  const proposal = { proposal_id: proposer.proposalId, proposed_by: proposer.actor, proposed_at: formatInstant(nowMs) };
  return save('RoutineProposed', withRoute(withPending(stored, changes, proposal), newSecrets));
}

/** The routine or its subscription may have changed since the proposal was made, so it is checked again. */
export function acceptProposal(
  workspace: WorkspaceConfiguration,
  stored: RoutineEntity,
  { newSecrets, nowMs, maxRoutines, seenId }: Accepting & { nowMs: number },
): Result {
  const refusal = staleProposal(stored, seenId) ?? (stored.accepted ? undefined : routineLimit(workspace, maxRoutines));
  if (refusal) return refusal;
  const changes = stored.proposal!.changes;
  const problem =
    stored.accepted && stored.target.type !== 'pull'
      ? 'the target is no longer pull'
      : changesProblem(workspace, stored, changes, nowMs);
  if (problem) return refuse('conflict', `the proposal no longer fits the routine: ${problem}`);
  return save('ProposalAccepted', withRoute(asAccepted(stored), newSecrets));
}

export function rejectProposal(stored: RoutineEntity, seenId: string | undefined): Result {
  const stale = staleProposal(stored, seenId);
  if (stale) return stale;
  if (stored.accepted) return save('ProposalRejected', { ...stored, proposal: null });
  return accept({ events: [{ type: 'RoutineDeleted', routine_id: stored.routine_id }] });
}
