import type { SubscriberEntity, WorkspaceConfiguration } from '#libs/config';
import { accept, type Decision, refuse } from '#libs/model';
import type { Effect, EventDefinitions } from '../store/decider.js';

const MAX_SUBSCRIBERS = 64;

export type SubscriberEvent =
  { type: 'SubscriberAdded'; subscriber: SubscriberEntity } | { type: 'SubscriberRemoved'; subscriber_id: string };

/** Evidence makes and deletes the consumers when these audit events reach it through the ledger. */
export const subscriberEvents: EventDefinitions<SubscriberEvent> = {
  SubscriberAdded: {
    evolve: ({ subscriber }) => ({ kind: 'subscriber', id: subscriber.subscriber_id, entity: subscriber }),
    audit: ({ subscriber: { subscriber_id, routine_id } }) => ({
      action: 'subscriber.create',
      subscriber_id,
      routine_id: routine_id ?? undefined,
    }),
  },
  SubscriberRemoved: {
    evolve: ({ subscriber_id }) => ({ kind: 'subscriber', id: subscriber_id, entity: null }),
    audit: ({ subscriber_id }) => ({ action: 'subscriber.delete', subscriber_id }),
  },
};

export function addSubscriber(
  { subscribers, routines }: WorkspaceConfiguration,
  subscriber: SubscriberEntity,
): Decision<Effect<SubscriberEvent>> {
  if ([...subscribers.values()].some(({ name }) => name === subscriber.name))
    return refuse('conflict', 'the workspace already has a subscriber with this name');
  if (subscribers.size >= MAX_SUBSCRIBERS)
    return refuse('conflict', `a workspace can have ${MAX_SUBSCRIBERS} subscribers`);
  if (subscriber.routine_id !== null && routines.get(subscriber.routine_id)?.target.type !== 'stream')
    return refuse('invalid', 'routine_id must name a routine of this workspace with a stream target');
  return accept({ events: [{ type: 'SubscriberAdded', subscriber }] });
}

export function removeSubscriber(
  workspace: WorkspaceConfiguration,
  subscriber_id: string,
): Decision<Effect<SubscriberEvent>> {
  if (!workspace.subscribers.has(subscriber_id)) return refuse('not_found', 'subscriber not found');
  return accept({ events: [{ type: 'SubscriberRemoved', subscriber_id }] });
}
