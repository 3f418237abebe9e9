import { expect, it } from '@jest/globals';
import { copyTraceContext } from './trace.js';

const VALID = '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01';

function copied(headers: Record<string, string>) {
  const to = {};
  copyTraceContext(headers, to);
  return to;
}

it.each([VALID, `01${VALID.slice(2)}-more`])('passes on %s with its state', (traceparent) => {
  expect(copied({ traceparent, tracestate: 'a=1, b=2' })).toEqual({ traceparent, tracestate: 'a=1, b=2' });
  expect(copied({ traceparent, tracestate: 'a'.repeat(513) })).toEqual({ traceparent });
});

it.each([
  VALID.toUpperCase(),
  `ff${VALID.slice(2)}`,
  `${VALID}-more`,
  `${VALID}, ${VALID}`,
  `00-${'0'.repeat(32)}-00f067aa0ba902b7-01`,
  `00-4bf92f3577b34da6a3ce929d0e0e4736-${'0'.repeat(16)}-01`,
])('drops %s, and its state with it', (traceparent) => {
  expect(copied({ traceparent, tracestate: 'a=1' })).toEqual({});
});
