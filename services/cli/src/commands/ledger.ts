import type { KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createReadStream, existsSync, readFileSync } from 'node:fs';
import type { Command } from 'commander';
import { importLedgerKey, linesOf, openStatement, type Statement, verifyExport } from '#libs/ledger/checkpoints';
import { readSettings } from '#libs/runtime';
import { connect, networkCause } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandName, jsonOption, note, print, printJson } from '../shared/output.js';
import { resolveTarget, type TargetOptions, workspaceOption } from '../shared/target.js';

const SILENCE_MS = 60_000;

interface Options extends TargetOptions {
  key?: string;
  earlier?: string;
  json?: boolean;
}

/** A large ledger takes long, so the limit is on the server's silence. */
async function* download(options: TargetOptions): AsyncGenerator<Uint8Array> {
  const stop = new AbortController();
  const watch = (): NodeJS.Timeout => setTimeout(() => stop.abort(new CliError('The server went silent.')), SILENCE_MS);
  let timer = watch().unref();
  const { body } = await connect(options).fetch('exportLedger', { signal: stop.signal });
  try {
    for await (const chunk of body!) {
      clearTimeout(timer);
      yield chunk;
      timer = watch();
    }
  } catch (error) {
    throw new CliError(`The export broke off (${networkCause(error)}). Run it again.`, EXIT.unreachable);
  } finally {
    clearTimeout(timer);
  }
}

/** Never from the export or the database, which are what is being checked. */
async function findKey(options: Options): Promise<{ key: KeyObject; source: string }> {
  const { ledgerKeyFile } = readSettings();
  const isLocal = (): boolean => !process.env.HOOKWELL_URL || resolveTarget(options).local !== undefined;
  const file = options.key ?? (isLocal() && existsSync(ledgerKeyFile) ? ledgerKeyFile : undefined);
  if (file === undefined) {
    if (!process.env.HOOKWELL_URL) {
      throw new CliError(`Give --key, with the file that "${commandName()} ledger key" wrote.`, EXIT.usage);
    }
    const client = connect(options);
    return { key: importLedgerKey((await client.call('readLedgerKey', {})).public_key), source: client.target.url };
  }
  const pem = new TextDecoder().decode(readFileSync(file));
  try {
    return { key: importLedgerKey(pem), source: file };
  } catch {
    throw new CliError(`${file} is not a ledger key. "${commandName()} ledger key" prints it.`, EXIT.usage);
  }
}

async function endOf(file: string, key: KeyObject): Promise<Statement> {
  let last = '';
  for await (const lines of linesOf(createReadStream(file))) last = lines.findLast((line) => line.trim()) ?? last;
  const end = openStatement(key, last.trim());
  if (end) return end;
  throw new CliError(`The last line of ${file} is not a checkpoint signed with this key.`, EXIT.usage);
}

async function verify(file: string | undefined, options: Options): Promise<void> {
  const { key, source } = await findKey(options);
  const earlier = options.earlier === undefined ? undefined : await endOf(options.earlier, key);
  const input = file === undefined ? download(options) : file === '-' ? process.stdin : createReadStream(file);
  const finding = await verifyExport(linesOf(input), key, earlier);
  if (!finding.intact) process.exitCode = EXIT.failed;
  if (options.json) return printJson(finding);
  if (finding.intact) {
    const { workspace_id, entries, checkpoints, expired, exported_at } = finding;
    print(`Intact: ${workspace_id} as of ${exported_at}. Entries: ${entries}. Signed checkpoints: ${checkpoints}.`);
    if (expired > 0) print(`Retention has cut it after entry ${expired}.`);
    if (earlier && earlier.position < expired) print('The earlier export ends before that, so it was not compared.');
  } else {
    print(`Broken at line ${finding.line}: ${finding.detail}.`);
  }
  note(`Checked with the key from ${source}`);
}

export function define(command: Command): void {
  command
    .command('export')
    .description('write the ledger and its signed checkpoints to stdout, as JSON Lines')
    .addOption(workspaceOption())
    .action(async (options: Options) => {
      for await (const chunk of download(options))
        if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
    });
  command
    .command('verify')
    .description('check the hash chain and its signatures; exit 1 at a break')
    .argument('[file]', 'an export, or - for stdin (default: the ledger as it is now)')
    .option('--key <file>', "the public key (default: this machine's key file, else the server's)")
    .option('--earlier <file>', 'an earlier export, or its last line, which this one must continue')
    .addOption(workspaceOption())
    .addOption(jsonOption())
    .action(verify);
  command
    .command('key')
    .description('print the public key that checks checkpoints, to keep elsewhere')
    .action(async (options: Options) => {
      const { key } = await findKey(options);
      print(key.export({ type: 'spki', format: 'pem' }).toString().trimEnd());
    });
}
