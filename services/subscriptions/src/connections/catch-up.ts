import { catchUpOf, catchUpVendorOf, keepsCredential } from '#libs/api';
import type { CatchUpChange } from '#libs/api/documents';
import type { ConnectionEntity } from '#libs/config';
import { accept, type Decision, newId, refuse } from '#libs/model';
import type { Envelope } from '#libs/secrets';

export interface CatchUpEffect {
  fields: Pick<ConnectionEntity, 'catch_up' | 'credential_ref' | 'secret_refs'>;
  sealed?: Record<string, Envelope>;
}

/** What a request's `catch_up` makes of a connection. An event gets only the credential's reference. */
export function changeCatchUp(
  stored: ConnectionEntity,
  given: CatchUpChange | null | undefined,
): Decision<CatchUpEffect> {
  const before = stored.catch_up;
  if (given === undefined || (given === null && !before)) return accept({ fields: {} });
  if (given === null) return accept({ fields: { catch_up: null, credential_ref: null, secret_refs: [] } });
  const catch_up = catchUpOf(given);
  if (given.credential) {
    const [ref, { ciphertext_b64, dek_wrapped_b64 }] = [newId('key'), given.credential];
    const fields = { catch_up, credential_ref: ref, secret_refs: [ref] };
    return accept({ fields, sealed: { [ref]: { ciphertext_b64, dek_wrapped_b64 } } });
  }
  if (keepsCredential(catchUpVendorOf(stored)!, before, catch_up)) return accept({ fields: { catch_up } });
  return refuse(
    'invalid',
    `catch_up: credential is needed${before ? ' again, since api_url names another server' : ''}`,
  );
}
