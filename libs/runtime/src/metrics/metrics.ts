import { pause } from '../tasks/waiting.js';
import { type Definition, type MetricName, METRICS } from './catalog.js';

const READ_TIMEOUT_MS = 2000;
const BUCKETS_S = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, Infinity];

interface Sample {
  value: number;
  labels: Record<string, string | number>;
  metricName?: string;
}

/** One metric's samples, in the form that prom-client merges. It is plain data, so it can pass between processes. */
export interface Family extends Definition {
  name: string;
  aggregator: 'sum';
  values: Sample[];
}

/** A number, or one for each value of the metric's label. Undefined if there is no sample. */
export type Reading = number | Record<string, number> | undefined;

export class Counter {
  readonly counts: Record<string, number> = {};

  add(label: string | number, count = 1): void {
    this.counts[label] = (this.counts[label] ?? 0) + count;
  }
}

export class Durations {
  private readonly counts = new Float64Array(BUCKETS_S.length);
  private sumS = 0;

  /** Records the time since `startedAtMs`, a value of `performance.now()`. */
  since(startedAtMs: number): void {
    const seconds = (performance.now() - startedAtMs) / 1000;
    let bucket = 0;
    while (seconds > BUCKETS_S[bucket]!) bucket++;
    this.counts[bucket]!++;
    this.sumS += seconds;
  }

  samples(name: string): Sample[] {
    let total = 0;
    const buckets = BUCKETS_S.map((le, bucket) => ({
      metricName: `${name}_bucket`,
      labels: { le: le === Infinity ? '+Inf' : le },
      value: (total += this.counts[bucket]!),
    }));
    const sum = { metricName: `${name}_sum`, labels: {}, value: this.sumS };
    return [...buckets, sum, { metricName: `${name}_count`, labels: {}, value: total }];
  }
}

function samplesOf({ label = '' }: Definition, reading: Reading): Sample[] {
  if (typeof reading === 'number') return [{ labels: {}, value: reading }];
  return Object.entries(reading ?? {}).map(([each, value]) => ({ labels: { [label]: each }, value }));
}

/** One component's metrics. Counting is an addition; everything else is worked out when they are read. */
export class Metrics {
  private readonly sources = new Map<MetricName, () => Sample[] | Promise<Sample[]>>();

  constructor(private readonly component: string) {}

  /** The label values in `expected` start at 0, because Prometheus sees no increase in a series' first sample. */
  counter(name: MetricName, expected: readonly (string | number)[]): Counter {
    const counter = new Counter();
    for (const label of expected) counter.add(label, 0);
    this.gauge(name, () => counter.counts);
    return counter;
  }

  durations(name: MetricName): Durations {
    const durations = new Durations();
    this.sources.set(name, () => durations.samples(name));
    return durations;
  }

  gauge(name: MetricName, read: () => Reading | Promise<Reading>): void {
    this.sources.set(name, async () => samplesOf(METRICS[name], await read()));
  }

  /** Leaves out a gauge whose server does not answer, so that an outage does not hide the rest. */
  async read(): Promise<Family[]> {
    const done = new AbortController();
    const timeout = pause(READ_TIMEOUT_MS, done.signal);
    const families = [...this.sources].map(async ([name, source]): Promise<Family> => {
      const values = (await Promise.race([source(), timeout]).catch(() => undefined)) ?? [];
      for (const { labels } of values) labels.component = this.component;
      return { name, ...METRICS[name], aggregator: 'sum', values };
    });
    return Promise.all(families).finally(() => done.abort());
  }
}
