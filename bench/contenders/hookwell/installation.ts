import { mkdirSync, readdirSync, readFileSync, copyFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type pg from 'pg';
import { findNats, findPostgres, freePort, readIfPresent } from '#cli/servers';
import { ApiClient } from '#libs/client';
import { SETTINGS } from '#libs/runtime';
import { Child } from '../../harness/child.js';
import { connectTo } from '../../harness/postgres.js';
import { print } from '../../harness/report.js';
import type { Processes } from '../../harness/scenario.js';
import type { Scope } from '../../harness/scope.js';

const ROOT = join(import.meta.dirname, '../../../..');
export const CLI = join(ROOT, 'dist/services/cli/src/main.js');

/** `hookwell up`, running in a scratch folder. */
export interface Installation {
  name: string;
  up: Child;
  /** The gateway's. */
  port: number;
  local: Record<'gateway_url' | 'api_url' | 'runs_url' | 'nats_url' | 'workspace_id' | 'token', string>;
  /** Its environment, in which other commands find it. */
  env: NodeJS.ProcessEnv;
  database: pg.Pool;
  api(workspaceId?: string): ApiClient;
  /** Hookwell's own Node processes. */
  ownProcesses(): Processes;
  /** Those, and the private servers. */
  processes(): Processes;
}

function pidsIn(dataDir: string, files: Record<string, string>): Processes {
  const pids = Object.entries(files).map(([label, file]) => [
    label,
    parseInt(readIfPresent(join(dataDir, file)) ?? ''),
  ]);
  return Object.fromEntries(pids.filter(([, pid]) => pid)) as Processes;
}

function privateDatabase(dataDir: string): pg.PoolConfig {
  const read = (file: string): string => readFileSync(join(dataDir, 'postgres', file), 'utf8');
  const [, , , port, , address] = read('data/postmaster.pid').split('\n');
  const { password } = JSON.parse(read('access.json')) as { password: string };
  const host = address || join(dataDir, 'postgres/data');
  return { host, port: Number(port), user: 'hookwell', password, database: 'postgres' };
}

/** Node writes a profile when its process ends, and names it by the process id. */
function keepProfiles(from: string, prefix: string, processes: Processes): void {
  const dir = join(ROOT, 'bench/profiles');
  mkdirSync(dir, { recursive: true });
  for (const [label, pid] of Object.entries(processes)) {
    const file = readdirSync(from).find((name) => name.includes(`.${pid}.0.`));
    const kept = join(dir, `${`${prefix}-${label}`.toLowerCase().replace(/\W+/g, '-')}.cpuprofile`);
    if (!file) continue;
    copyFileSync(join(from, file), kept);
    print(`  Wrote ${kept}`);
  }
}

/** Starts the built product with its defaults, but for the folder, the ports and these settings. */
export async function install(
  scope: Scope,
  name = 'Hookwell',
  settings: NodeJS.ProcessEnv = {},
): Promise<Installation> {
  await findPostgres(print);
  await findNats(print);
  const dataDir = scope.folder();
  const env: NodeJS.ProcessEnv = { ...process.env };
  for (const setting of Object.values(SETTINGS)) delete env[setting.name];
  for (const key of ['gatewayPort', 'apiPort', 'runsPort'] as const) env[SETTINGS[key].name] = String(await freePort());
  Object.assign(env, { HOOKWELL_DATA_DIR: dataDir }, settings);

  const serviceProcesses = (): Processes => {
    const files = readdirSync(dataDir).filter((file) => file.endsWith('.pid'));
    return pidsIn(dataDir, Object.fromEntries(files.map((file) => [basename(file, '.pid'), file])));
  };
  const flags: string[] = [];
  if (scope.options.profile) {
    const dir = scope.folder();
    flags.push('--cpu-prof', `--cpu-prof-dir=${dir}`);
    scope.defer(() => keepProfiles(dir, `${scope.name}-${name}`, serviceProcesses()));
  }
  const up = new Child(scope, process.execPath, [...flags, CLI, 'up'], env);
  await up.printed('Hookwell is ready');

  const local = JSON.parse(readFileSync(join(dataDir, 'local.json'), 'utf8')) as Installation['local'];
  const connectionString = env.HOOKWELL_DATABASE_URL;
  const ownProcesses = (): Processes => ({ up: up.pid, ...serviceProcesses() });
  return {
    name,
    up,
    port: Number(new URL(local.gateway_url).port),
    local,
    env,
    database: connectTo(scope, connectionString ? { connectionString } : privateDatabase(dataDir)),
    api: (workspaceId = local.workspace_id) => new ApiClient({ url: local.api_url, token: local.token, workspaceId }),
    ownProcesses,
    processes: () => ({
      ...ownProcesses(),
      ...pidsIn(dataDir, { 'nats-server': 'nats/server.pid', PostgreSQL: 'postgres/server.pid' }),
    }),
  };
}
