import { Module } from '@nestjs/common';
import { Bodies, BodyKeys } from '#libs/bodies';
import { Snapshot } from '#libs/config';
import { Follower, Projection } from '#libs/ledger';
import { answersRollCall, Intake } from '#libs/messages';
import { fromSettings, type ServiceDefinition } from '#libs/nest';
import { databaseProvider } from '#libs/postgres';
import { restHost } from '#libs/rest';
import { Keyring } from '#libs/secrets/keyring';
import { Alerter } from './alerts/alerter.js';
import { Archive } from './archive/archive.js';
import { BodiesController } from './archive/controller.js';
import { Bulk } from './bulk/bulk.js';
import { BulkController } from './bulk/controller.js';
import { Selector } from './bulk/selector.js';
import { Flights } from './http/flights.js';
import { Sender } from './http/sender.js';
import { Leader } from './leader.js';
import { Claims } from './pull/claims.js';
import { PullController } from './pull/controller.js';
import { Reports } from './pull/reports.js';
import { Backlog } from './queue/backlog.js';
import { Queue } from './queue/queue.js';
import { Wakeups, WakeupsController } from './queue/wakeups.js';
import { RunsController } from './runs/controller.js';
import { Outbox } from './runs/outbox.js';
import { RunsProjection } from './runs/projection.js';
import { Replies } from './runs/replies.js';
import { RunRetention } from './runs/retention.js';
import { Scheduler } from './schedules/scheduler.js';
import { schema } from './schema.js';
import { Targets } from './targets.js';

@Module({
  controllers: [Follower, BodiesController, BulkController, PullController, RunsController, WakeupsController],
  providers: [
    databaseProvider(schema),
    fromSettings(Keyring, Keyring.load),
    answersRollCall(Keyring),
    { provide: Projection, useClass: RunsProjection },
    Alerter,
    Archive,
    Backlog,
    Bodies,
    BodyKeys,
    Bulk,
    Claims,
    Flights,
    Intake,
    Leader,
    Outbox,
    Queue,
    Replies,
    Reports,
    RunRetention,
    Scheduler,
    Selector,
    Sender,
    Snapshot,
    Targets,
    Wakeups,
  ],
})
class DispatchModule {}

export const service: ServiceDefinition = {
  name: 'dispatch',
  module: DispatchModule,
  listener: 'runs',
  host: restHost,
};
