import { type Family, Metrics } from './metrics.js';

/** A service, a process or a whole installation. */
export interface Monitored {
  metrics(): Promise<Family[]>;
  /** What it is waiting for, as in `/readyz`. */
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
      // Apart, since a check takes as long to fail as a gauge is given.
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
