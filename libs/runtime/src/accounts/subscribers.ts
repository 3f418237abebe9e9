import { inboxPrefixOf, type NatsUser, reading } from './nats-users.js';

export const SUBSCRIBER_STREAMS = ['HOOKWELL_RUNS', 'HOOKWELL_AUDIT'] as const;

/** It can only take from its own consumers, whose filters it cannot change. They and the user have its id for a name. */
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
