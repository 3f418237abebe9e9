import { diag, DiagLogLevel } from '@opentelemetry/api';
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http';
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import type { SpanExporter } from '@opentelemetry/sdk-trace-base';
import type { Logger } from '#libs/runtime';
import type { Collector } from './collector.js';

const WARN_EVERY_MS = 60_000;

function rarely(logger: Logger): (message: string) => void {
  let warnedAtMs = -Infinity;
  return (message) => {
    if (performance.now() - warnedAtMs < WARN_EVERY_MS) return;
    warnedAtMs = performance.now();
    logger.warn(message);
  };
}

/** Such as of a full queue, or a variable that it cannot read. The SDK has one logger for the whole process. */
export function logSdkWarnings(logger: Logger): void {
  const warnRarely = rarely(logger);
  const warn = (message: string): void => warnRarely(`OpenTelemetry: ${message}`);
  const ignore = (): void => undefined;
  diag.setLogger(
    { error: warn, warn, info: ignore, debug: ignore, verbose: ignore },
    { logLevel: DiagLogLevel.WARN, suppressOverrideMessage: true },
  );
}

/** OpenTelemetry's exporter for this collector. On its own it would drop spans in silence. */
export function exporterTo({ url, protocol }: Collector, logger: Logger): SpanExporter {
  const exporter = protocol === 'http/json' ? new JsonExporter({ url }) : new ProtobufExporter({ url });
  const warn = rarely(logger);
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        const error: NodeJS.ErrnoException | undefined = result.error;
        if (error)
          warn(
            `spans were dropped, since the OpenTelemetry collector did not take them (${error.code ?? error.message})`,
          );
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
