import type { KeyWindow } from '../../../api/src/index.js';
import {
  checked,
  InputError,
  KeyRotation,
  MAX_OVERLAP_S,
  newKey,
  type WebhookKey,
} from '../../../api/src/documents/index.js';
import { SECOND_MS } from '../../../model/src/index.js';
import { importPublicKek, MAX_SECRET_BYTES, sealCredential } from '../../../secrets/src/index.js';
import { keyShape, looksLikeKey, type Profile } from '../../../vendors/src/index.js';
import type { ApiClient } from '../client.js';

/** Seals the secret on this machine, as a key that starts now. */
export async function mintKey(
  client: ApiClient,
  profile: Profile,
  secret: string,
  replaces?: KeyWindow,
): Promise<WebhookKey> {
  if (!looksLikeKey(profile, secret))
    throw new InputError(`That is not a secret of ${profile.title}, which is ${keyShape(profile)}`);
  if (new TextEncoder().encode(secret).length > MAX_SECRET_BYTES)
    throw new InputError(`A secret has ${MAX_SECRET_BYTES} bytes at most`);
  // Asked afresh, since the KEK may have been replaced while the user was at the vendor's.
  const kek = await importPublicKek((await client.call('readInfo', {})).kek_public_key);
  return newKey(await sealCredential(kek, client.options.workspaceId, secret), Date.now(), replaces);
}

/** The body of a rotation that keeps the key `replaces` for `overlapS` from now, as far as the longest overlap allows. */
export async function rotationTo(
  client: ApiClient,
  profile: Profile,
  { secret, replaces, overlapS }: { secret: string; replaces: KeyWindow; overlapS: number },
): Promise<KeyRotation> {
  const current_key = await mintKey(client, profile, secret, replaces);
  // The server counts the overlap from the new key's start, which lies a little in the past.
  const sinceStartS = Math.max(0, (Date.now() - Date.parse(current_key.not_before)) / SECOND_MS);
  const overlap_s = overlapS && Math.min(Math.ceil(overlapS + sinceStartS), MAX_OVERLAP_S);
  return checked(KeyRotation, { current_key, overlap_s });
}
