// A source's `catch_up` in the file, where the credential is the name of an environment variable.
import { isDeepStrictEqual } from 'node:util';
import { catchUpOf, catchUpVendorOf, keepsCredential, type Source } from '#libs/api';
import type { CatchUpChange } from '#libs/api/documents';
import { sealCatchUp } from '#libs/client/sources';
import type { Client } from '../shared/client.js';
import { readVariable } from '../shared/input.js';
import type { Change } from './steps.js';
import type { WantedSource } from './wanted.js';
import type { YamlFile } from './yaml-file.js';

export interface PlannedCatchUp {
  field: NonNullable<Change['fields']>[string];
  /** Gives the value to send. */
  seal: (client: Client) => Promise<CatchUpChange | null>;
}

/**
 * Undefined if nothing changes. A sealed token cannot be compared, so the stored one stays unless the server changes or
 * `resend` is set.
 */
export function planCatchUp(
  file: YamlFile,
  { path, connection, catchUpVariable }: WantedSource,
  present: Source | undefined,
  resend: boolean,
): PlannedCatchUp | undefined {
  const from = present?.catch_up ?? null;
  const to = connection.catch_up ? catchUpOf(connection.catch_up) : null;
  const isSame = isDeepStrictEqual(from, to);
  if (!to) return isSame ? undefined : { field: { from, to }, seal: () => Promise.resolve(null) };
  const needsToken = resend || !keepsCredential(catchUpVendorOf(connection)!, from, to);
  if (isSame && !needsToken) return undefined;
  const token = needsToken
    ? (readVariable(catchUpVariable!) ??
      file.fail([...path, 'catch_up', 'credential'], 'the environment variable named here is not set'))
    : undefined;
  return {
    field: { from, to, resent: isSame ? ['credential'] : undefined },
    seal: (client) => sealCatchUp(client, to, token),
  };
}
