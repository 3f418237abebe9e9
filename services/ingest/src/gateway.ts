import type { IncomingMessage, ServerResponse } from 'node:http';
import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Snapshot } from '#libs/config';
import { Broker } from '#libs/jetstream';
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
  warnIfCannotSpool,
} from '#libs/runtime';
import { Keyring } from '#libs/secrets/keyring';
import { OUT_OF_TOUCH } from './admission/answers.js';
import { RoutineRoute } from './routines/route.js';
import { SubscriptionRoute } from './subscriptions/route.js';
import { Turns } from './turns.js';

/** For the largest frame on INTAKE or chunk on the bulk queue, with room to spare. */
const MIN_PAYLOAD_BYTES = 640 * 1024;

const FAULT = detailReply(503, 'the gateway could not handle this request');

/** The public listener's handler. It runs on plain `node:http`: nothing of Nest is on the path of a request. */
@Injectable()
export class Gateway extends RequestHandler implements OnModuleInit {
  private readonly responses: Counter;
  private readonly durations: Durations;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly turns: Turns,
    private readonly subscriptions: SubscriptionRoute,
    private readonly routines: RoutineRoute,
    private readonly broker: Broker,
    private readonly keyring: Keyring,
    private readonly context: ServiceContext,
  ) {
    super();
    this.responses = context.metrics.counter('hookwell_gateway_responses_total', [200, 401, 413, 429, 503]);
    this.durations = context.metrics.durations('hookwell_gateway_duration_seconds');
  }

  async onModuleInit(): Promise<void> {
    if (this.broker.maxPayloadBytes < MIN_PAYLOAD_BYTES) {
      throw new SetupError(
        `The broker's max_payload must be at least ${MIN_PAYLOAD_BYTES} bytes. Its default is enough.`,
      );
    }
    await warnIfCannotSpool(this.context.logger);
    const { installation } = await this.snapshot.first();
    if (installation) this.keyring.assertHolds(installation.kek_id);
  }

  serves(): boolean {
    return true;
  }

  override accepted(): void {
    this.turns.noteAccepted();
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
    await this.turns.untilRead();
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
