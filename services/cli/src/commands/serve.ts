import { Argument, type Command } from 'commander';
import { createLogger, readSettings } from '#libs/runtime';
import { describeFailure, EXIT, reportFailure } from '../shared/failure.js';
import { stopSignal, whenAborted } from '../shared/stop-signal.js';
import { tuneHeapForLoad } from '../up/heap.js';
import { answerSupervisor } from '../up/monitoring.js';
import type { StartReport } from '../up/service-process.js';

const STOP_TIMEOUT_MS = 20_000;

const SERVICES = {
  ingest: () => import('#services/ingest'),
  evidence: () => import('#services/evidence'),
  dispatch: () => import('#services/dispatch'),
  subscriptions: () => import('#services/subscriptions'),
  receipts: () => import('#services/receipts'),
};

export type ServiceName = keyof typeof SERVICES;

/** Tells `up`, if that is who started this process. */
function report(message: StartReport): Promise<unknown> {
  return new Promise((sent) => (process.send ? process.send(message, sent) : sent(undefined)));
}

async function serve(names: ServiceName[]): Promise<void> {
  const settings = readSettings();
  const { runServices } = await import('#libs/nest');
  const logger = await createLogger(settings.logLevel);
  const definitions = await Promise.all([...new Set(names)].map(async (name) => (await SERVICES[name]()).service));
  const running = await runServices(definitions, settings, logger);
  tuneHeapForLoad();

  // Until here a signal ends the process at once, as it has accepted nothing.
  const stop = stopSignal();
  answerSupervisor(running);
  await report({ started: true });
  await whenAborted(stop);
  setTimeout(() => {
    logger.error('gave up waiting for work in progress');
    process.exit(EXIT.failed);
  }, STOP_TIMEOUT_MS);
  await running.stop();
}

export function define(command: Command): void {
  command
    .description(
      'Run the named services in one process, on the servers in HOOKWELL_DATABASE_URL and HOOKWELL_NATS_URL.',
    )
    .addArgument(new Argument('<service...>').choices(Object.keys(SERVICES)))
    .action(async (names: ServiceName[]) => {
      // The channel to a supervisor closes when it ends, even by kill -9.
      const stopAsOrphan = (): boolean => process.kill(process.pid, 'SIGTERM');
      if (process.connected) process.once('disconnect', stopAsOrphan);
      else if (process.send) stopAsOrphan();

      try {
        await serve(names);
        process.exit(0);
      } catch (error) {
        if (process.connected) await report({ failure: describeFailure(error) });
        else reportFailure(error);
        // A half-started service may hold connections open.
        process.exit(EXIT.failed);
      }
    });
}
