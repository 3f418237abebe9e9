import { sleep } from '../../../bench/harness/scope.js';
import type { Setup } from '../system/system.js';
import type { Fault } from '../trial.js';

const MIB = String(2 ** 20);
const SMALL: Setup = { brokers: 1, env: { HOOKWELL_STREAM_MAX_BYTES: MIB, HOOKWELL_INTAKE_MAX_BYTES: MIB } };

export const backlogFaults: Record<string, Fault> = {
  overtaken: {
    summary: "receipts is frozen and dispatch is down until AUDIT's retention has dropped what they have not read",
    setup: SMALL,
    async strike(trial) {
      const { system, traffic } = trial;
      const { streams } = await system.nats.jetstreamManager();
      for (const replica of system.of('receipts')) replica.pause();
      await Promise.all(system.of('dispatch').map((replica) => replica.end()));
      // Until their last pull has expired, the broker still sends to the frozen.
      await sleep(6000);
      const unreadSeq = (await streams.info('HOOKWELL_AUDIT')).state.last_seq + 50;
      const isOvertaken = async (): Promise<boolean> => {
        for (let count = 0; count < 10; count++) traffic.senders.send();
        return (await streams.info('HOOKWELL_AUDIT')).state.first_seq > unreadSeq;
      };
      await trial.until('AUDIT has dropped unread entries', isOvertaken, 200);
      for (const replica of system.of('receipts')) replica.resume();
      for (const replica of system.of('dispatch')) trial.background(replica.start());
    },
  },

  'late-subscriber': {
    summary: 'a subscriber is away until RUNS has dropped its runs, and evidence is killed while it catches up',
    setup: SMALL,
    async strike(trial) {
      const { system, traffic } = trial;
      const { senders, runs } = traffic;
      const { streams } = await system.nats.jetstreamManager();
      runs.away = true;
      senders.manner = { padding: 30_000 };
      const unreadSeq = (await streams.info('HOOKWELL_RUNS')).state.last_seq + 50;
      const isOvertaken = async (): Promise<boolean> => {
        for (let count = 0; count < 3; count++) senders.send();
        return (await streams.info('HOOKWELL_RUNS')).state.first_seq > unreadSeq;
      };
      await trial.until('RUNS has dropped unread runs', isOvertaken, 200).finally(() => {
        senders.manner = {};
        runs.away = false;
      });
      const before = runs.messages.length;
      await trial.until('the subscriber reads again', () => runs.messages.length > before + 5, 5);
      await Promise.all(system.of('evidence').map((replica) => replica.end()));
      for (const replica of system.of('evidence')) trial.background(replica.start());
    },
  },

  'full-intake': {
    summary: 'PostgreSQL is down until INTAKE is full',
    setup: SMALL,
    async strike(trial) {
      const { postgres } = trial.system;
      const { senders } = trial.traffic;
      const first = senders.events.length;
      const refusals = (): number[] =>
        senders.events
          .slice(first)
          .flatMap(({ answers }) => answers)
          .flatMap(({ status, detail, tookMs }) => (status === 503 && detail.includes('too many') ? tookMs : []));
      await postgres.kill();
      senders.manner = { padding: 8000 };
      await trial.until('INTAKE is full', () => refusals().length >= 20).finally(() => (senders.manner = {}));
      trial.notes.push(`a full INTAKE was answered 503 within ${Math.round(Math.max(...refusals()))} ms`);
      await postgres.start();
    },
  },
};
