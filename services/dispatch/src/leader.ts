import { once } from 'node:events';
import { Injectable } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { Lifetime, pause } from '#libs/runtime';
import { Alerter } from './alerts/alerter.js';
import { Flights } from './http/flights.js';
import { Sender } from './http/sender.js';
import { Outbox } from './runs/outbox.js';
import { sweepDeleted } from './runs/sweeper.js';
import { Scheduler } from './schedules/scheduler.js';

const SWEEP_EVERY_MS = 5000;

/**
 * What one replica does for all. With a single sender, rate limits and probes need no coordination. Nothing else rests
 * on there being only one: leases fence the attempts, and the ledger admits a revision, a tick or an alert once.
 */
@Injectable()
export class Leader {
  constructor(
    alerter: Alerter,
    database: Database,
    flights: Flights,
    outbox: Outbox,
    scheduler: Scheduler,
    sender: Sender,
    { lifetime, logger }: ServiceContext,
  ) {
    lifetime.loop('leading dispatch', (signal) =>
      database.lead('dispatch.leader', signal, async (term) => {
        const duties = new Lifetime(logger);
        duties.loop('sending runs', (end) => sender.run(end));
        duties.loop('renewing leases', (end) => flights.keepLeases(end));
        duties.loop("recording runs' progress", (end) => outbox.step(end));
        duties.loop('firing schedules', (end) => scheduler.run(end));
        duties.loop('raising alerts', (end) => alerter.step(end));
        duties.loop("removing deleted routines' runs", async (end) => {
          await pause((await sweepDeleted(database)) ? 10 : SWEEP_EVERY_MS, end);
        });
        if (!term.aborted) await once(term, 'abort');
        await duties.stop();
      }),
    );
  }
}
