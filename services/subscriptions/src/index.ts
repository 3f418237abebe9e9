import { Module } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { reportsKekHoldings, Intake } from '#libs/messages';
import type { ServiceDefinition } from '#libs/nest';
import { databaseProvider } from '#libs/postgres';
import { restHost } from '#libs/rest';
import { transformerProvider } from '#libs/transforms';
import { AuditController } from './audit/controller.js';
import { DeletedActivity } from './audit/deleted-activity.js';
import { BatchController } from './batch/controller.js';
import { ConnectionsController } from './connections/controller.js';
import { OrphanReport } from './connections/orphans.js';
import { ConsolePages } from './console/pages.js';
import { InfoController } from './info/controller.js';
import { KekController } from './kek/controller.js';
import { MembersController } from './members/controller.js';
import { RelayController } from './relay/controller.js';
import { GatewayUrl } from './relay/gateway-url.js';
import { RoutinesController } from './routines/controller.js';
import { RoutinePreparation } from './routines/preparation.js';
import { RoutineTestController } from './routines/test-controller.js';
import { RoutineViews } from './routines/views.js';
import { SendersController } from './senders/controller.js';
import { SignInCodesController } from './sign-in/codes-controller.js';
import { SignInCodes } from './sign-in/codes.js';
import { OidcController } from './sign-in/oidc-controller.js';
import { Commands } from './store/commands.js';
import { EventStore } from './store/event-store.js';
import { outboxProvider } from './store/outbox.js';
import { schema } from './store/schema.js';
import { SnapshotPublisher } from './store/snapshot-publisher.js';
import { SubscribersController } from './subscribers/controller.js';
import { TokensController } from './tokens/controller.js';
import { CaptureController } from './webhooks/capture-controller.js';
import { WebhooksController } from './webhooks/controller.js';
import { WorkspacesController } from './workspaces/controller.js';
import { Installer } from './workspaces/installer.js';

@Module({
  controllers: [
    AuditController,
    BatchController,
    CaptureController,
    ConnectionsController,
    InfoController,
    KekController,
    MembersController,
    OidcController,
    RelayController,
    RoutinesController,
    RoutineTestController,
    SendersController,
    SignInCodesController,
    SubscribersController,
    TokensController,
    WebhooksController,
    WorkspacesController,
  ],
  providers: [
    databaseProvider(schema),
    reportsKekHoldings(Installer),
    Commands,
    ConsolePages,
    DeletedActivity,
    EventStore,
    GatewayUrl,
    Installer,
    Intake,
    OrphanReport,
    outboxProvider,
    RoutinePreparation,
    RoutineViews,
    SignInCodes,
    Snapshot,
    SnapshotPublisher,
    transformerProvider,
  ],
})
class SubscriptionsModule {}

export const service: ServiceDefinition = {
  name: 'subscriptions',
  module: SubscriptionsModule,
  listener: 'api',
  host: restHost,
};
