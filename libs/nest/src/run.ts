import { EventEmitter } from 'node:events';
import {
  drainProxy,
  Listener,
  type ListenerName,
  type Logger,
  monitorAll,
  type Monitored,
  monitorProcess,
  monitorService,
  openMetricsListener,
  type Settings,
  settingsFor,
} from '#libs/runtime';
import { ServiceContext } from './context.js';
import { type ServiceDefinition, startService } from './host.js';

export interface RunningServices extends Monitored {
  /** Finishes the requests and the batches that were accepted, then closes every port and connection. */
  stop(): Promise<void>;
}

/** Opens the ports first, so that a taken one is reported at once, and resolves when every service has started. */
export async function runServices(
  definitions: readonly ServiceDefinition[],
  settings: Settings,
  logger: Logger,
): Promise<RunningServices> {
  const neighbours = { names: definitions.map(({ name }) => name), events: new EventEmitter() };
  const services = definitions.map((definition) => ({
    definition,
    context: new ServiceContext(
      definition.name,
      settingsFor(definition.name, settings),
      logger.child({ name: definition.name }),
      neighbours,
    ),
    started: false,
  }));
  const monitored = monitorAll([
    monitorProcess(neighbours.names.join('+')),
    ...services.map((service) => {
      const { context } = service;
      return monitorService(context.name, context.metrics, async () =>
        service.started ? context.unmetNeeds() : [context.name],
      );
    }),
  ]);
  const unmetNeeds = (): Promise<string[]> => monitored.unmetNeeds();
  const listeners = new Map<ListenerName, Listener>();
  const stop = async (): Promise<void> => {
    for (const { context } of services) context.closing.abort();
    await Promise.all([...listeners.values()].map((listener) => listener.close()));
    await Promise.all(services.map(({ context }) => context.lifetime.stop()));
  };

  const drainAndStop = async (): Promise<void> => {
    for (const listener of listeners.values()) listener.endKeepAlive();
    const metrics = listeners.get('metrics');
    if (metrics) await drainProxy(metrics);
    await stop();
  };

  const start = async (service: (typeof services)[number]): Promise<void> => {
    const { definition, context } = service;
    const handler = await startService(definition, context);
    if (handler && definition.listener) listeners.get(definition.listener)?.mount(handler);
    service.started = true;
    context.logger.info('started');
  };

  let starts: Promise<void>[] = [];
  try {
    for (const name of new Set(definitions.flatMap(({ listener }) => listener ?? []))) {
      const listener = new Listener(
        definitions.filter((definition) => definition.listener === name).length,
        unmetNeeds,
      );
      listeners.set(name, listener);
      await listener.open(name, settings);
    }
    if (settings.metricsPort) listeners.set('metrics', await openMetricsListener(settings, monitored));
    starts = services.map(start);
    await Promise.all(starts);
    return { ...monitored, stop: drainAndStop };
  } catch (error) {
    await stop();
    // A service that was still starting may have opened more connections since the first stop.
    await Promise.allSettled(starts);
    await stop();
    throw error;
  }
}
