import { maxBodyBytesOf } from '#libs/api';
import type { Connection } from '#libs/api/documents';
import type { ConnectionEntity } from '#libs/config';
import type { Settings } from '#libs/runtime';
import { profileOfSource } from '#libs/vendors';
import { versionOf } from '../store/versions.js';

/** A connection as the API shows it: with the body limit that is in force, and without a trace of its credential. */
export function showConnection(entity: ConnectionEntity, { maxBodyBytes }: Settings): Connection {
  const shown = { ...entity, catch_up: entity.catch_up ?? null, version: versionOf(entity) };
  for (const field of ['credential_ref', 'secret_refs', 'sealed'] as const) delete shown[field];
  if (entity.max_body_bytes !== null) return shown;
  const max_body_bytes = maxBodyBytesOf(entity, profileOfSource(entity)?.maxBodyBytes, maxBodyBytes);
  return { ...shown, max_body_bytes, max_body_bytes_is_default: true };
}
