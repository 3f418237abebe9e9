import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { ApiClient } from '#libs/client';
import { databaseRoles, natsLogin, type NatsUser, natsUsers } from '#libs/runtime';
import { readIfPresent, reloadNatsUsers, writePrivateFile } from '../servers/index.js';

/** The seed of every account's password. It lies beside the servers' folders, so that it outlasts a wiped one. */
export function ensureSeed(dir: string): string {
  const file = join(dir, 'accounts.seed');
  let seed = readIfPresent(file)?.trim();
  if (!seed) writePrivateFile(file, (seed = randomBytes(32).toString('hex')));
  return seed;
}

/** A copy of the subscribers' users, which the broker needs before the event store can be asked. */
function subscribersFile(dataDir: string): string {
  return join(dataDir, 'subscribers.json');
}

export function brokerUsers(dataDir: string): NatsUser[] {
  const subscribers = JSON.parse(readIfPresent(subscribersFile(dataDir)) ?? '[]') as NatsUser[];
  return [...Object.values(natsUsers(ensureSeed(dataDir))), ...subscribers];
}

export function isPrivateBroker(dataDir: string, natsUrl: string): boolean {
  return natsUrl.includes(natsLogin(ensureSeed(dataDir), 'admin').password);
}

/** Brings the private broker's users in line with the event store. The token must be an operator's. */
export async function installSubscribers(dataDir: string, api: { url: string; token: string }): Promise<void> {
  const clientOf = (workspaceId: string): ApiClient => new ApiClient({ ...api, workspaceId });
  // Again until nothing differs, in case another command has written an older list meanwhile.
  for (let attempt = 0; attempt < 5; attempt++) {
    const users: NatsUser[] = [];
    for (const { workspace_id } of (await clientOf('').call('listWorkspaces', {})).workspaces) {
      const { subscribers } = await clientOf(workspace_id).call('listSubscribers', {});
      users.push(...subscribers.map(({ nats_user }) => nats_user));
    }
    const [file, text] = [subscribersFile(dataDir), JSON.stringify(users)];
    if (text === (readIfPresent(file) ?? '[]')) return;
    writePrivateFile(file, text);
    await reloadNatsUsers(join(dataDir, 'nats'), brokerUsers(dataDir));
  }
}

export async function makeDatabaseRoles(superuserUrl: string, seed: string): Promise<void> {
  const { Client } = await import('pg');
  const client = new Client(superuserUrl);
  await client.connect();
  await client.query(databaseRoles(seed)).finally(() => client.end());
}
