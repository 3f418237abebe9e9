import 'reflect-metadata';
import {
  type DynamicModule,
  type INestApplicationContext,
  type LoggerService,
  Module,
  type Type,
} from '@nestjs/common';
import { APP_FILTER, NestFactory } from '@nestjs/core';
import { Broker, JetStreamClient, JetStreamServer, RethrowFilter } from '#libs/jetstream';
import { hasRoom, type ListenerName, type Logger, RequestHandler, serverDisks } from '#libs/runtime';
import { ServiceContext } from './context.js';

export interface HostOptions {
  strategy: JetStreamServer;
  logger: LoggerService;
  abortOnError: false;
}

export interface Hosted {
  app: INestApplicationContext;
  handler?: RequestHandler;
}

/** Makes and starts a service's Nest application. */
export type Host = (
  root: DynamicModule,
  options: HostOptions,
  context: ServiceContext,
  listener?: ListenerName,
) => Promise<Hosted>;

export interface ServiceDefinition {
  name: string;
  module: Type;
  /** The listener on which it serves HTTP. Without a `host`, its module provides the `RequestHandler`. */
  listener?: ListenerName;
  host?: Host;
}

@Module({})
class RootModule {}

/** Logs Nest's start-up messages at debug level. That includes its errors, which start-up also throws. */
function nestLogger(logger: Logger): LoggerService {
  const debug = (message: unknown): void =>
    logger.debug(message instanceof Error ? { err: message } : {}, String(message));
  return { log: debug, error: debug, warn: (message: unknown) => logger.warn(String(message)) };
}

async function hostMicroservice(root: DynamicModule, options: HostOptions, hasListener: boolean): Promise<Hosted> {
  const providers = [...(root.providers ?? []), { provide: APP_FILTER, useClass: RethrowFilter }];
  const app = await NestFactory.createMicroservice({ ...root, providers }, options);
  await app.listen();
  return { app, handler: hasListener ? app.get(RequestHandler) : undefined };
}

/** Each service is a Nest application with its own connections, whether or not it shares the process. */
export async function startService(
  definition: ServiceDefinition,
  context: ServiceContext,
): Promise<RequestHandler | undefined> {
  const { name, settings, logger, lifetime } = context;
  const broker = await lifetime.persist('connecting to NATS', () => Broker.connect(settings, name, logger));
  lifetime.onStop(() => broker.close());
  context.needs('NATS', () => broker.connected);
  context.needs('room on the disk', () => serverDisks(settings.dataDir).every(hasRoom));
  context.metrics.gauge('hookwell_disk_free_ratio', () => {
    const shares = serverDisks(settings.dataDir).map(({ freeBytes, totalBytes }) => freeBytes / totalBytes);
    return shares.length > 0 ? Math.min(...shares) : undefined;
  });

  const providers = [
    { provide: ServiceContext, useValue: context },
    { provide: Broker, useValue: broker },
    { provide: JetStreamClient, useValue: new JetStreamClient(broker) },
  ];
  const root = { module: RootModule, global: true, imports: [definition.module], providers, exports: providers };
  const options = {
    strategy: new JetStreamServer(broker, context),
    logger: nestLogger(logger),
    abortOnError: false,
  } as const;
  const { app, handler } = await (definition.host?.(root, options, context, definition.listener) ??
    hostMicroservice(root, options, definition.listener !== undefined));
  lifetime.onStop(() => app.close());
  return handler;
}
