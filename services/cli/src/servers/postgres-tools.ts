import { dirname, join, resolve } from 'node:path';
import { SetupError } from '#libs/model';
import { readIfPresent } from './files.js';
import { findPostgresFor } from './postgres-program.js';
import { startPostgres, USER } from './postgres.js';
import { recordedLivePid } from './processes.js';
import { run } from './run.js';
import type { Access, ServerOptions } from './server.js';

/** Where the folder's running server listens, in libpq's variables. The password stays out of the arguments. */
function addressOf(dir: string): NodeJS.ProcessEnv {
  const { password } = JSON.parse(readIfPresent(join(dir, 'access.json')) ?? '{}') as Partial<Access>;
  const [, , , port, , host] = readIfPresent(join(dir, 'data/postmaster.pid'))?.split('\n') ?? [];
  return { PGHOST: host || join(dir, 'data'), PGPORT: port, PGUSER: USER, PGPASSWORD: password };
}

/** Runs one of PostgreSQL's own tools on a private server, which is started for it unless it runs already. */
export async function runPostgresTool(
  options: ServerOptions & { signal?: AbortSignal },
  tool: 'pg_dump' | 'pg_restore',
  args: readonly string[],
): Promise<void> {
  const dir = resolve(options.dir);
  const started = recordedLivePid(join(dir, 'server.pid')) === undefined ? await startPostgres(options) : undefined;
  try {
    const major = readIfPresent(join(dir, 'data/PG_VERSION'))?.trim() ?? '';
    const { path, env } = await findPostgresFor(join(dir, 'data'), major, options.onProgress);
    await run(join(dirname(path), tool), ['--no-password', '--dbname=postgres', ...args], {
      env: { ...env, ...addressOf(dir) },
      timeout: 0,
      signal: options.signal,
    }).catch((cause: Error) => {
      throw new SetupError(cause.message, { cause });
    });
  } finally {
    await started?.stop();
  }
}
