import pg from 'pg';
import { findPostgres, type PrivateServer, startPostgres } from '#cli/servers';
import { print } from './report.js';
import type { Scope } from './scope.js';

/** A PostgreSQL with the settings that `hookwell up` gives its own. */
export async function startDatabase(scope: Scope, dir = scope.folder()): Promise<PrivateServer> {
  await findPostgres(print);
  const server = await startPostgres({ dir });
  scope.defer(() => server.stop());
  return server;
}

/** One connection for the benchmark's own questions, made again if the server restarts. */
export function connectTo(scope: Scope, config: pg.PoolConfig): pg.Pool {
  const pool = new pg.Pool({ ...config, max: 1, idleTimeoutMillis: 0, statement_timeout: 600_000 });
  scope.defer(() => pool.end());
  return pool.on('error', () => {});
}
