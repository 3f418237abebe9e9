import { setTimeout } from 'node:timers/promises';
import type { NatsConnection } from 'nats';

/** When to ask a cluster again. An election takes 4 to 9 s, and what is asked of the lost leader meanwhile gets no answer. */
export const ELECTION_HEDGES_MS = [400, 800, 1200, 1600, 2000, 2400, 2800, 3200, 3600];

const READS = /^\$JS\.API\.(INFO$|STREAM\.(INFO|MSG\.GET)\.|CONSUMER\.(INFO|NAMES)\.)/;

/** Asks at once and again at each of these times, until one of the questions is answered or fails. */
export function hedged<Answer>(ask: () => Promise<Answer>, againAtMs: readonly number[]): Promise<Answer> {
  const done = new AbortController();
  const again = againAtMs.map((ms) => setTimeout(ms, undefined, done).then(ask));
  return Promise.race([ask(), ...again]).finally(() => done.abort());
}

/**
 * Has the connection repeat JetStream's read-only calls, so that they reach a new leader as soon as there is one, and
 * not a time-out later. It is done here because the client makes many of these calls by itself.
 */
export function hedgeReads(connection: NatsConnection): void {
  const request = connection.request.bind(connection);
  connection.request = (subject, ...rest) =>
    READS.test(subject) ? hedged(() => request(subject, ...rest), ELECTION_HEDGES_MS) : request(subject, ...rest);
}
