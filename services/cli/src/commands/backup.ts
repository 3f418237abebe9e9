import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { readSettings, stopSignal } from '#libs/runtime';
import {
  assertPrivateDatabase,
  digestOf,
  DUMP,
  fillEmptyFolder,
  keyFilesOf,
  MANIFEST,
  type Manifest,
} from '../backup/folder.js';
import { datedName, removeOldBackups } from '../backup/rotation.js';
import { runPostgresTool, writePrivateFile } from '../servers/index.js';
import { CliError, EXIT } from '../shared/failure.js';
import { note, print } from '../shared/output.js';
import { numberOption } from '../shared/values.js';
import { copyKeptKeys } from '../sources/kept-keys.js';

async function backup(given: string): Promise<void> {
  const settings = readSettings();
  assertPrivateDatabase(settings);
  const [folder, dir] = [resolve(given), join(settings.dataDir, 'postgres')];
  if (!existsSync(join(dir, 'data'))) throw new CliError(`${settings.dataDir} holds no database.`, EXIT.usage);
  const keys = keyFilesOf(settings).map(([name, path]) => ({ name, path, text: readFileSync(path, 'utf8') }));

  await fillEmptyFolder(folder, async () => {
    const [made_at, dump] = [new Date().toISOString(), join(folder, DUMP)];
    // Most of it is encrypted, and would not compress.
    const args = ['--format=custom', '--compress=1', `--file=${dump}`];
    await runPostgresTool({ dir, onProgress: note, signal: stopSignal() }, 'pg_dump', args);
    copyKeptKeys(settings.dataDir, folder);
    for (const { name, path, text } of keys) {
      if (readFileSync(path, 'utf8') !== text) throw new CliError(`${path} changed during the backup. Run it again.`);
      writePrivateFile(join(folder, name), text);
    }
    const manifest: Manifest = { version: 1, made_at, sha256: await digestOf(dump) };
    writePrivateFile(join(folder, MANIFEST), `${JSON.stringify(manifest, null, 2)}\n`);
  });
  print(`Backed up to ${folder}`);
  note('It holds the keys too, so whoever reads it can read every secret and body.');
}

async function backupAndRotate(parent: string, keep: number): Promise<void> {
  const name = datedName(new Date());
  await backup(join(parent, name));
  removeOldBackups(parent, name, keep);
}

export function define(command: Command): void {
  command
    .description('Write the database, by pg_dump, and the keys to a new folder. "up" may be running or not.')
    .argument('<folder>', 'one that is empty or missing, unless --keep is given')
    .addOption(
      numberOption('--keep <count>', 'write to a dated folder inside it, and keep only this many', {
        least: 1,
        most: 10_000,
      }),
    )
    .action((folder: string, { keep }: { keep?: number }) => (keep ? backupAndRotate(folder, keep) : backup(folder)));
}
