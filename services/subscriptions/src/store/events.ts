import type { Change, WorkspaceConfiguration } from '#libs/config';
import type { Actor, AuditEvent } from '#libs/model';
import type { Subject } from '../audit/changes.js';
import { type ConnectionEvent, connectionEvents } from '../connections/rules.js';
import { type KekEvent, kekEvents } from '../kek/rules.js';
import { type MemberEvent, memberEvents } from '../members/rules.js';
import { type RelayEvent, relayEvents } from '../relay/rules.js';
import { type RoutineEvent, routineEvents } from '../routines/events.js';
import { type SessionEvent, sessionEvents } from '../sign-in/rules.js';
import { type SenderEvent, senderEvents } from '../senders/rules.js';
import { type SubscriberEvent, subscriberEvents } from '../subscribers/rules.js';
import { type TokenEvent, tokenEvents } from '../tokens/rules.js';
import { type SubscriptionEvent, subscriptionEvents } from '../webhooks/rules.js';
import { type WorkspaceEvent, workspaceEvents } from '../workspaces/rules.js';
import type { EventDefinition, EventDefinitions } from './decider.js';

export type ConfigurationEvent =
  | WorkspaceEvent
  | KekEvent
  | TokenEvent
  | MemberEvent
  | SessionEvent
  | SubscriberEvent
  | SenderEvent
  | ConnectionEvent
  | SubscriptionEvent
  | RoutineEvent
  | RelayEvent;

/** How events are written today. A change that an older version would misread raises it, and upcasts on read. */
export const EVENT_FORMAT = 2;

export interface StoredEvent {
  /** Its place in the one sequence. */
  version: number;
  format: number;
  event_id: string;
  workspace_id: string;
  actor: Actor;
  occurred_at: Date;
  event: ConfigurationEvent;
}

const DEFINITIONS: EventDefinitions<ConfigurationEvent> = {
  ...workspaceEvents,
  ...kekEvents,
  ...tokenEvents,
  ...memberEvents,
  ...sessionEvents,
  ...subscriberEvents,
  ...senderEvents,
  ...connectionEvents,
  ...subscriptionEvents,
  ...routineEvents,
  ...relayEvents,
};

function definitionOf(event: ConfigurationEvent): EventDefinition<ConfigurationEvent> {
  const definition = DEFINITIONS[event.type] as EventDefinition<ConfigurationEvent> | undefined;
  if (!definition)
    throw new Error(`The event ${event.type} was stored by a later version of Hookwell. Upgrade this one.`);
  return definition;
}

/** An event's effect on the one entity that it is about. */
export function evolve(workspace: WorkspaceConfiguration, event: ConfigurationEvent, atMs: number = 0): Change {
  return { ...definitionOf(event).evolve(event, workspace, atMs), workspace_id: workspace.id };
}

export function actionOf(event: ConfigurationEvent): string {
  return definitionOf(event).audit(event).action;
}

export function auditEventOf({ event_id, actor, occurred_at, event }: StoredEvent, subject?: Subject): AuditEvent {
  return {
    audit_event_id: event_id,
    ...definitionOf(event).audit(event),
    ...subject,
    actor,
    occurred_at: occurred_at.toISOString(),
  };
}
