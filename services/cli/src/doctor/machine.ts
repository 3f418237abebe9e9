import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { diskSpace, hasRoom, type Settings, SETTINGS } from '#libs/runtime';
import { isPortFree, recordedLivePid } from '../servers/index.js';
import { commandName } from '../shared/output.js';
import { PROCESSES } from '../up/processes.js';
import type { Finding } from './findings.js';

const GIB = 2 ** 30;

/** What can be learnt of an installation from its files, whether or not it runs. */
export function* checkDataFolder({ dataDir, kekPrivateFile }: Settings): Generator<Finding> {
  const name = 'Data folder';
  if (!existsSync(dataDir)) {
    const advice = `"${commandName()} up" makes it. If it has run before, check ${SETTINGS.dataDir.name}.`;
    return yield { severity: 'warning', name, detail: `${dataDir} does not exist.`, advice };
  }
  const disk = diskSpace(dataDir);
  const detail = `${dataDir}, with ${(disk.freeBytes / GIB).toFixed(1)} GiB free`;
  const advice = 'The disk is full, so events are refused. Free some space, and Hookwell goes on by itself.';
  yield hasRoom(disk) ? { severity: 'ok', name, detail } : { severity: 'problem', name, detail, advice };
  if (statSync(dataDir).mode & 0o077) {
    yield { severity: 'warning', name, detail: 'Other users can list it.', advice: 'Close it with chmod 700.' };
  }
  if (existsSync(join(dataDir, 'operator.token')) && !existsSync(kekPrivateFile)) {
    const restore = 'Restore it from a backup: no stored secret or body can be read without it.';
    yield { severity: 'problem', name: 'KEK', detail: `${kekPrivateFile} is missing.`, advice: restore };
  }
}

/** Why `up` does not answer, and what would stop it from starting. */
export async function* checkStopped(settings: Settings): AsyncGenerator<Finding> {
  const alive = PROCESSES.filter(({ name }) => recordedLivePid(join(settings.dataDir, `${name}.pid`)));
  if (alive.length > 0) {
    const detail = `Running: ${alive.map(({ name }) => name).join(', ')}. Hookwell is starting, or is stuck.`;
    yield { severity: 'warning', name: 'Processes', detail, advice: 'The output of "up" says which.' };
  }
  for (const key of PROCESSES.filter((plan) => !alive.includes(plan)).flatMap(({ ports }) => ports)) {
    if (await isPortFree(settings[key], settings.host).catch(() => false)) continue;
    const detail = `Port ${settings[key]} on ${settings.host} is taken or cannot be opened, so "up" cannot start.`;
    const advice = `Stop the program that has it, or set ${SETTINGS[key].name} to another.`;
    yield { severity: 'problem', name: 'Ports', detail, advice };
  }
}
