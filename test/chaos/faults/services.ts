import { type Service, SERVICES } from '#libs/runtime';
import { figure } from '../../../bench/harness/report.js';
import type { Fault, Trial } from '../trial.js';

/** Past every lease and time-out in the product. */
export const LONG_PAUSE_S = 15;

const STOP_LIMIT_MS = 12_000;

/** Each replica in turn, so that the one that leads is among them. */
function kill(service: Service): Fault {
  return {
    summary: `kill -9 each replica of ${service} in turn, then both`,
    async strike(trial) {
      const replicas = trial.system.of(service);
      for (const replica of trial.pace.short ? [] : replicas) {
        await replica.end();
        await trial.takeover();
        await replica.start();
        await trial.moment();
      }
      await Promise.all(replicas.map((replica) => replica.end()));
      await trial.moment();
      for (const replica of replicas) trial.background(replica.start());
    },
  };
}

function pause(service: Service): Fault {
  return {
    summary: `freeze each replica of ${service} in turn for ${LONG_PAUSE_S} s`,
    async strike(trial) {
      for (const replica of trial.system.of(service)) {
        await trial.moment();
        replica.pause();
        await Promise.all([trial.takeover(), trial.outage(LONG_PAUSE_S)]).finally(() => replica.resume());
      }
    },
  };
}

async function stopOneOfEach(trial: Trial, when: string): Promise<void> {
  const replicas = SERVICES.map((service) => trial.random.pick(trial.system.of(service)));
  await trial.moment();
  const startedAtMs = performance.now();
  const codes = await Promise.all(replicas.map((replica) => replica.end('SIGTERM')));
  const tookMs = performance.now() - startedAtMs;
  trial.notes.push(`stopped in ${figure(tookMs / 1000)} s ${when}`);
  trial.expect(tookMs < STOP_LIMIT_MS, `Stopping ${when} took too long.`);
  replicas.forEach(({ service }, index) => trial.expect(codes[index] === 0, `${service} exited with ${codes[index]}.`));
}

const stop: Fault = {
  summary: 'SIGTERM to a replica of each service while a server is frozen or dead',
  async strike(trial) {
    const { postgres, brokers, replicas } = trial.system;
    const restart = (): Promise<unknown> =>
      Promise.all(replicas.filter(({ state }) => state === 'down').map((replica) => replica.start()));
    for (const [name, server] of Object.entries({ PostgreSQL: postgres, 'nats-server': brokers[0]! })) {
      server.signal('SIGSTOP');
      await stopOneOfEach(trial, `with ${name} frozen`).finally(() => server.signal('SIGCONT'));
      await restart();
    }
    await Promise.all([postgres.kill(), brokers[0]!.kill()]);
    await stopOneOfEach(trial, 'with both dead');
    trial.background(restart());
    await Promise.all([postgres.start(), brokers[0]!.start()]);
  },
};

export const serviceFaults: Record<string, Fault> = {
  ...Object.fromEntries(SERVICES.map((service) => [`kill-${service}`, kill(service)])),
  ...Object.fromEntries(SERVICES.map((service) => [`pause-${service}`, pause(service)])),
  stop,
};
