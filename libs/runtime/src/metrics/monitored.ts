import { type Family, Metrics } from './metrics.js';

/** Has metrics and a readiness state: a service, a process or a whole installation. */
export interface Monitored {
  metrics(): Promise<Family[]>;
  /** The dependencies that are not available, as `/readyz` lists them. Empty when it is ready. */
  lacks(): Promise<string[]>;
}

/** Adds `hookwell_ready` to a service's metrics. By default the service is one that is not running. */
export function monitorService(
  name: string,
  metrics = new Metrics(name),
  lacks = (): Promise<string[]> => Promise.resolve([name]),
): Monitored {
  return {
    lacks,
    async metrics() {
      // In parallel, since during an outage each of the two waits for its whole time-out.
      const [families, lacking] = await Promise.all([metrics.read(), lacks()]);
      const readiness = new Metrics(name);
      readiness.gauge('hookwell_ready', () => Number(lacking.length === 0));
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
  return { metrics: () => metrics.read(), lacks: () => Promise.resolve([]) };
}

export function monitorAll(parts: readonly Monitored[]): Monitored {
  return {
    metrics: async () => (await Promise.all(parts.map((part) => part.metrics()))).flat(),
    lacks: async () => [...new Set((await Promise.all(parts.map((part) => part.lacks()))).flat())],
  };
}
