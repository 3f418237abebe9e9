import type { Bodies } from '#libs/bodies';
import type { TracedEvent } from './tracer.js';

const READ_BYTES = 8 * 2 ** 20;

export interface StoredEvent {
  workspaceId: string;
  evidenceId: string;
  bodyBytes: number;
}

/** In the order asked. A sender's trace context is stored with the body, so this reads a bounded share of those at a time. */
export async function readTracedEvents(bodies: Bodies, events: readonly StoredEvent[]): Promise<TracedEvent[]> {
  const traced: TracedEvent[] = [];
  for (let start = 0, end = 0; start < events.length; start = end) {
    for (let bytes = 0; end < events.length && bytes < READ_BYTES; end++) bytes += events[end]!.bodyBytes;
    for (const stored of await bodies.read(events.slice(start, end)))
      traced.push({ evidenceId: events[traced.length]!.evidenceId, traceparent: stored?.headers.traceparent });
  }
  return traced;
}
