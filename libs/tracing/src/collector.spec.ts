import { expect, it } from '@jest/globals';
import { collectorOf } from './collector.js';

const ON = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://collector:4318' };

it.each([
  [ON, 'http://collector:4318/v1/traces'],
  [{ OTEL_EXPORTER_OTLP_ENDPOINT: ' https://collector/otlp/\r\n' }, 'https://collector/otlp/v1/traces'],
  [{ ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://other/spans' }, 'http://other/spans'],
  [
    { ...ON, OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: '', OTEL_TRACES_EXPORTER: 'console, otlp' },
    'http://collector:4318/v1/traces',
  ],
])('sends by %j to %s', (env, url) => {
  expect(collectorOf(env)).toEqual({ url, protocol: 'http/protobuf' });
});

it.each([
  {},
  { OTEL_EXPORTER_OTLP_ENDPOINT: ' ', OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
  { ...ON, OTEL_SDK_DISABLED: 'TRUE' },
  { ...ON, OTEL_TRACES_EXPORTER: 'none' },
])('is off with %j', (env) => {
  expect(collectorOf(env)).toBeUndefined();
});

it("prefers the traces' own protocol, and names a variable that it cannot follow", () => {
  const grpc = { ...ON, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' };
  expect(collectorOf({ ...grpc, OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/json' })?.protocol).toBe('http/json');
  expect(() => collectorOf(grpc)).toThrow('OTEL_EXPORTER_OTLP_PROTOCOL must be http/protobuf or http/json.');
  expect(() => collectorOf({ OTEL_EXPORTER_OTLP_ENDPOINT: 'localhost:4318' })).toThrow(
    'OTEL_EXPORTER_OTLP_ENDPOINT must be an http://',
  );
});
