import { chmodSync, existsSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findProgram } from '#cli/servers';
import { print } from '../../../bench/harness/report.js';
import { type Scope, sleep } from '../../../bench/harness/scope.js';

async function findLibfaketime(): Promise<string> {
  const { path } = await findProgram({ name: 'faketime', minVersion: '0.9.10', packages: { apt: 'faketime' } }, print);
  const lib = join(dirname(path), '../lib');
  const library = ['.', ...readdirSync(lib)]
    .map((dir) => join(lib, dir, 'faketime/libfaketimeMT.so.1'))
    .find(existsSync);
  if (!library) throw new Error(`libfaketime is not in ${lib}.`);
  return library;
}

/**
 * The wall clock of the processes that are given `env`, by libfaketime. The machine's own is never set. nats-server is
 * written in Go, which reads the time without the C library, so it keeps the real one.
 */
export class FakeClock {
  private constructor(
    private readonly file: string,
    readonly env: Record<string, string>,
  ) {}

  static async make(scope: Scope): Promise<FakeClock> {
    const dir = scope.folder();
    // Under root, PostgreSQL runs as another user.
    chmodSync(dir, 0o755);
    const file = join(dir, 'offset');
    const clock = new FakeClock(file, {
      LD_PRELOAD: await findLibfaketime(),
      FAKETIME_TIMESTAMP_FILE: file,
      FAKETIME_CACHE_DURATION: '1',
      FAKETIME_DONT_FAKE_MONOTONIC: '1',
      FAKETIME_FORCE_MONOTONIC_FIX: '0',
      FAKETIME_DISABLE_SHM: '1',
      NO_FAKE_STAT: '1',
    });
    await clock.setOffset(0);
    return clock;
  }

  /** Resolves when every process has had the time to read it. */
  async setOffset(ms: number): Promise<void> {
    writeFileSync(`${this.file}.draft`, `${ms < 0 ? '' : '+'}${ms / 1000}\n`);
    chmodSync(`${this.file}.draft`, 0o644);
    renameSync(`${this.file}.draft`, this.file);
    await sleep(2000);
  }
}
