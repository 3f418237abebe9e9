import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Logger } from '#libs/runtime';
import type { Collector } from './collector.js';

const WARN_EVERY_MS = 60_000;

/** OpenTelemetry's exporter for this collector. On its own it would drop spans in silence. */
export function exporterTo({ url, protocol }: Collector, logger: Logger): SpanExporter {
  const exporter = protocol === 'http/json' ? new JsonExporter({ url }) : new ProtobufExporter({ url });
  let warnedAtMs = -Infinity;
  const warn = ({ code, message }: NodeJS.ErrnoException): void => {
    if (performance.now() - warnedAtMs < WARN_EVERY_MS) return;
    warnedAtMs = performance.now();
    logger.warn(`spans were dropped, since the OpenTelemetry collector did not take them (${code ?? message})`);
  };
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error) warn(result.error);
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
