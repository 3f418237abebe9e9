import type { RoutineEntity, WorkspaceConfiguration } from '#libs/config';
import { type Actor, type Refusal, refuse } from '#libs/model';

/** New routines that one token may have waiting, so that one agent leaves room for the proposals of others. */
const MAX_PROPOSED_BY_TOKEN = 16;

function count({ routines }: WorkspaceConfiguration, holds: (routine: RoutineEntity) => boolean): number {
  return [...routines.values()].filter(holds).length;
}

/**
 * A routine that is only proposed sees no events, so it does not count until it is accepted. Nor do those whose
 * ids are in `leaving`, which the same batch deletes.
 */
export function routineLimit(
  workspace: WorkspaceConfiguration,
  maxRoutines: number,
  leaving?: ReadonlySet<string>,
): Refusal | undefined {
  const staying = count(workspace, ({ accepted, routine_id }) => accepted && !leaving?.has(routine_id));
  if (staying < maxRoutines) return undefined;
  return refuse('conflict', `a workspace holds ${maxRoutines} routines at most; HOOKWELL_MAX_ROUTINES sets the limit`);
}

/** Bounds the new routines that wait for a person, by token and in all. */
export function proposalLimit(
  workspace: WorkspaceConfiguration,
  { token_id }: Actor,
  maxRoutines: number,
): Refusal | undefined {
  const own = count(workspace, ({ accepted, proposal }) => !accepted && proposal?.proposed_by.token_id === token_id);
  const all = count(workspace, ({ accepted }) => !accepted);
  if (own < MAX_PROPOSED_BY_TOKEN && all < maxRoutines) return undefined;
  const full = all < maxRoutines ? `this token has ${own}` : `the workspace has ${all}`;
  return refuse(
    'conflict',
    `${full} proposed routines waiting, which is the limit; a person must accept or reject some first`,
  );
}
