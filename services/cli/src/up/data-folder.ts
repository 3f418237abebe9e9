import { randomBytes } from 'node:crypto';
import { chmodSync, existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { generateLedgerKey, LedgerKey } from '#libs/ledger/checkpoints';
import { SetupError } from '#libs/model';
import { diskSpace, hasRoom, readKeyFile, type Settings, SETTINGS } from '#libs/runtime';
import { importPublicKek } from '#libs/secrets';
import { generateKek, Keyring } from '#libs/secrets/keyring';
import { readIfPresent, writePrivateFile } from '../servers/index.js';
import { note } from '../shared/output.js';

/** Written after the KEK, so it also marks a folder whose KEK must never be made again. */
export const TOKEN_FILE = 'operator.token';

/** A folder that already holds something may be shared, like /tmp, so its mode is not Hookwell's to change. */
export function makeDataFolder(dataDir: string): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  if (!hasRoom(diskSpace(dataDir))) throw new SetupError(`The disk of ${dataDir} is full. Free some space first.`);
  if (readdirSync(dataDir).length === 0) chmodSync(dataDir, 0o700);
  else if (statSync(dataDir).mode & 0o077) note(`warning: other users can list ${dataDir}. Close it with chmod 700.`);
}

/** Makes the KEK on the first run. Later, a new one would only hide that the stored secrets cannot be opened. */
export async function ensureKek(settings: Settings): Promise<void> {
  const { dataDir, kekPrivateFile, kekPublicFile } = settings;
  const firstRun = ![join(dataDir, TOKEN_FILE), kekPrivateFile, kekPublicFile].some(existsSync);
  if (firstRun && !process.env[SETTINGS.kekPrivateFile.name]) {
    writePrivateFile(kekPrivateFile, generateKek().privatePem);
    note(`Made the key-encryption key. Back it up: nothing stored can be read without ${kekPrivateFile}`);
  }
  const { publicKeks } = await Keyring.load(settings);
  if (!existsSync(kekPublicFile)) writePrivateFile(kekPublicFile, publicKeks.map(({ pem }) => pem).join(''));
  const { id } = await readKeyFile(settings, 'kekPublicFile', importPublicKek);
  if (publicKeks.some((kek) => kek.id === id)) return;
  throw new SetupError(
    `Wrong KEK: ${kekPrivateFile} and ${kekPublicFile} are not halves of one key. Restore the original files.`,
  );
}

/** Only on the first run, as the KEK: a new one would make every checkpoint look forged. */
export async function ensureLedgerKey(settings: Settings): Promise<void> {
  const firstRun = ![join(settings.dataDir, TOKEN_FILE), settings.ledgerKeyFile].some(existsSync);
  if (firstRun && !process.env[SETTINGS.ledgerKeyFile.name])
    writePrivateFile(settings.ledgerKeyFile, generateLedgerKey());
  await LedgerKey.load(settings);
}

export function ensureOperatorToken(settings: Settings): string {
  const file = join(settings.dataDir, TOKEN_FILE);
  let kept = readIfPresent(file)?.trim();
  if (!kept) writePrivateFile(file, (kept = `hwt_${randomBytes(32).toString('base64url')}`));
  return settings.operatorToken?.reveal() ?? kept;
}
