import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import type { Answer } from '#libs/api';
import { readSettings, type Settings } from '#libs/runtime';
import { importPublicKek, pemBlocks } from '#libs/secrets';
import { generateKek, Keyring } from '#libs/secrets/keyring';
import { lockFolder, writePrivateFile } from '../servers/index.js';
import { type Client, connect } from '../shared/client.js';
import { CliError, describeFailure, EXIT } from '../shared/failure.js';
import { jsonOption, note, print, printJson } from '../shared/output.js';
import { rewrapKeptKeys } from '../sources/kept-keys.js';

interface Options {
  publicKey?: string;
  json?: boolean;
}

/** The private file always holds every key of the public one, whenever this is cut short. */
async function replaceLocally(client: Client, settings: Settings): Promise<Answer<'replaceKek'>> {
  const { kekPrivateFile, kekPublicFile } = settings;
  const keyring = await Keyring.load(settings);
  keyring.assertHolds((await importPublicKek((await client.call('readInfo', {})).kek_public_key)).id);
  let privatePem = readFileSync(kekPrivateFile, 'utf8');
  if (keyring.publicKeks.length > 1) note('Finishing the replacement that was begun earlier.');
  else writePrivateFile(kekPrivateFile, (privatePem = generateKek().privatePem + privatePem));
  await keyring.reload();
  writePrivateFile(kekPublicFile, keyring.publicKeks.map(({ pem }) => pem).join(''));

  const replaced = await client
    .call('replaceKek', { body: { kek_id: keyring.publicKek.id } })
    .catch((error: unknown) => {
      throw new CliError(
        `${describeFailure(error)}\nBoth keys are kept, and all goes on working. Run this again to finish.`,
      );
    });
  await rewrapKeptKeys(keyring);
  writePrivateFile(kekPublicFile, keyring.publicKek.pem);
  writePrivateFile(kekPrivateFile, pemBlocks(privatePem)[0]!);
  note(`The old key is erased. Make a new backup now: nothing stored can be read without ${kekPrivateFile}`);
  return replaced;
}

async function replaceWith(client: Client, file: string): Promise<Answer<'replaceKek'>> {
  const { id } = await importPublicKek(readFileSync(file, 'utf8')).catch(() => {
    throw new CliError(`${file} is not the public half of a KEK.`, EXIT.usage);
  });
  const replaced = await client.call('replaceKek', { body: { kek_id: id } });
  note('Nothing stored needs the old key now. Take it out of the key files, and keep it with the older backups.');
  return replaced;
}

async function replace(options: Options): Promise<void> {
  const client = connect({});
  const settings = readSettings();
  if (options.publicKey === undefined) {
    if (!client.target.local) {
      throw new CliError("Put the new key first in the services' key files, then give --public-key.", EXIT.usage);
    }
    // Two at once could each erase the other's key.
    process.once('exit', lockFolder(join(settings.dataDir, 'kek-replacement')));
  }
  const replaced = await (options.publicKey === undefined
    ? replaceLocally(client, settings)
    : replaceWith(client, options.publicKey));
  if (options.json) return printJson(replaced);
  const { kek_id, secrets, body_keys, unreadable } = replaced;
  print(`The KEK is now ${kek_id}. Secrets moved to it: ${secrets}. Body keys: ${body_keys}.`);
  if (unreadable > 0) note(`Secrets that no KEK here could open, and that stay as they were: ${unreadable}.`);
}

export function define(command: Command): void {
  command
    .command('replace')
    .description(
      'Move every stored secret to a new KEK, while deliveries go on. Under "up" it makes the key and changes the key ' +
        'files itself. Needs an operator token.',
    )
    .option('--public-key <file>', 'for "serve": the new public half, once every key file holds the new key first')
    .addOption(jsonOption())
    .action(replace);
}
