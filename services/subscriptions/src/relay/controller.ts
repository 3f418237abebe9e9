import { Controller, type OnApplicationBootstrap } from '@nestjs/common';
import { Broker, decodeJson, OnRequest } from '#libs/jetstream';
import { FIRST_OPERATOR } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { type Registration, RELAY_REPORT, RELAY_STATUS } from '#libs/relay-protocol';
import { Commands } from '../store/commands.js';
import { EventStore } from '../store/event-store.js';
import { register } from './rules.js';

const STATUS_TIMEOUT_MS = 1000;
const INSTALLATION = { actor: FIRST_OPERATOR, workspace: { id: '' } };

@Controller()
export class RelayController implements OnApplicationBootstrap {
  constructor(
    private readonly commands: Commands,
    private readonly store: EventStore,
    private readonly broker: Broker,
    private readonly context: ServiceContext,
  ) {}

  /** Asks the gateway for its relay registration. One that is not running sends it when it starts. */
  async onApplicationBootstrap(): Promise<void> {
    if (!this.context.settings.relayUrl) return;
    await this.broker
      .request(RELAY_STATUS, '', STATUS_TIMEOUT_MS)
      .then((answer) => this.record(decodeJson<Registration>(answer)))
      .catch(() => undefined);
  }

  @OnRequest(RELAY_REPORT)
  async record(reported: Registration): Promise<{ problem?: string }> {
    if (!this.context.settings.relayUrl) return { problem: 'set HOOKWELL_RELAY_URL for the subscriptions service too' };
    const decision = await this.commands.run(INSTALLATION, () => register(this.store.state.relay, reported));
    return decision.ok ? {} : { problem: decision.detail };
  }
}
