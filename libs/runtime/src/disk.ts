import { existsSync, statfsSync } from 'node:fs';
import { join } from 'node:path';

/** One file of PostgreSQL's write-ahead log. */
const LEAST_ROOM_BYTES = 16 * 2 ** 20;

export interface DiskSpace {
  freeBytes: number;
  totalBytes: number;
}

export function diskSpace(dir: string): DiskSpace {
  const { bavail, blocks, bsize, ffree, files } = statfsSync(dir);
  // A disk that can take no more files is full too. Some file systems have no such limit, and report none of either.
  return { freeBytes: files > 0 && ffree === 0 ? 0 : bavail * bsize, totalBytes: blocks * bsize };
}

/** The space on the disks of the private servers in this data folder. Outside servers' disks cannot be seen from here. */
export function serverDisks(dataDir: string): DiskSpace[] {
  return ['postgres', 'nats']
    .map((name) => join(dataDir, name))
    .filter(existsSync)
    .map(diskSpace);
}

export function hasRoom({ freeBytes }: DiskSpace): boolean {
  return freeBytes >= LEAST_ROOM_BYTES;
}
