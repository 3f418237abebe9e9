import type { Connection } from '#libs/api/documents';
import type { ConnectionEntity } from '#libs/config';

/** A connection as the API shows it: without a trace of its credential. */
export function showConnection(entity: ConnectionEntity): Connection {
  const shown = { ...entity, catch_up: entity.catch_up ?? null };
  for (const field of ['credential_ref', 'secret_refs', 'sealed'] as const) delete shown[field];
  return shown;
}
