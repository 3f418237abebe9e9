import { Module } from '@nestjs/common';
import { Bodies, BodyKeys, CacheInvalidation } from '#libs/bodies';
import { Snapshot } from '#libs/config';
import { Follower, Projection } from '#libs/ledger';
import { reportsKekHoldings, BulkIntake, Intake, RefusalCounter } from '#libs/messages';
import { fromSettings, type ServiceDefinition } from '#libs/nest';
import { databaseProvider, uptimeProvider } from '#libs/postgres';
import { restHost } from '#libs/rest';
import { Keyring } from '#libs/secrets/keyring';
import { tracerProvider } from '#libs/tracing';
import { transformerProvider } from '#libs/transforms';
import { Alerter } from './alerts/alerter.js';
import { Archive } from './archive/archive.js';
import { BodiesController } from './archive/controller.js';
import { AuditTrail } from './audit/audit-trail.js';
import { Bulk } from './bulk/bulk.js';
import { BulkController } from './bulk/controller.js';
import { Selector } from './bulk/selector.js';
import { CatchUpController } from './catch-up/controller.js';
import { GithubCatchUp } from './catch-up/github.js';
import { Received } from './catch-up/received.js';
import { Rounds } from './catch-up/rounds.js';
import { CatchUpScheduler } from './catch-up/scheduler.js';
import { StripeCatchUp } from './catch-up/stripe.js';
import { InFlight } from './sender/in-flight.js';
import { Sender } from './sender/sender.js';
import { ErasureController } from './erasure/controller.js';
import { Erasures } from './erasure/erasures.js';
import { Finder } from './erasure/finder.js';
import { BodySweeps } from './erasure/sweeps.js';
import { Leader } from './leader.js';
import { Claims } from './pull/claims.js';
import { PullController } from './pull/controller.js';
import { Reports } from './pull/reports.js';
import { BacklogGauge } from './queue/backlog.js';
import { BodyBudget } from './queue/budget.js';
import { RunEvents } from './queue/events.js';
import { queueProvider } from './queue/traced-queue.js';
import { Upkeep } from './queue/upkeep.js';
import { Wakeups, WakeupsController } from './queue/wakeups.js';
import { RunsController } from './runs/controller.js';
import { RunsProjection } from './runs/projection.js';
import { Replies } from './runs/replies.js';
import { RunRetention } from './runs/retention.js';
import { Scheduler } from './schedules/scheduler.js';
import { schema } from './schema.js';
import { Targets } from './targets.js';
import { TransformsController } from './transforms/controller.js';
import { WorkerTransforms } from './transforms/for-workers.js';

@Module({
  controllers: [
    Follower,
    BodiesController,
    BulkController,
    ErasureController,
    CatchUpController,
    PullController,
    RunsController,
    TransformsController,
    WakeupsController,
  ],
  providers: [
    databaseProvider(schema),
    uptimeProvider(schema),
    fromSettings(Keyring, Keyring.load),
    reportsKekHoldings(Keyring),
    { provide: Projection, useClass: RunsProjection },
    Alerter,
    Archive,
    AuditTrail,
    BacklogGauge,
    Bodies,
    BodyBudget,
    BodyKeys,
    BodySweeps,
    Bulk,
    BulkIntake,
    CatchUpScheduler,
    CacheInvalidation,
    Claims,
    Erasures,
    Finder,
    GithubCatchUp,
    InFlight,
    Intake,
    Leader,
    queueProvider,
    Received,
    RefusalCounter,
    Replies,
    Reports,
    Rounds,
    RunEvents,
    RunRetention,
    Scheduler,
    Selector,
    Sender,
    Snapshot,
    StripeCatchUp,
    Targets,
    tracerProvider,
    transformerProvider,
    Upkeep,
    Wakeups,
    WorkerTransforms,
  ],
})
class DispatchModule {}

export const service: ServiceDefinition = {
  name: 'dispatch',
  module: DispatchModule,
  listener: 'runs',
  host: restHost,
};
