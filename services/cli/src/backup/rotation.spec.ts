import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { MANIFEST } from './folder.js';
import { datedName, removeOldBackups } from './rotation.js';

const day = (n: number) => datedName(new Date(Date.UTC(2027, 0, n)));

function leftOf(finished: string[], unfinished: string[], made: string, keep: number) {
  const parent = mkdtempSync(join(tmpdir(), 'hookwell-backups-'));
  for (const name of [...finished, ...unfinished]) mkdirSync(join(parent, name));
  for (const name of finished) writeFileSync(join(parent, name, MANIFEST), '{}');
  removeOldBackups(parent, made, keep);
  const left = readdirSync(parent);
  rmSync(parent, { recursive: true });
  return left;
}

it('counts only finished backups, and leaves a later unfinished one and folders with other names', () => {
  const finished = [day(1), day(2), day(5), 'before the move'];
  expect(leftOf(finished, [day(3), day(4), day(6)], day(5), 2)).toEqual([day(2), day(5), day(6), 'before the move']);
});

it('keeps the backup just made when the clock has gone back', () => {
  expect(leftOf([day(1), day(8), day(9)], [], day(1), 2)).toEqual([day(1), day(9)]);
});
