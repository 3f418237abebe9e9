// The routines that `listen` makes are known by their owner, the channel `listen:MACHINE:SOURCE`.
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Routine } from '#libs/api';
import type { Owner } from '#libs/api/documents';
import { readSettings } from '#libs/runtime';
import { CliError } from '../shared/failure.js';

const PREFIX = 'listen:';

export function listenOwner(machine: string, sourceId: string): Owner {
  return { type: 'channel', id: `${PREFIX}${machine.slice(0, 64)}:${sourceId}`.slice(0, 200) };
}

export function isMadeByListen({ owner }: Routine): boolean {
  return owner?.type === 'channel' && owner.id.startsWith(PREFIX);
}

/** Made once and kept in the data folder. A host name would not do: many laptops and containers share one. */
export function machineId(): string {
  const { dataDir } = readSettings();
  const path = join(dataDir, 'listen-id');
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    writeFileSync(path, randomBytes(8).toString('hex'), { flag: 'wx' });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== 'EEXIST')
      throw new CliError(`${path} cannot be written (${code}). Set HOOKWELL_DATA_DIR to a folder of yours.`);
  }
  return readFileSync(path, 'utf8').trim();
}
