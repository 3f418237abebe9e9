import { inspect } from 'node:util';
import {
  type DynamicModule,
  type FactoryProvider,
  Inject,
  Logger,
  Module,
  type ModuleMetadata,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
  Optional,
} from '@nestjs/common';
import { DiscoveryModule, DiscoveryService } from '@nestjs/core';
import type { Handle, Log } from '../consumer.js';
import type { WebhookEvent } from '../event.js';
import { subscribe, type SubscribeOptions } from '../stream/subscribe.js';
import { findListeners, type Listener } from './on-webhook.js';

const OPTIONS = Symbol('HookwellModuleOptions');
/** Senders choose the types, so there is a limit to how many are remembered. */
const MAX_UNHANDLED_TYPES = 100;

export interface HookwellModuleOptions extends SubscribeOptions {
  /** False leaves the broker alone, as in a test or a one-off command. */
  enabled?: boolean;
}

export type HookwellModuleAsyncOptions = Pick<ModuleMetadata, 'imports'> &
  Pick<FactoryProvider<HookwellModuleOptions>, 'useFactory' | 'inject'>;

/** Subscribes once the application has started, and gives each event to the methods that `@OnWebhook` marks for it. */
@Module({ imports: [DiscoveryModule] })
export class HookwellModule implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger('Hookwell');
  private readonly unhandledTypes = new Set<string>();
  private subscription?: Handle;

  constructor(
    @Inject(DiscoveryService) private readonly discovery: DiscoveryService,
    @Optional() @Inject(OPTIONS) private readonly options: HookwellModuleOptions = {},
  ) {}

  static forRoot(options: HookwellModuleOptions = {}): DynamicModule {
    return HookwellModule.forRootAsync({ useFactory: () => options });
  }

  static forRootAsync({ imports = [], useFactory, inject }: HookwellModuleAsyncOptions): DynamicModule {
    return { module: HookwellModule, imports, providers: [{ provide: OPTIONS, useFactory, inject }] };
  }

  async onApplicationBootstrap(): Promise<void> {
    if (this.options.enabled === false) return;
    const listeners = findListeners(this.discovery);
    // To subscribe would be to ack every event unread.
    if (listeners.length === 0) return this.logger.warn('No provider or controller has @OnWebhook, so events wait.');
    const log: Log = (message, error) =>
      error === undefined ? this.logger.warn(message) : this.logger.error(message, inspect(error));
    this.subscription = await subscribe((event) => this.dispatch(listeners, event), { log, ...this.options });
  }

  async onModuleDestroy(): Promise<void> {
    await this.subscription?.stop();
  }

  /** One method's failure does not keep the event from the others. */
  private async dispatch(listeners: Listener[], event: WebhookEvent): Promise<void> {
    const takers = listeners.filter((listener) => listener.takes(event.type));
    if (takers.length === 0) return this.noteUnhandled(event.type);
    const errors: unknown[] = [];
    for (const taker of takers) await taker.call(event).catch((error: unknown) => errors.push(error));
    if (errors.length > 0) throw errors.length > 1 ? new AggregateError(errors) : errors[0];
  }

  private noteUnhandled(type: string): void {
    if (this.unhandledTypes.has(type) || this.unhandledTypes.size === MAX_UNHANDLED_TYPES) return;
    this.unhandledTypes.add(type);
    this.logger.log(`No @OnWebhook takes ${inspect(type)}, so such events are skipped.`);
  }
}
