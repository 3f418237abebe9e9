import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { MANIFEST } from './folder.js';

const DATED = /^\d{4}-\d\d-\d\dT\d{6}Z$/;

/** Such as `2027-01-02T030405Z`, so that names sort by time. */
export function datedName(now: Date): string {
  return now.toISOString().replace(/:|\.\d+/g, '');
}

/**
 * Keeps `made` and the newest finished backups, `keep` in all, and removes the other dated folders. An unfinished one
 * that began after `made` may still be running, so it stays.
 */
export function removeOldBackups(parent: string, made: string, keep: number): void {
  const others = readdirSync(parent).filter((name) => DATED.test(name) && name !== made);
  const finished = others.filter((name) => existsSync(join(parent, name, MANIFEST)));
  const abandoned = others.filter((name) => !finished.includes(name) && name < made);
  const old = finished.sort((a, b) => b.localeCompare(a)).slice(keep - 1);
  for (const name of [...old, ...abandoned]) rmSync(join(parent, name), { recursive: true });
}
