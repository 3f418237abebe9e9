import { spawnSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import type { Program } from '#cli/servers';
import type { Scope } from './scope.js';

export const SYNC_MS = 5;

/** The real sync still happens, and is then made to last at least `SYNC_MS`. */
const SHIM = `
  #include <errno.h>
  #include <sys/syscall.h>
  #include <time.h>
  #include <unistd.h>

  static int slowly(long call, int fd) {
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_nsec += ${SYNC_MS} * 1000000L;
    end.tv_sec += end.tv_nsec / 1000000000L;
    end.tv_nsec %= 1000000000L;
    int result = syscall(call, fd);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, 0) == EINTR);
    return result;
  }

  int fsync(int fd) { return slowly(SYS_fsync, fd); }
  int fdatasync(int fd) { return slowly(SYS_fdatasync, fd); }
`;

const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

function writeWrapper(dir: string, path: string, env: Record<string, string>): void {
  const exports = Object.entries(env).map(([name, value]) => `export ${name}=${quoted(value)}\n`);
  const wrapper = join(dir, basename(path));
  writeFileSync(wrapper, `#!/bin/sh\n${exports.join('')}exec ${quoted(path)} "$@"\n`);
  chmodSync(wrapper, 0o755);
}

/**
 * Puts wrappers of these servers first on the PATH until the scope ends, so that whatever starts one from now on gets
 * slow syncs. Returns the reason if that cannot be done here.
 */
export function slowDownSyncs(scope: Scope, postgres: Program, redis: Program): string | undefined {
  if (process.platform !== 'linux') return 'it needs Linux, for LD_PRELOAD';
  // Open to all, since root runs PostgreSQL under another account.
  const dir = scope.folder(0o755);
  const shim = join(dir, 'slow-syncs.so');
  const args = ['-shared', '-fPIC', '-x', 'c', '-o', shim, '-'];
  const { status, error, stderr } = spawnSync('cc', args, { input: SHIM, encoding: 'utf8', timeout: 60_000 });
  if (status !== 0) return `it needs a working C compiler as "cc" (${error?.message ?? stderr.trim()})`;
  chmodSync(shim, 0o755);

  for (const { path, env } of [postgres, redis]) writeWrapper(dir, path, { ...env, LD_PRELOAD: shim });
  writeWrapper(dir, join(dirname(postgres.path), 'initdb'), postgres.env);
  const { PATH } = process.env;
  scope.defer(() => (process.env.PATH = PATH));
  process.env.PATH = `${dir}${delimiter}${PATH}`;
  return undefined;
}
