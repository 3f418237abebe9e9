import { Injectable } from '@nestjs/common';
import { Broker, JetStreamClient } from '#libs/jetstream';
import { ServiceContext } from '#libs/nest';
import { type Registration, RELAY_REPORT, RELAY_STATUS } from '#libs/relay-protocol';
import { pause, Wakeup } from '#libs/runtime';

const IDLE_MS = 3_600_000;
const RETRY_MS = 100;

/** Services start together, so at first it is no news that `subscriptions` does not answer. */
const QUIET_MS = 10_000;

/**
 * Tells `subscriptions` where this gateway is reached. It reports each change once, so replicas whose settings differ
 * during an update do not overwrite each other for ever.
 */
@Injectable()
export class Registrar {
  private readonly changed = new Wakeup();
  private current?: Registration;
  private reported?: Registration;

  constructor(
    private readonly broker: Broker,
    private readonly client: JetStreamClient,
    private readonly context: ServiceContext,
  ) {}

  /** Waits for one attempt only: the gateway must start while `subscriptions` is down. */
  async start(signIn: string): Promise<void> {
    this.current = { sign_in: signIn, url: null };
    this.broker.subscribe(RELAY_STATUS, (message) => message.respond(JSON.stringify(this.current)));
    await this.report().catch(() => undefined);
    const quietUntilMs = performance.now() + QUIET_MS;
    this.context.lifetime.loop("recording the relay's URL", async (signal) => {
      try {
        await this.report();
        await this.changed.wait(IDLE_MS, signal);
      } catch (error) {
        if (performance.now() > quietUntilMs) throw error;
        await pause(RETRY_MS, signal);
      }
    });
  }

  registered(url: string): void {
    this.current &&= { ...this.current, url };
    this.changed.call();
  }

  private async report(): Promise<void> {
    const { current } = this;
    if (!current || current === this.reported) return;
    const { problem } = await this.client.ask<{ problem?: string }>(RELAY_REPORT, current);
    if (problem) throw new Error(problem);
    this.reported = current;
  }
}
