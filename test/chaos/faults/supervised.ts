import { sleep } from '../../../bench/harness/scope.js';
import type { Setup } from '../system/system.js';
import type { Fault, Trial } from '../trial.js';

const SUPERVISED: Setup = { brokers: 1, supervised: true };

function untilNotReady(trial: Trial): Promise<void> {
  return trial.until('no gateway says that it is ready', async () => {
    const answers = await Promise.all(trial.system.of('ingest').map(({ url }) => fetch(`${url}/readyz`)));
    return answers.every(({ status }) => status === 503);
  });
}

/** The test starts no server again here: the supervisor of `up` must. */
export const supervisedFaults: Record<string, Fault> = {
  'hung-nats': {
    summary: 'nats-server is frozen for good',
    setup: SUPERVISED,
    async strike(trial) {
      const broker = trial.system.brokers[0]!;
      broker.signal('SIGSTOP');
      await untilNotReady(trial);
      await trial.until('the broker has been replaced', () => broker.starts > 1);
    },
  },

  'hung-postgres': {
    summary: 'PostgreSQL is frozen for good, with all its processes',
    setup: SUPERVISED,
    async strike(trial) {
      const { postgres } = trial.system;
      postgres.signal('SIGSTOP');
      await trial.until('PostgreSQL has been replaced', () => postgres.starts > 1);
    },
  },

  'full-disk': {
    summary: "both servers' disk is full for 15 s",
    setup: { ...SUPERVISED, smallDisk: true },
    async strike(trial) {
      const { disk } = trial.system;
      const { events } = trial.traffic.senders;
      const first = events.length;
      const isBitten = (): boolean => {
        disk.fill();
        return events.slice(first).some(({ answers }) => answers[0]?.status === 503);
      };
      try {
        await trial.until('an event is refused', isBitten);
        await untilNotReady(trial);
        await sleep(trial.pace.short ? 2000 : 15_000);
      } finally {
        disk.free();
      }
    },
  },
};
