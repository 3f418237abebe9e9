import type { Command } from 'commander';
import { readKeyFile, readSettings } from '#libs/runtime';
import { importPublicKek, type PublicKek, sealCredential } from '#libs/secrets';
import { connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { secretFromStdin } from '../shared/input.js';
import { print } from '../shared/output.js';
import { resolveTarget, type TargetOptions, workspaceOf, workspaceOption } from '../shared/target.js';

/** The key file, which needs no running service; but another machine's Hookwell has a key of its own. */
async function findPublicKek(options: TargetOptions): Promise<PublicKek> {
  const { HOOKWELL_URL, HOOKWELL_TOKEN, HOOKWELL_KEK_PUBLIC_FILE } = process.env;
  if (HOOKWELL_URL && HOOKWELL_TOKEN && !HOOKWELL_KEK_PUBLIC_FILE && !resolveTarget(options).local) {
    return importPublicKek((await connect(options).call('readInfo', {})).kek_public_key);
  }
  return readKeyFile(readSettings(), 'kekPublicFile', importPublicKek);
}

export function define(command: Command): void {
  command
    .description("Read a secret from stdin and print it sealed, as the `credential` of a subscription's key.")
    .addOption(workspaceOption())
    .action(async (options: TargetOptions) => {
      const workspaceId = workspaceOf(options);
      if (process.stdin.isTTY) throw new CliError('Pipe the secret in, or redirect a file to stdin.', EXIT.usage);
      const kek = await findPublicKek(options);
      print(JSON.stringify(await sealCredential(kek, workspaceId, (await secretFromStdin()).reveal())));
    });
}
