import { hash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import type { Secret } from '#libs/model';
import { readSettings } from '#libs/runtime';
import type { Envelope } from '#libs/secrets';
import { Keyring } from '#libs/secrets/keyring';
import { readIfPresent, writePrivateFile } from '../servers/index.js';
import type { Target } from '../shared/target.js';
import type { Subscribed } from './subscriptions.js';

// The API never gives a key back. So that `send` can sign without the secret being typed again, `add` keeps the sealed
// key in the data folder of an installation on this machine. Only the KEK's private half opens it, as in the database.

type KeyPlace = Pick<Subscribed, 'at'> & { subscription: { current_key: { version: string } } };

function rootFolder(dir: string = readSettings().dataDir): string {
  return join(dir, 'sample-keys');
}

/** Every workspace's, relative to the root. */
function keptNames(root: string): string[] {
  if (!existsSync(root)) return [];
  return readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\/[0-9a-f]{64}$/.test(name));
}

function folderOf({ workspaceId }: Target): string {
  return join(rootFolder(), workspaceId);
}

function fileOf({ at, subscription }: KeyPlace): string {
  return hash('sha256', `${at.connection_id}+${at.subscription_id}+${subscription.current_key.version}`);
}

/** It is not synced to disk, which would take most of a large `apply`. After a power cut a copy may be empty. */
export function keepKey(target: Target, place: KeyPlace, envelope: Envelope): void {
  if (!target.local) return;
  const folder = folderOf(target);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, fileOf(place)), JSON.stringify(envelope), { mode: 0o600 });
}

export async function openKeptKey(target: Target, place: KeyPlace): Promise<Secret | undefined> {
  const kept = target.local && readIfPresent(join(folderOf(target), fileOf(place)));
  if (!kept) return undefined;
  const keyring = await Keyring.load(readSettings()).catch(() => undefined);
  return keyring?.open(target.workspaceId, JSON.parse(kept) as Envelope);
}

/** Erases the copies of keys that were since replaced or deleted. A copy newer than the list is another command's. */
export function forgetOtherKeys(target: Target, current: readonly KeyPlace[], listedAtMs: number): void {
  const folder = folderOf(target);
  if (!target.local || !existsSync(folder)) return;
  const wanted = new Set(current.map(fileOf));
  for (const file of readdirSync(folder)) {
    if (wanted.has(file) || extname(file) !== '') continue;
    const path = join(folder, file);
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < listedAtMs) rmSync(path, { force: true });
  }
}

/** Moves the copies to the keyring's first KEK. */
export async function rewrapKeptKeys(keyring: Keyring): Promise<void> {
  for (const name of keptNames(rootFolder())) {
    const file = join(rootFolder(), name);
    const text = readIfPresent(file);
    if (!text) continue;
    const envelope = JSON.parse(text) as Envelope;
    const dek_wrapped_b64 = await keyring.rewrap(envelope.dek_wrapped_b64);
    if (dek_wrapped_b64) writePrivateFile(file, JSON.stringify({ ...envelope, dek_wrapped_b64 }));
  }
}

/** From a data folder to a backup, or back. */
export function copyKeptKeys(fromDir: string, toDir: string): void {
  for (const name of keptNames(rootFolder(fromDir))) {
    // A `send` may have erased it meanwhile.
    const text = readIfPresent(join(rootFolder(fromDir), name));
    if (text === undefined) continue;
    const file = join(rootFolder(toDir), name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writePrivateFile(file, text);
  }
}
