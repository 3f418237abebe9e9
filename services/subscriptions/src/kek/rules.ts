import type { HoldsSecrets, Installation, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, refuse } from '#libs/model';
import { type Envelope, kekIdOf } from '#libs/secrets';
import type { Effect } from '../store/events.js';
import type { Meanings } from '../store/meaning.js';

export interface KekEvent {
  /** The first makes new secrets use the key. The second says that the stored ones do, and has them published again. */
  type: 'KekReplaced' | 'SecretsRewrapped';
  installation: Installation;
}

export const kekEvents: Meanings<KekEvent> = {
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

/** A credential that is stored already may be sent again: its stored envelope has been moved to the new KEK. */
export function bringsOutdatedSecret(
  installation: Installation | undefined,
  workspace: WorkspaceConfiguration,
  sealed: Record<string, Envelope> = {},
): boolean {
  const isStored = (ref: string): boolean =>
    [...workspace.subscriptions.values(), ...workspace.routines.values()].some((entity: HoldsSecrets) =>
      entity.secret_refs?.includes(ref),
    );
  return Object.entries(sealed).some(
    ([ref, envelope]) => installation?.former_kek_ids?.includes(kekIdOf(envelope.dek_wrapped_b64)) && !isStored(ref),
  );
}
