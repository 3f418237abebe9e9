import { Catch, type RpcExceptionFilter } from '@nestjs/common';
import { type CustomTransportStrategy, type MessageHandler, Server } from '@nestjs/microservices';
import { DeliverPolicy } from 'nats';
import { isObservable, lastValueFrom, type Observable, throwError } from 'rxjs';
import type { Lifetime, Logger, Settings } from '#libs/runtime';
import type { Broker, Message } from './broker.js';
import { decodeJson, encodeReply, FAILED_REPLY } from './codec.js';
import { consume } from './consumers.js';
import type { Feed } from './patterns.js';
import { Stream } from './stream.js';
import { temporary } from './temporaries.js';
import { workThrough } from './work-queue.js';

type Call = (payload: unknown) => Promise<unknown>;

export interface ServerContext {
  name: string;
  settings: Settings;
  logger: Logger;
  lifetime: Lifetime;
  neighbours: { names: readonly string[] };
}

/** Passes a handler's error on as it is. Nest's own filter would log it whole and replace it. */
@Catch()
export class RethrowFilter implements RpcExceptionFilter {
  catch(error: unknown): Observable<never> {
    return throwError(() => error);
  }
}

/** Nest reports a handler's failure through an Observable, which must be awaited before anything is acked. */
function callable(handler: MessageHandler): Call {
  return async (payload) => {
    const result: unknown = await handler(payload);
    return isObservable(result) ? lastValueFrom(result, { defaultValue: undefined }) : result;
  };
}

/** The transport for `@nestjs/microservices`: feeds controllers from JetStream and core NATS. */
export class JetStreamServer extends Server implements CustomTransportStrategy {
  private readonly unsubscribes: (() => void)[] = [];

  constructor(
    private readonly broker: Broker,
    private readonly context: ServerContext,
  ) {
    super();
  }

  listen(ready: () => void): void {
    for (const [pattern, handler] of this.messageHandlers)
      this.feed(pattern, handler.extras as Feed, callable(handler));
    ready();
  }

  close(): void {
    for (const unsubscribe of this.unsubscribes.splice(0)) unsubscribe();
  }

  on(): never {
    throw new Error('The transport has no events. Inject the Broker to see its state.');
  }

  unwrap<Native>(): Native {
    return this.broker as Native;
  }

  private feed(pattern: string, feed: Feed, call: Call): void {
    const { name, settings, lifetime, neighbours } = this.context;
    if (feed.kind === 'request' || feed.kind === 'event') {
      const queue = feed.kind === 'event' && feed.audience === 'all' ? undefined : name;
      this.unsubscribes.push(this.broker.subscribe(pattern, (message) => void this.answer(message, call), queue));
      return;
    }
    if (feed.kind === 'tail' && neighbours.names.includes(feed.unlessBeside ?? '')) return;
    const stream = new Stream(this.broker, feed.stream(settings));
    lifetime.loop(`reading ${stream.spec.name}`, async (signal) => {
      const link = await this.broker.link(signal);
      await (feed.kind === 'queue'
        ? workThrough(stream, name, link, feed.bytesOf, call)
        : this.tail(stream, link, call));
    });
  }

  private async answer(message: Message, call: Call): Promise<void> {
    try {
      message.respond(encodeReply(await call(decodeJson(message.data))));
    } catch (err) {
      // The caller is told, and reports it at a pace of its own.
      this.context.logger.debug({ err }, `a handler for ${message.subject} failed`);
      if (this.broker.connected) message.respond(FAILED_REPLY);
    }
  }

  private async tail(stream: Stream, link: AbortSignal, call: Call): Promise<void> {
    const batch: Uint8Array[] = [];
    const hand = (): void => {
      call(batch.splice(0)).catch((err: unknown) =>
        this.context.logger.error({ err }, `${stream.spec.name} handler failed`),
      );
    };
    await stream.ensure('user');
    const config = temporary({ deliver_policy: DeliverPolicy.New });
    const consumption = await consume(stream, config, { prefetch: 4096, signal: link }, ({ data }) => {
      if (batch.push(data) === 1) setImmediate(hand);
    });
    await consumption.ended.finally(() => consumption.stop());
  }
}
