import type { Configuration, Installation, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, formatInstant, refuse } from '#libs/model';
import type { Effect, EventDefinitions } from '../store/decider.js';

export type WorkspaceEvent =
  | { type: 'InstallationConfigured'; installation: Installation }
  | { type: 'WorkspaceCreated'; created_at: string }
  | { type: 'WorkspaceDeleted' };

export const workspaceEvents: EventDefinitions<WorkspaceEvent> = {
  InstallationConfigured: {
    evolve: ({ installation }) => ({ kind: 'installation', id: '', entity: installation }),
    // The trail leaves the first of these out. A later one can only be a new token.
    audit: () => ({ action: 'operator_token.replace' }),
  },
  WorkspaceCreated: {
    evolve: ({ created_at }) => ({ kind: 'workspace', id: '', entity: { created_at } }),
    audit: () => ({ action: 'workspace.create' }),
  },
  WorkspaceDeleted: {
    evolve: () => ({ kind: 'workspace', id: '', entity: null }),
    audit: () => ({ action: 'workspace.delete' }),
  },
};

export function createWorkspace(
  workspace: WorkspaceConfiguration,
  nowMs: number,
  installation?: Configuration,
): Decision<Effect<WorkspaceEvent>> {
  if (installation?.deletedWorkspaces.has(workspace.id))
    return refuse('conflict', 'a deleted workspace had this id, and its ledger keeps it; choose another');
  if (workspace.entity) return refuse('conflict', 'this workspace already exists');
  return accept({ events: [{ type: 'WorkspaceCreated', created_at: formatInstant(nowMs) }] });
}

/** Without a new operator token, the stored one stays. */
export function configureInstallation(
  stored: Installation | undefined,
  given: Installation,
): Decision<Effect<WorkspaceEvent>> {
  if (stored && stored.kek_id !== given.kek_id) {
    return refuse(
      'conflict',
      `Wrong KEK: the stored secrets are sealed under key ${stored.kek_id}, but HOOKWELL_KEK_PUBLIC_FILE holds ` +
        `${given.kek_id}. Restore the original key files.`,
    );
  }
  if (!stored && !given.operator_token_hash)
    return refuse('invalid', 'Set HOOKWELL_OPERATOR_TOKEN for the first start.');
  const changed = given.operator_token_hash !== null && given.operator_token_hash !== stored?.operator_token_hash;
  return accept({ events: changed ? [{ type: 'InstallationConfigured', installation: { ...stored, ...given } }] : [] });
}
