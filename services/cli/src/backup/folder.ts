import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Settings } from '#libs/runtime';
import { CliError, EXIT } from '../shared/failure.js';
import { makeDataFolder, TOKEN_FILE } from '../up/data-folder.js';

export const DUMP = 'database.dump';

/** Written last, so a backup that was cut short has none. */
export const MANIFEST = 'backup.json';

/** In a folder for as long as one command fills it. */
const CLAIM = 'unfinished';

export interface Manifest {
  version: 1;
  made_at: string;
  /** Of the dump, which has no check of its own for every byte. */
  sha256: string;
}

/** Each key's name in a backup, with its place in an installation. */
export function keyFilesOf(settings: Settings): [name: string, path: string][] {
  return [
    ['kek.private.pem', settings.kekPrivateFile],
    ['ledger.private.pem', settings.ledgerKeyFile],
    [TOKEN_FILE, join(settings.dataDir, TOKEN_FILE)],
  ];
}

export async function digestOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

export function assertPrivateDatabase({ databaseUrl }: Settings): void {
  if (!databaseUrl) return;
  throw new CliError(
    "This is for a private PostgreSQL, and HOOKWELL_DATABASE_URL names another. Use that server's own backups, and keep the key files with them.",
    EXIT.usage,
  );
}

/** Of several commands that find the folder empty at once, only one can make the claim. The others touch nothing. */
function claimEmptyFolder(dir: string): void {
  const notEmpty = new CliError(`${dir} is not empty.`, EXIT.usage);
  if (existsSync(dir) && readdirSync(dir).length > 0) throw notEmpty;
  makeDataFolder(dir);
  try {
    writeFileSync(join(dir, CLAIM), '', { flag: 'wx' });
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? notEmpty : error;
  }
  if (readdirSync(dir).length === 1) return;
  rmSync(join(dir, CLAIM), { force: true });
  throw notEmpty;
}

/** Fills a folder that is empty or missing, and leaves it empty if that fails. */
export async function fillEmptyFolder(dir: string, fill: () => Promise<void>): Promise<void> {
  claimEmptyFolder(dir);
  try {
    await fill();
  } catch (error) {
    for (const name of readdirSync(dir)) rmSync(join(dir, name), { recursive: true, force: true });
    throw error;
  }
  rmSync(join(dir, CLAIM));
}
