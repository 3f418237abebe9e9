import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from '#libs/model';

const CERTIFICATE_FILES = ['sslrootcert', 'sslcert', 'sslkey'];

/**
 * The URLs to give the driver, in the order to try them, so that `sslmode` means what it does to libpq and psql. Left
 * to itself, the driver takes every mode for `verify-full`.
 */
export function driverUrls(url: string, home: string = homedir()): string[] {
  const [address, query] = url.split(/\?(.*)/s);
  const parameters = new URLSearchParams(query);
  const withMode = (sslmode: string): string =>
    `${address}?${new URLSearchParams({ ...Object.fromEntries(parameters), sslmode, uselibpqcompat: 'true' }).toString()}`;
  const mode = parameters.get('sslmode');
  if (parameters.get('sslrootcert') === 'system') {
    if (mode && mode !== 'verify-full')
      throw new SetupError('sslrootcert=system in HOOKWELL_DATABASE_URL needs sslmode=verify-full.');
    parameters.delete('sslrootcert');
    return [withMode('verify-full')];
  }
  for (const name of CERTIFICATE_FILES) {
    if (parameters.get(name) && !existsSync(parameters.get(name)!))
      throw new SetupError(`${name} in HOOKWELL_DATABASE_URL names a file that is not there.`);
  }
  if (mode === 'allow') return [withMode('disable'), withMode('prefer')];
  if (mode === 'prefer') return [withMode('prefer'), withMode('disable')];
  if (mode !== 'require' && mode !== 'verify-ca' && mode !== 'verify-full') return [url];
  const usualRoot = join(home, '.postgresql/root.crt');
  if (!parameters.get('sslrootcert') && existsSync(usualRoot)) parameters.set('sslrootcert', usualRoot);
  if (mode === 'verify-ca' && !parameters.get('sslrootcert'))
    throw new SetupError('sslmode=verify-ca in HOOKWELL_DATABASE_URL needs sslrootcert=FILE, with your authority.');
  return [withMode(mode)];
}
