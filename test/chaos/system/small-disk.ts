import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Scope } from '../../../bench/harness/scope.js';

const SIZE_MIB = 192;

/** A tmpfs that only this test sees. It is mounted in a namespace of its own, which ends with the test, however that ends. */
export class SmallDisk {
  private constructor(readonly dir: string) {}

  static async mount(scope: Scope): Promise<SmallDisk> {
    const mountPoint = scope.folder();
    const asRoot = process.getuid?.() === 0 ? [] : ['--user', '--map-root-user'];
    const script = `mount -t tmpfs -o size=${SIZE_MIB}m,mode=700 tmpfs "$0" && echo mounted && read _`;
    const holder = spawn('unshare', [...asRoot, '--mount', 'sh', '-c', script, mountPoint], {
      detached: true,
      stdio: ['pipe', 'pipe', 'inherit'],
    });
    scope.defer(() => void holder.kill());
    const [said] = (await Promise.race([once(holder.stdout, 'data'), once(holder, 'exit')])) as unknown[];
    if (String(said).trim() !== 'mounted') throw new Error('A tmpfs cannot be mounted here with unshare.');
    return new SmallDisk(`/proc/${holder.pid}/root${mountPoint}`);
  }

  /** Takes all that is free, and never more than the tmpfs was made with. */
  fill(): void {
    const mebibyte = Buffer.alloc(2 ** 20);
    try {
      for (let written = 0; written <= SIZE_MIB; written++) appendFileSync(join(this.dir, 'filler'), mebibyte);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOSPC') return;
      throw error;
    }
    throw new Error(`${this.dir} is not the small disk.`);
  }

  free(): void {
    rmSync(join(this.dir, 'filler'), { force: true });
  }
}
