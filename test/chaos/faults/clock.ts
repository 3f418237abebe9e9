import { DAY_MS } from '#libs/model';
import type { Setup } from '../system/system.js';
import type { Fault, Trial } from '../trial.js';

const FAKE_CLOCK: Setup = { brokers: 1, fakeClock: true };

/** A schedule that ticks each second, in a workspace of its own. Nobody claims its runs, so they stay queued. */
async function startSchedule(trial: Trial, workspaceId: string) {
  const { system } = trial;
  const api = (service: 'subscriptions' | 'receipts') => system.api(system.live(service)[0]!, workspaceId);
  await api('subscriptions').call('createWorkspace', { body: { workspace_id: workspaceId } });
  const trigger = { type: 'schedule', cron: '* * * * * *' } as const;
  const body = { name: 'tick', trigger, target: { type: 'pull' } } as const;
  const { routine_id } = await api('subscriptions').call('createRoutine', { body });
  const ticks = async (query = {}) => (await api('receipts').call('listReceipts', { query })).receipts;
  await trial.until('the schedule has ticked', async () => (await ticks()).length > 0);
  const first = (await ticks()).at(-1)!;
  return {
    ticksAt(offsetMs: number): Promise<void> {
      const [since, before] = [0, 60_000].map((ms) => new Date(Date.now() + offsetMs + ms).toISOString());
      return trial.until(`the schedule ticks after ${since}`, async () => (await ticks({ since, before })).length > 0);
    },
    async expectFirstRunKept(): Promise<void> {
      const run = await api('subscriptions').call('readRun', { run_id: first.run_id! });
      trial.expect(run.run_status === 'queued', `A queued run has become ${run.run_status}.`);
      const { matches } = await api('subscriptions').call('searchBodies', {
        body: { text: first.delivery_id!.slice(5) },
      });
      trial.expect(matches.length > 0, 'Search does not find an event from before the step.');
    },
    end: () => api('subscriptions').call('deleteRoutine', { routine_id }),
  };
}

/** Sets the clock wrong, restarts one replica of each service that keeps data, and sets it right again. */
async function stepClock(trial: Trial, offsetMs: number, workspaceId: string): Promise<void> {
  const { system, traffic } = trial;
  const { connection_id } = traffic.source.subscribed.at;
  await system
    .api(system.live('subscriptions')[0]!, traffic.source.workspaceId)
    .call('changeConnection', { connection_id, body: { key_policy: 'renew' } });
  const schedule = await startSchedule(trial, workspaceId);
  // Copies that seem to be over 7 days apart are two events.
  traffic.senders.manner = { unrepeated: true };
  await trial.outage(2);
  try {
    await system.clock.setOffset(offsetMs);
    await schedule.ticksAt(offsetMs);
    await Promise.all(
      (['evidence', 'dispatch', 'receipts'] as const).map(async (service) => {
        const replica = trial.random.pick(system.of(service));
        await replica.end('SIGTERM');
        await replica.start();
      }),
    );
    await trial.outage(10);
    await schedule.expectFirstRunKept();
  } finally {
    await system.clock.setOffset(0);
    traffic.senders.manner = {};
  }
  await schedule.ticksAt(0);
  await schedule.expectFirstRunKept();
  await schedule.end();
}

export const clockFaults: Record<string, Fault> = {
  'clock-ahead': {
    summary: 'the clock is 40 days ahead for 10 s, and services restart under it',
    setup: FAKE_CLOCK,
    strike: (trial) => stepClock(trial, 40 * DAY_MS, 'ws_ahead'),
  },

  'clock-back': {
    summary: 'the clock is 40 days behind for 10 s, and services restart under it',
    setup: FAKE_CLOCK,
    strike: (trial) => stepClock(trial, -40 * DAY_MS, 'ws_behind'),
  },
};
