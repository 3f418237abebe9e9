import { inboxPrefixOf, type NatsUser, reading } from './nats-users.js';

export const SUBSCRIBER_STREAMS = ['HOOKWELL_RUNS', 'HOOKWELL_AUDIT'] as const;

/** A subscriber's NATS user, which can only read its own consumers. Both are named after the subscriber's id. */
export function subscriberUser(subscriberId: string, passwordHash: string): NatsUser {
  return {
    user: subscriberId,
    password: passwordHash,
    permissions: {
      publish: { allow: SUBSCRIBER_STREAMS.flatMap((stream) => reading(stream, subscriberId)) },
      subscribe: { allow: [`${inboxPrefixOf(subscriberId)}.>`] },
    },
  };
}
