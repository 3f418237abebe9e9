import type { EventEmitter } from 'node:events';
import type { InjectionToken, Provider } from '@nestjs/common';
import { Lifetime, type Logger, Metrics, type Settings, within } from '#libs/runtime';

const CHECK_TIMEOUT_MS = 2000;

type Check = () => boolean | Promise<boolean>;

/**
 * The services that were started together in this process. They can pass messages through `events` in place of NATS.
 */
export interface Neighbours {
  names: readonly string[];
  events: EventEmitter;
}

/** One running service's settings, logger, metrics and lifetime. Any provider can inject it. */
export class ServiceContext {
  readonly lifetime: Lifetime;
  /** Aborts when the listeners start to close, before the `lifetime` ends. A request that waits should answer then. */
  readonly closing = new AbortController();
  readonly metrics: Metrics;
  private readonly checks = new Map<string, Check>();

  constructor(
    readonly name: string,
    readonly settings: Settings,
    readonly logger: Logger,
    readonly neighbours: Neighbours,
  ) {
    this.lifetime = new Lifetime(logger);
    this.metrics = new Metrics(name);
  }

  /** Adds a condition of `/readyz`. */
  needs(what: string, check: Check): void {
    this.checks.set(what, check);
  }

  /** The names of the `/readyz` conditions that fail now. */
  async unmetNeeds(): Promise<string[]> {
    const results = await Promise.all(
      [...this.checks].map(async ([what, check]) =>
        (await within(CHECK_TIMEOUT_MS, Promise.resolve(check())).catch(() => false)) ? [] : [what],
      ),
    );
    return results.flat();
  }
}

/** A provider whose value is made from the settings alone. */
export function fromSettings(provide: InjectionToken, make: (settings: Settings) => unknown): Provider {
  return { provide, inject: [ServiceContext], useFactory: ({ settings }: ServiceContext) => make(settings) };
}
