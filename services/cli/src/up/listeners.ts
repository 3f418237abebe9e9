import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { SetupError } from '#libs/model';
import { listenerUrl, type Settings, SETTINGS } from '#libs/runtime';
import { isPortFree } from '../servers/index.js';
import { PROCESSES } from './processes.js';

const READY_TIMEOUT_MS = 120_000;

const PORTS = PROCESSES.flatMap((plan) => plan.ports);

const ALL_PORTS = [...PORTS, 'metricsPort'] as const;

export function assertPortsDiffer(settings: Settings): void {
  for (const key of ALL_PORTS) {
    const twin = ALL_PORTS.find((other) => other !== key && settings[other] === settings[key]);
    if (twin) throw new SetupError(`${SETTINGS[key].name} and ${SETTINGS[twin].name} must differ.`);
  }
}

export async function assertPortsFree(settings: Settings): Promise<void> {
  assertPortsDiffer(settings);
  for (const key of ALL_PORTS) {
    const [port, { name }] = [settings[key], SETTINGS[key]];
    if (port === undefined) continue;
    const free = await isPortFree(port, settings.host).catch((error: NodeJS.ErrnoException) => {
      throw new SetupError(
        `Cannot listen on ${settings.host}:${port} (${error.code}). Check HOOKWELL_HOST and ${name}.`,
      );
    });
    if (!free) throw new SetupError(`Port ${port} is taken. Stop the program that has it, or set ${name} to another.`);
  }
}

/** With node:http, since `fetch` would load a whole client into a process that then only waits. */
async function isReady(url: string): Promise<boolean> {
  const request = get(url, { agent: false, signal: AbortSignal.timeout(5000) }).on('error', () => {});
  const [response] = (await once(request, 'response').catch(() => [])) as [IncomingMessage?];
  return response?.resume().statusCode === 200;
}

export async function untilListenersReady(settings: Settings, stopping: AbortSignal): Promise<void> {
  const deadline = performance.now() + READY_TIMEOUT_MS;
  for (const key of PORTS) {
    const url = `${listenerUrl(settings.host, settings[key])}/readyz`;
    while (!(await isReady(url))) {
      if (performance.now() > deadline) throw new SetupError(`${url} did not become ready. The log above may say why.`);
      await sleep(50, undefined, { signal: stopping });
    }
  }
}
