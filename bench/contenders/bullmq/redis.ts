import { randomUUID } from 'node:crypto';
import { findProgram, freePort, type Program } from '#cli/servers';
import { Child } from '../../harness/child.js';
import { print } from '../../harness/report.js';
import type { Scope } from '../../harness/scope.js';

export interface QueueSettings {
  queue: string;
  redis: { host: string; port: number; password: string };
}

export function findRedis(): Promise<Program> {
  const packages = { apt: 'redis-server', conda: 'redis-server', brew: 'redis' };
  return findProgram({ name: 'redis-server', minVersion: '6.2', packages }, print);
}

/** Starts a Redis that syncs its log before it answers a write, and takes no snapshots. */
export async function startRedis(scope: Scope): Promise<{ pid: number; settings: QueueSettings }> {
  const program = await findRedis();
  const redis = { host: '127.0.0.1', port: await freePort(), password: randomUUID() };
  const config = {
    bind: redis.host,
    port: redis.port,
    requirepass: redis.password,
    dir: scope.folder(),
    appendonly: 'yes',
    appendfsync: 'always',
    save: '',
  };
  const args = Object.entries(config).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = new Child(scope, program.path, args, { ...process.env, ...program.env });
  await server.printed('Ready to accept connections');
  return { pid: server.pid, settings: { queue: 'webhooks', redis } };
}
