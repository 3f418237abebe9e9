import { Module, type OnModuleInit } from '@nestjs/common';
import { Bodies, BodyKeys, CacheInvalidation } from '#libs/bodies';
import { LedgerKey } from '#libs/ledger';
import { reportsKekHoldings } from '#libs/messages';
import { fromSettings, type ServiceDefinition } from '#libs/nest';
import { databaseProvider, uptimeProvider } from '#libs/postgres';
import { Keyring } from '#libs/secrets/keyring';
import { tracerProvider } from '#libs/tracing';
import { AdmissionController } from './admission/controller.js';
import { LedgerWriter } from './admission/ledger-writer.js';
import { SetAside } from './admission/set-aside.js';
import { ErasureController } from './erasure/controller.js';
import { HeldController } from './held/controller.js';
import { Hold } from './held/hold.js';
import { Releaser } from './held/releaser.js';
import { KekController } from './kek/controller.js';
import { Checkpoints } from './ledger/checkpoints.js';
import { LedgerController } from './ledger/controller.js';
import { ExportController } from './ledger/export-controller.js';
import { LedgerReader } from './ledger/reader.js';
import { LedgerSpans } from './ledger/spans.js';
import { AuditChannel } from './publishing/audit-channel.js';
import { SubscribersController } from './publishing/controller.js';
import { DeletedRoutines } from './publishing/deleted-routines.js';
import { ErasedRuns } from './publishing/erased-runs.js';
import { Publishers } from './publishing/publishers.js';
import { RunsChannel } from './publishing/runs-channel.js';
import { BodyRetention } from './retention/bodies.js';
import { LedgerRetention } from './retention/ledger.js';
import { MarkerRetention } from './retention/markers.js';
import { Readers } from './retention/readers.js';
import { schema } from './schema.js';

@Module({
  controllers: [
    AdmissionController,
    ErasureController,
    ExportController,
    HeldController,
    KekController,
    LedgerController,
    SubscribersController,
  ],
  providers: [
    databaseProvider(schema),
    uptimeProvider(schema),
    fromSettings(Keyring, Keyring.load),
    reportsKekHoldings(Keyring),
    fromSettings(LedgerKey, LedgerKey.load),
    AuditChannel,
    Bodies,
    BodyKeys,
    BodyRetention,
    CacheInvalidation,
    Checkpoints,
    DeletedRoutines,
    ErasedRuns,
    Hold,
    LedgerReader,
    LedgerRetention,
    LedgerSpans,
    LedgerWriter,
    MarkerRetention,
    Publishers,
    Readers,
    Releaser,
    RunsChannel,
    SetAside,
    tracerProvider,
  ],
})
class EvidenceModule implements OnModuleInit {
  constructor(private readonly keys: BodyKeys) {}

  onModuleInit(): Promise<void> {
    return this.keys.assertReadable();
  }
}

export const service: ServiceDefinition = { name: 'evidence', module: EvidenceModule };
