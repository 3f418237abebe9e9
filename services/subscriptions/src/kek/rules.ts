import type { HoldsSecrets, Installation, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, refuse } from '#libs/model';
import { type Envelope, kekIdOf } from '#libs/secrets';
import type { Effect, EventDefinitions } from '../store/decider.js';

export interface KekEvent {
  /**
   * After `KekReplaced`, new secrets use the key. After `SecretsRewrapped` the stored ones do, and are published again.
   */
  type: 'KekReplaced' | 'SecretsRewrapped';
  installation: Installation;
}

export const kekEvents: EventDefinitions<KekEvent> = {
  KekReplaced: {
    evolve: ({ installation }) => ({ kind: 'installation', id: '', entity: installation }),
    audit: () => ({ action: 'kek.replace' }),
  },
  SecretsRewrapped: {
    evolve: ({ installation }) => ({ kind: 'installation', id: '', entity: installation }),
    audit: () => ({ action: 'kek.rewrap' }),
  },
};

export function replaceKek(stored: Installation, kek_id: string): Decision<Effect<KekEvent>> {
  if (stored.kek_id === kek_id) return accept({ events: [] });
  const former_kek_ids = [...(stored.former_kek_ids ?? []), stored.kek_id].filter((id) => id !== kek_id);
  return accept({ events: [{ type: 'KekReplaced', installation: { ...stored, kek_id, former_kek_ids } }] });
}

export const SEALED_TOO_EARLY = refuse(
  'conflict',
  'the secret was sealed under a KEK that has since been replaced; seal it again with the key from /api/v1/info',
);

/** Whether a new secret is sealed under a replaced KEK. A stored one may be sent again, as its copy was rewrapped. */
export function bringsOutdatedSecret(
  installation: Installation | undefined,
  workspace: WorkspaceConfiguration,
  sealed: Record<string, Envelope> = {},
): boolean {
  const isStored = (ref: string): boolean =>
    [...workspace.connections.values(), ...workspace.subscriptions.values(), ...workspace.routines.values()].some(
      (entity: HoldsSecrets) => entity.secret_refs?.includes(ref),
    );
  return Object.entries(sealed).some(
    ([ref, envelope]) => installation?.former_kek_ids?.includes(kekIdOf(envelope.dek_wrapped_b64)) && !isStored(ref),
  );
}
