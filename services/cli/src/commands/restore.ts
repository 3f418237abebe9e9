import { readFileSync } from 'node:fs';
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
import { lockFolder, readIfPresent, runPostgresTool, writePrivateFile } from '../servers/index.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandName, note, print, safe } from '../shared/output.js';
import { copyKeptKeys } from '../sources/kept-keys.js';

async function checkedManifest(folder: string): Promise<Manifest> {
  let manifest: Manifest;
  try {
    manifest = JSON.parse(readFileSync(join(folder, MANIFEST), 'utf8')) as Manifest;
  } catch {
    throw new CliError(`${folder} is not a finished backup: its ${MANIFEST} is missing or damaged.`, EXIT.usage);
  }
  if (manifest.version !== 1) throw new CliError('This backup was made by a later version of Hookwell.');
  if ((await digestOf(join(folder, DUMP))) !== manifest.sha256) throw new CliError(`${join(folder, DUMP)} is damaged.`);
  return manifest;
}

async function restore(given: string): Promise<void> {
  const settings = readSettings();
  assertPrivateDatabase(settings);
  const { dataDir } = settings;
  const folder = resolve(given);
  const { made_at } = await checkedManifest(folder);
  const keys = keyFilesOf(settings).map(([name, path]) => ({ path, text: readFileSync(join(folder, name), 'utf8') }));

  await fillEmptyFolder(dataDir, async () => {
    process.once('exit', lockFolder(dataDir));
    for (const { path, text } of keys) {
      // A setting can place a key outside the data folder.
      if ((readIfPresent(path) ?? text) !== text) throw new CliError(`${path} holds another key. Move it away first.`);
      writePrivateFile(path, text);
    }
    copyKeptKeys(folder, dataDir);
    const server = { dir: join(dataDir, 'postgres'), onProgress: note, signal: stopSignal() };
    await runPostgresTool(server, 'pg_restore', ['--single-transaction', '--no-owner', '--no-acl', join(folder, DUMP)]);
  });
  print(`Restored the backup of ${safe(made_at)} into ${dataDir}`);
  note(`Start it with "${commandName()} up".`);
}

export function define(command: Command): void {
  command
    .description(
      'Make a private installation from a backup, by pg_restore. HOOKWELL_DATA_DIR must be empty or missing.',
    )
    .argument('<folder>', 'what "backup" wrote')
    .action(restore);
}
