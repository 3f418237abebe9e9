import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect, type ConnectionOptions, type NatsConnection } from 'nats';
import { startNats } from '#cli/servers';
import type { NatsUser } from '#libs/runtime';

/** A broker with no services on it, in a folder that goes when it stops. */
export async function scratchNats(users: NatsUser[]) {
  const dir = await mkdtemp(join(tmpdir(), 'hookwell-nats-'));
  const server = await startNats({ dir, users });
  return { host: new URL(server.url).host, stop: () => server.stop().then(() => rm(dir, { recursive: true })) };
}

/** The stock client takes credentials as options, never from a URL. */
export function connectTo(url: string, options?: ConnectionOptions): Promise<NatsConnection> {
  const { host, username: user, password: pass } = new URL(url);
  return connect({ servers: host, user, pass, ...options });
}

/** Whether the broker refuses this client a request on a subject, as opposed to passing it on. */
export function isRefused(nats: NatsConnection, subject: string): Promise<boolean> {
  return nats.request(subject, '{}', { timeout: 10_000 }).then(
    () => false,
    ({ code }) => code === 'PERMISSIONS_VIOLATION',
  );
}
