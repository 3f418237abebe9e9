import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { Intake } from '#libs/messages';
import { type Reply, SetupError } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import {
  abandonBody,
  type Counter,
  detailReply,
  type Durations,
  RequestHandler,
  senderOf,
  sendReply,
} from '#libs/runtime';
import { Keyring } from '#libs/secrets/keyring';
import { OUT_OF_TOUCH } from './admission/answers.js';
import { RoutineRoute } from './routines/route.js';
import { SubscriptionRoute } from './subscriptions/route.js';

const FAULT = detailReply(503, 'the gateway could not handle this request');

/** The public listener's handler. It runs on plain `node:http`: nothing of Nest is on the path of a request. */
@Injectable()
export class Gateway extends RequestHandler implements OnModuleInit {
  private readonly responses: Counter;
  private readonly durations: Durations;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly subscriptions: SubscriptionRoute,
    private readonly routines: RoutineRoute,
    private readonly intake: Intake,
    private readonly keyring: Keyring,
    private readonly context: ServiceContext,
  ) {
    super();
    this.responses = context.metrics.counter('hookwell_gateway_responses_total', [200, 401, 413, 429, 503]);
    this.durations = context.metrics.durations('hookwell_gateway_duration_seconds');
  }

  async onModuleInit(): Promise<void> {
    if (this.context.settings.maxBodyBytes > this.intake.maxBodyBytes) {
      throw new SetupError(
        `The broker's max_payload can carry a body of ${this.intake.maxBodyBytes} bytes at most. ` +
          'Raise it, or lower HOOKWELL_MAX_BODY_BYTES.',
      );
    }
    const { installation } = await this.snapshot.first();
    if (installation) this.keyring.assertHolds(installation.kek_id);
  }

  serves(): boolean {
    return true;
  }

  handle(request: IncomingMessage, response: ServerResponse): void {
    void this.receive(request, senderOf(request, this.context.settings.trustedProxies)).then((reply) => {
      abandonBody(request);
      if (reply) sendReply(response, reply);
    });
  }

  /** For direct and relayed requests alike. Gives no reply if the sender has gone. */
  async receive(request: IncomingMessage, sender: string): Promise<Reply | undefined> {
    const startedAtMs = performance.now();
    let reply: Reply | undefined;
    try {
      const configuration = this.snapshot.current ?? (await this.snapshot.soon());
      const route = this.routines.serves(request) ? this.routines : this.subscriptions;
      reply = configuration ? await route.receive(configuration, request, sender) : OUT_OF_TOUCH;
    } catch (err) {
      this.context.logger.error({ err }, 'a delivery failed');
      reply = FAULT;
    }
    if (!reply) return undefined;
    this.responses.add(reply.status);
    this.durations.since(startedAtMs);
    return reply;
  }
}
