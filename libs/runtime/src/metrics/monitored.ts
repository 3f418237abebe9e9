import { type Family, Metrics } from './metrics.js';

/** Has metrics and a readiness state: a service, a process or a whole installation. */
export interface Monitored {
  metrics(): Promise<Family[]>;
  /** The dependencies that are not available, as `/readyz` lists them. Empty when it is ready. */
  unmetNeeds(): Promise<string[]>;
}

/** Adds `hookwell_ready` to a service's metrics. By default the service is one that is not running. */
export function monitorService(
  name: string,
  metrics = new Metrics(name),
  unmetNeeds = (): Promise<string[]> => Promise.resolve([name]),
): Monitored {
  return {
    unmetNeeds,
    async metrics() {
      // In parallel, since during an outage each of the two waits for its whole time-out.
      const [families, unmet] = await Promise.all([metrics.read(), unmetNeeds()]);
      const readiness = new Metrics(name);
      readiness.gauge('hookwell_ready', () => Number(unmet.length === 0));
      return [...families, ...(await readiness.read())];
    },
  };
}

export function monitorProcess(component: string): Monitored {
  const metrics = new Metrics(component);
  metrics.gauge('process_resident_memory_bytes', () => process.memoryUsage.rss());
  metrics.gauge('process_cpu_seconds_total', () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  });
  return { metrics: () => metrics.read(), unmetNeeds: () => Promise.resolve([]) };
}

export function monitorAll(parts: readonly Monitored[]): Monitored {
  return {
    metrics: async () => (await Promise.all(parts.map((part) => part.metrics()))).flat(),
    unmetNeeds: async () => [...new Set((await Promise.all(parts.map((part) => part.unmetNeeds()))).flat())],
  };
}
