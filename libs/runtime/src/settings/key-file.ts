import { readFile } from 'node:fs/promises';
import { SetupError } from '#libs/model';
import type { Settings } from './settings.js';
import { SETTINGS } from './table.js';

/** Reads one half of the KEK, and names the setting if the file is missing or holds something else. */
export async function readKeyFile<Key>(
  settings: Settings,
  half: 'kekPublicFile' | 'kekPrivateFile',
  parse: (pem: string) => Promise<Key>,
): Promise<Key> {
  try {
    return await parse(await readFile(settings[half], 'utf8'));
  } catch (cause) {
    const advice = `Restore it, or point ${SETTINGS[half].name} at it.`;
    throw new SetupError(`${settings[half]} is missing, unreadable or not this half of a KEK. ${advice}`, { cause });
  }
}
