import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { findProgram } from './programs.js';

const scratch = mkdtempSync(join(tmpdir(), 'hookwell programs '));
afterAll(() => rmSync(scratch, { recursive: true }));

function install(folder: string, name: string, script: string) {
  mkdirSync(join(scratch, folder), { recursive: true });
  writeFileSync(join(scratch, folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return join(scratch, folder);
}

const spec = { name: 'example-server', minVersion: '2.9', packages: {} };
const old = install('old', spec.name, 'echo "example-server: v2.8.4"');

it('passes over a copy that is too old or broken', async () => {
  const dirs = [old, install('broken', spec.name, 'exit 1'), install('new', spec.name, 'echo "v=2.10.1"')];
  expect(await findProgram({ ...spec, extraDirs: () => dirs })).toMatchObject({ version: '2.10.1' });
});

it('takes a copy of the preferred version before an older one that comes first, and the older one if it is alone', async () => {
  const dirs = [install('usable', spec.name, 'echo v2.9.10'), install('preferred', spec.name, 'echo v2.14.0')];
  const versionIn = async (extraDirs: string[]) =>
    (await findProgram({ ...spec, preferredVersion: '2.14', extraDirs: () => extraDirs })).version;
  expect(await versionIn(dirs)).toBe('2.14.0');
  expect(await versionIn([old, dirs[0]])).toBe('2.9.10');
});

it('says what to install, and what went wrong, when it cannot be fetched', async () => {
  const { PATH, HOOKWELL_CACHE_DIR = '' } = process.env;
  process.env.PATH = install('tools', 'apt-get', 'echo "E: the network is down" >&2; exit 100');
  process.env.HOOKWELL_CACHE_DIR = join(scratch, 'cache');
  const finding = findProgram({ ...spec, packages: { apt: 'example' }, extraDirs: () => [old] });
  await expect(finding.finally(() => Object.assign(process.env, { PATH, HOOKWELL_CACHE_DIR }))).rejects.toThrow(
    /2\.9 or later is needed.*sudo apt-get install example.*2\.8\.4, which is too old.*the network is down/s,
  );
});
