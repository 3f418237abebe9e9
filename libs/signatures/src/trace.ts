import type { IncomingHttpHeaders } from 'node:http';

/** W3C Trace Context. Neither id may be all zeros, and only a later version than 00 may add fields. */
const TRACEPARENT = /^(?!ff|00.{54})[\da-f]{2}-(?!0{32})[\da-f]{32}-(?!0{16})[\da-f]{16}-[\da-f]{2}(-[!-~]{1,200})?$/;
const TRACESTATE = /^[ -~]{1,512}$/;

/** No signature covers these, so they are passed on only in their exact form. A bad one does not refuse the event. */
export function copyTraceContext({ traceparent, tracestate }: IncomingHttpHeaders, to: Record<string, string>): void {
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return;
  to.traceparent = traceparent;
  if (typeof tracestate === 'string' && TRACESTATE.test(tracestate)) to.tracestate = tracestate;
}
