import { Module } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { reportsKekHoldings, BulkIntake, Intake, RefusalCounter, SecretCaptures } from '#libs/messages';
import { fromSettings, type ServiceDefinition } from '#libs/nest';
import { RequestHandler } from '#libs/runtime';
import { Keyring } from '#libs/secrets/keyring';
import { Admitter } from './admission/admitter.js';
import { IntakeRouter } from './admission/intake-router.js';
import { SpooledBodies } from './admission/spooled-bodies.js';
import { Gateway } from './gateway.js';
import { Gauges } from './gauges.js';
import { Registrar } from './relay/registrar.js';
import { Uplink } from './relay/uplink.js';
import { TestEventController } from './routines/controller.js';
import { RoutineKeys } from './routines/keys.js';
import { RoutineRoute } from './routines/route.js';
import { Endpoints } from './subscriptions/endpoints.js';
import { SubscriptionRoute } from './subscriptions/route.js';
import { UptimeController } from './uptime-controller.js';
import { Turns } from './turns.js';

@Module({
  controllers: [UptimeController, TestEventController],
  providers: [
    { provide: RequestHandler, useClass: Gateway },
    fromSettings(Keyring, Keyring.load),
    reportsKekHoldings(Keyring),
    Admitter,
    BulkIntake,
    Endpoints,
    Gauges,
    Intake,
    IntakeRouter,
    RefusalCounter,
    Registrar,
    RoutineKeys,
    RoutineRoute,
    SecretCaptures,
    Snapshot,
    SpooledBodies,
    SubscriptionRoute,
    Turns,
    Uplink,
  ],
})
class IngestModule {}

export const service: ServiceDefinition = { name: 'ingest', module: IngestModule, listener: 'gateway' };
