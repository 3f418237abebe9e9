import { SetupError } from '#libs/model';

const PROTOCOLS = ['http/protobuf', 'http/json'] as const;

export interface Collector {
  url: string;
  protocol: (typeof PROTOCOLS)[number];
}

/** Where OpenTelemetry's standard variables send traces, or undefined if nowhere. The SDK reads the other variables. */
export function collectorOf(env: NodeJS.ProcessEnv): Collector | undefined {
  const text = (name: string): string => env[name]?.trim() ?? '';
  const nameOf = (option: string): string =>
    `OTEL_EXPORTER_OTLP_${text(`OTEL_EXPORTER_OTLP_TRACES_${option}`) ? 'TRACES_' : ''}${option}`;
  const [endpointName, protocolName] = [nameOf('ENDPOINT'), nameOf('PROTOCOL')];
  const exporters = (text('OTEL_TRACES_EXPORTER') || 'otlp').toLowerCase().split(/\s*,\s*/);
  if (!text(endpointName) || !exporters.includes('otlp') || text('OTEL_SDK_DISABLED').toLowerCase() === 'true') return;

  const url = URL.parse(text(endpointName));
  if (!url || !/^https?:$/.test(url.protocol))
    throw new SetupError(`${endpointName} must be an http:// or https:// URL, such as http://localhost:4318.`);
  if (!endpointName.includes('_TRACES_')) url.pathname = url.pathname.replace(/\/*$/, '/v1/traces');
  const protocol = PROTOCOLS.find((each) => each === (text(protocolName).toLowerCase() || PROTOCOLS[0]));
  if (!protocol) throw new SetupError(`${protocolName} must be ${PROTOCOLS.join(' or ')}.`);
  return { url: url.href, protocol };
}
