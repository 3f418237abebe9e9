import type { Trust } from '#libs/model';
import type { Confirmation, Profile, Setup, WebhookSpec } from './profile.js';
import { type Algorithm, hasSharedSecret, windowOf } from './scheme.js';

/** A row of `GET /api/v1/profiles` and of the published registry. */
export interface PublicProfile {
  provider: string;
  title: string;
  spec: WebhookSpec;
  algorithm: Algorithm;
  trust: Trust;
  /** The time rule that is applied; null where there is none. A spec cannot say "none", nor more than 900. */
  window_s: number | null;
  signs_url: boolean;
  broker: boolean;
  /** False where the key is the vendor's public key, so that Hookwell cannot sign a sample. */
  shared_secret: boolean;
  batch: boolean;
  handshake: boolean;
  max_body_bytes: number | null;
  setup: { url: string; secret: string; secret_from: Setup['secretFrom'] };
  confirmed: Confirmation;
  notes: string | null;
}

export function describeProfile(profile: Profile): PublicProfile {
  const { scheme, setup } = profile;
  return {
    provider: profile.provider,
    title: profile.title,
    spec: profile.spec,
    algorithm: scheme.algorithm,
    trust: profile.trust,
    window_s: windowOf(scheme),
    signs_url: profile.signsUrl,
    broker: profile.broker,
    shared_secret: hasSharedSecret(scheme),
    batch: profile.batch !== undefined,
    handshake: profile.handshake !== undefined,
    max_body_bytes: profile.maxBodyBytes ?? null,
    setup: { url: setup.url, secret: setup.secret, secret_from: setup.secretFrom },
    confirmed: profile.confirmed,
    notes: profile.notes ?? null,
  };
}
