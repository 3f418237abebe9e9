/** What places a span in its event's trace. */
export interface TracedEvent {
  evidenceId: string;
  /** The sender's, if it gave one. */
  traceparent: string | undefined;
}

/** Something that has happened to an event. None of it may hold a body, a header or a target's URL. */
export interface Step {
  name: string;
  kind: 'server' | 'client' | 'producer' | 'internal';
  /** Names a step after the event's arrival, uniquely and in the same way in every process. The arrival has none. */
  key?: string;
  startMs: number;
  endMs: number;
  attributes: Record<string, string | number | null | undefined>;
  /** Why it failed, if it did. */
  error?: string | undefined;
}

/**
 * Exports each event's steps as one trace. Trace and span ids are derived from the event's id and the step's key, so
 * processes agree on them without passing or storing anything. Where tracing is off, null is injected in its place.
 */
export abstract class Tracer {
  /** Never waits for the collector. */
  abstract record(event: TracedEvent, step: Step): void;

  /** The event's headers, with a `traceparent` that makes this step the parent of whatever their receiver does. */
  abstract headersFor(evidenceId: string, headers: Record<string, string>, key: string): Record<string, string>;
}
