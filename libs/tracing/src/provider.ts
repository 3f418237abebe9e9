import type { Provider } from '@nestjs/common';
import { SetupError } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { collectorOf } from './collector.js';
import { Tracer } from './tracer.js';

/** Other programs share OpenTelemetry's variables, so a value that does not suit Hookwell must not keep it from starting. */
async function openTracer(context: ServiceContext): Promise<Tracer | null> {
  try {
    const collector = collectorOf(process.env);
    if (!collector) return null;
    const { OtlpTracer } = await import('./otlp-tracer.js');
    return new OtlpTracer(collector, context);
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    context.logger.error(`Tracing is off: ${error.message}`);
    return null;
  }
}

/** Gives null, and loads nothing of the SDK, unless a collector is named. */
export const tracerProvider: Provider = { provide: Tracer, inject: [ServiceContext], useFactory: openTracer };
