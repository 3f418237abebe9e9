import { Argument, type Command } from 'commander';
import { runUntilStopped, type Service } from '#libs/runtime';
import { describeFailure, EXIT, reportFailure } from '../shared/failure.js';
import { tuneHeapForLoad } from '../up/heap.js';
import { answerSupervisor } from '../up/monitoring.js';
import type { StartReport } from '../up/service-process.js';

const SERVICES = {
  ingest: () => import('#services/ingest'),
  evidence: () => import('#services/evidence'),
  dispatch: () => import('#services/dispatch'),
  subscriptions: () => import('#services/subscriptions'),
  receipts: () => import('#services/receipts'),
} satisfies Record<Service, unknown>;

/** Tells `up`, if that is who started this process. */
function report(message: StartReport): Promise<unknown> {
  return new Promise((sent) => (process.send ? process.send(message, sent) : sent(undefined)));
}

function serve(names: Service[]): Promise<void> {
  return runUntilStopped(
    async (settings, logger) => {
      const { runServices } = await import('#libs/nest');
      const definitions = await Promise.all([...new Set(names)].map(async (name) => (await SERVICES[name]()).service));
      return runServices(definitions, settings, logger);
    },
    (running) => {
      tuneHeapForLoad();
      answerSupervisor(running);
      return report({ started: true });
    },
  );
}

export function define(command: Command): void {
  command
    .description(
      'Run the named services in one process, on the servers in HOOKWELL_DATABASE_URL and HOOKWELL_NATS_URL.',
    )
    .addArgument(new Argument('<service...>', 'one or more services').choices(Object.keys(SERVICES)))
    .action(async (names: Service[]) => {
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
