import { rmSync } from 'node:fs';
import type { Command } from 'commander';
import { ApiError } from '#libs/client';
import { readSettings } from '#libs/runtime';
import { Client } from '../shared/client.js';
import { loginFilePath, readLoginFile } from '../shared/login-file.js';
import { note, print } from '../shared/output.js';

async function logout(): Promise<void> {
  const { dataDir } = readSettings();
  const login = readLoginFile(dataDir);
  if (!login) return note('You are not signed in.');
  rmSync(loginFilePath(dataDir));
  const client = new Client({ url: login.api_url, token: login.token, workspaceId: login.workspace_id });
  await client.call('endSession', {}).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.status === 401))
      note('The server could not be told, so the session lasts there until it expires.');
  });
  print(`Signed out of ${login.api_url}.`);
}

export function define(command: Command): void {
  command.description('End the session that login started.').action(logout);
}
