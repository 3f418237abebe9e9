import { mkdirSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { ApiError } from '#libs/client';
import { actorInWords, DEFAULT_WORKSPACE_ID } from '#libs/model';
import { baseUrl, readSettings } from '#libs/runtime';
import { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { ask, secretFromStdin } from '../shared/input.js';
import { readLocalFile } from '../shared/local-file.js';
import { type LoginFile, loginFilePath, readLoginFile } from '../shared/login-file.js';
import { commandName, note, print, safe } from '../shared/output.js';
import { type TargetOptions, workspaceOf, workspaceOption } from '../shared/target.js';

function serverOf(given: string | undefined, dataDir: string): string {
  const text =
    given?.trim() || process.env.HOOKWELL_URL?.trim() || (readLoginFile(dataDir) ?? readLocalFile(dataDir))?.api_url;
  const url = text && baseUrl.read(text);
  if (url) return url;
  throw new CliError(
    `Give the console's address, as in "${commandName()} login https://hookwell.example.com".`,
    EXIT.usage,
  );
}

/** The code is pasted, not sent to a port of this machine: that works over SSH, and no redirect leaves the console's origin. */
async function sessionFrom(server: Client): Promise<string> {
  const { oidc_login_url } = await server.call('readSignIn', {});
  if (!oidc_login_url)
    throw new CliError(
      `${server.target.url} has no sign-in by OpenID Connect. Set HOOKWELL_URL and HOOKWELL_TOKEN instead.`,
    );
  note(`Open this in a browser, and sign in:\n\n  ${safe(oidc_login_url)}?cli=true\n`);
  const typed = process.stdin.isTTY
    ? await ask('Paste the code that it shows (hidden): ', { hidden: true })
    : (await secretFromStdin(' Pipe in the code that the browser shows.')).reveal();
  const { token } = await server.call('signIn', { body: { code: typed.trim() } }).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status < 500)) throw error;
    throw new CliError('That code is incomplete, has been used or is over 5 minutes old. Sign in again.');
  });
  return token;
}

async function login(given: string | undefined, options: TargetOptions): Promise<void> {
  const { dataDir } = readSettings();
  const target = { url: serverOf(given, dataDir), workspaceId: workspaceOf(options), token: '' };
  const token = await sessionFrom(new Client(target));
  const { actor, workspaces } = await new Client({ ...target, token }).call('listWorkspaces', {});
  const asked = workspaces.find(({ workspace_id }) => workspace_id === target.workspaceId);
  if (!asked && target.workspaceId !== DEFAULT_WORKSPACE_ID) note(`You are no member of ${target.workspaceId}.`);
  const { workspace_id, role } = asked ?? workspaces[0]!;
  const saved: LoginFile = { api_url: target.url, workspace_id, token };
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(loginFilePath(dataDir), JSON.stringify(saved), { mode: 0o600 });
  print(safe(`Signed in to ${target.url} as ${actorInWords(actor)}, with the role ${role} in ${workspace_id}.`));
  if (process.env.HOOKWELL_TOKEN?.trim())
    note('HOOKWELL_TOKEN is set, and commands use it instead until you unset it.');
}

export function define(command: Command): void {
  command
    .description("Sign in through the team's identity provider. Commands then act as you, for 8 hours or until logout.")
    .argument('[url]', "the console's address (default: HOOKWELL_URL, else the last one)")
    .addOption(workspaceOption())
    .action(login);
}
