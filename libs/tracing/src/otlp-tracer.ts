import { hash } from 'node:crypto';
import {
  type Context,
  ROOT_CONTEXT,
  type Span,
  type SpanContext,
  SpanKind,
  type SpanOptions,
  SpanStatusCode,
  trace,
  type Tracer as SdkTracer,
} from '@opentelemetry/api';
import { getNumberFromEnv, millisToHrTime, parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core';
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import type { ServiceContext } from '#libs/nest';
import type { Collector } from './collector.js';
import { exporterTo, logSdkWarnings } from './exporter.js';
import type { Step, TracedEvent, Tracer } from './tracer.js';

/** The SDK's default of 2,048 is less than one busy commit can give. */
const MAX_QUEUED_SPANS = 16_384;

const ARRIVAL = 'receive';

const KINDS = {
  server: SpanKind.SERVER,
  client: SpanKind.CLIENT,
  producer: SpanKind.PRODUCER,
  internal: SpanKind.INTERNAL,
} satisfies Record<Step['kind'], SpanKind>;

function spanIdOf(key: string): string {
  return hash('sha256', key).slice(-16);
}

export class OtlpTracer implements Tracer {
  private readonly tracer: SdkTracer;
  /** The SDK takes ids only from a generator. This is what the generator derives the next span's from. */
  private nextKey = '';

  constructor(collector: Collector, { name, logger, lifetime }: Pick<ServiceContext, 'name' | 'logger' | 'lifetime'>) {
    logSdkWarnings(logger);
    const maxQueueSize = getNumberFromEnv('OTEL_BSP_MAX_QUEUE_SIZE') ?? MAX_QUEUED_SPANS;
    // Without a handler, the SDK would log the stack of each failure that the exporter has reported already.
    setGlobalErrorHandler((err) => logger.debug({ err }, 'OpenTelemetry failed'));
    const provider = new BasicTracerProvider({
      resource: defaultResource()
        .merge(resourceFromAttributes({ 'service.name': 'hookwell', 'hookwell.component': name }))
        .merge(detectResources({ detectors: [envDetector] })),
      idGenerator: {
        generateTraceId: () => hash('sha256', this.nextKey).slice(0, 32),
        generateSpanId: () => spanIdOf(this.nextKey),
      },
      spanProcessors: [new BatchSpanProcessor(exporterTo(collector, logger), { maxQueueSize })],
    });
    this.tracer = provider.getTracer('hookwell');
    // The exporter has logged a failure.
    lifetime.onStop(() => provider.shutdown().catch(() => undefined));
  }

  record(event: TracedEvent, { name, kind, key, startMs, endMs, attributes, error }: Step): void {
    const parent = key === undefined ? senderOf(event) : trace.setSpanContext(ROOT_CONTEXT, this.arrivalOf(event));
    const span = this.start(name, key ?? event.evidenceId, parent, {
      kind: KINDS[kind],
      startTime: millisToHrTime(startMs),
    });
    if (!span.isRecording()) return;
    for (const attribute in attributes) {
      const value = attributes[attribute];
      if (value !== null && value !== undefined) span.setAttribute(attribute, value);
    }
    if (error !== undefined) span.setStatus({ code: SpanStatusCode.ERROR, message: error });
    // Two machines' clocks may have given the times.
    span.end(millisToHrTime(Math.max(startMs, endMs)));
  }

  headersFor(evidenceId: string, headers: Record<string, string>, key: string): Record<string, string> {
    const { traceId, traceFlags } = this.arrivalOf({ evidenceId, traceparent: headers.traceparent });
    const passed: Record<string, string> = {};
    // `keep_headers` may have kept the sender's under another spelling too.
    for (const name in headers) if (name.toLowerCase() !== 'traceparent') passed[name] = headers[name]!;
    passed.traceparent = `00-${traceId}-${spanIdOf(key)}-0${traceFlags}`;
    return passed;
  }

  /**
   * Starts the arrival's span again to learn its ids and whether it is sampled; as it never ends, it is not exported.
   * The standard samplers decide by the trace id and the parent alone, so every process decides alike.
   */
  private arrivalOf(event: TracedEvent): SpanContext {
    return this.start(ARRIVAL, event.evidenceId, senderOf(event), {}).spanContext();
  }

  private start(name: string, key: string, parent: Context, options: SpanOptions): Span {
    this.nextKey = key;
    return this.tracer.startSpan(name, options, parent);
  }
}

function senderOf({ traceparent }: TracedEvent): Context {
  const sender = traceparent === undefined ? null : parseTraceParent(traceparent);
  return sender ? trace.setSpanContext(ROOT_CONTEXT, { ...sender, isRemote: true }) : ROOT_CONTEXT;
}
