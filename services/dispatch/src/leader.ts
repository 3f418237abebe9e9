import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { Intake, record } from '#libs/messages';
import { ServiceContext } from '#libs/nest';
import { Database, Outbox } from '#libs/postgres';
import { Lifetime, nextBeatMs, pause } from '#libs/runtime';
import { Alerter } from './alerts/alerter.js';
import { CatchUpScheduler } from './catch-up/scheduler.js';
import { Erasures } from './erasure/erasures.js';
import { BodySweeps } from './erasure/sweeps.js';
import { InFlight } from './sender/in-flight.js';
import { Sender } from './sender/sender.js';
import { followClockBack } from './queue/clock-steps.js';
import { Queue } from './queue/queue.js';
import { Wakeups } from './queue/wakeups.js';
import { sweepDeleted } from './runs/sweeper.js';
import { Scheduler } from './schedules/scheduler.js';

const SWEEP_EVERY_MS = 5000;
const ERASE_EVERY_MS = 2000;

/** A page holds about 2,000 runs. */
const OUTBOX = { schema: 'dispatch', pageBytes: 2 ** 20, gatherMs: 50 };

/**
 * What one replica does for all. With a single sender, rate limits and probes need no coordination. Nothing else rests
 * on there being only one: leases fence the attempts, and the ledger admits a revision, a tick or an alert once.
 */
@Injectable()
export class Leader {
  constructor(
    alerter: Alerter,
    catchUps: CatchUpScheduler,
    bodySweeps: BodySweeps,
    database: Database,
    erasures: Erasures,
    inFlight: InFlight,
    intake: Intake,
    queue: Queue,
    scheduler: Scheduler,
    sender: Sender,
    wakeups: Wakeups,
    { lifetime, logger }: ServiceContext,
  ) {
    const outbox = new Outbox(database, OUTBOX, (facts) => record(intake, facts));
    wakeups.listen(() => outbox.wakeup.call());
    lifetime.loop('leading dispatch', (signal) =>
      database.lead('dispatch.leader', signal, async (term) => {
        const duties = new Lifetime(logger);
        duties.loop('sending runs', (end) => sender.run(end));
        duties.loop('renewing leases', (end) => inFlight.keepLeases(end));
        duties.loop("recording runs' progress", (end) => outbox.step(end));
        duties.loop("following the database's clock", (end) => followClockBack(database, end));
        duties.loop('firing schedules', (end) => scheduler.run(end));
        duties.loop('catching up', (end) => catchUps.run(end));
        duties.loop('raising alerts', (end) => alerter.step(end));
        duties.loop("removing deleted routines' runs", async (end) => {
          await pause((await sweepDeleted(database, queue)) ? 10 : SWEEP_EVERY_MS, end);
        });
        duties.loop('erasing bodies', async (end) => {
          const startMs = performance.now();
          const isBusy = (await erasures.finishOldest(end)) || (await bodySweeps.sweepDeleted(end));
          // It rests as long as it has worked, to leave the database to ingest.
          await pause(isBusy ? Math.min(performance.now() - startMs, SWEEP_EVERY_MS) : nextBeatMs(ERASE_EVERY_MS), end);
        });
        if (!term.aborted) await once(term, 'abort');
        await duties.stop();
      }),
    );
  }
}
