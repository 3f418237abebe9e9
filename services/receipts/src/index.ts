import { Module } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { Follower, Projection } from '#libs/ledger';
import type { ServiceDefinition } from '#libs/nest';
import { databaseProvider, uptimeProvider } from '#libs/postgres';
import { restHost } from '#libs/rest';
import { HeldController } from './held/controller.js';
import { LedgerController } from './ledger/controller.js';
import { AttentionController } from './overview/attention-controller.js';
import { OverviewController } from './overview/controller.js';
import { ChangesController } from './receipts/changes-controller.js';
import { ReceiptsController } from './receipts/controller.js';
import { ReceiptsProjection } from './receipts/projection.js';
import { RebuildController } from './receipts/rebuild-controller.js';
import { ReceiptRetention } from './receipts/retention.js';
import { Sweeper } from './receipts/sweeper.js';
import { RefusalsController } from './refusals/controller.js';
import { schema } from './schema.js';

@Module({
  controllers: [
    AttentionController,
    ChangesController,
    Follower,
    HeldController,
    LedgerController,
    OverviewController,
    RebuildController,
    ReceiptsController,
    RefusalsController,
  ],
  providers: [
    databaseProvider(schema),
    uptimeProvider(schema),
    { provide: Projection, useClass: ReceiptsProjection },
    ReceiptRetention,
    Snapshot,
    Sweeper,
  ],
})
class ReceiptsModule {}

export const service: ServiceDefinition = { name: 'receipts', module: ReceiptsModule, listener: 'api', host: restHost };
