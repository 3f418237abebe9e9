import { hash } from 'node:crypto';
import type { RoutineEntity } from '#libs/config';
import { type DeliveryFact, type Intake, record } from '#libs/messages';
import { type JsonValue, match } from '#libs/model';

export type InternalEvent = [DeliveryFact, Buffer];

/** An event of Hookwell's own for one routine. The ledger admits an id once, whoever sends it and however often. */
export function internalEvent(
  workspaceId: string,
  routine: RoutineEntity,
  id: string,
  envelope: { type: string; occurredAt: string; data: JsonValue },
): InternalEvent {
  const body = Buffer.from(JSON.stringify(envelope));
  const matched = match(routine, { eventType: envelope.type, data: envelope.data });
  const fact: DeliveryFact = {
    kind: 'delivery',
    workspace_id: workspaceId,
    source: { connection_id: null, subscription_id: null, routine_id: routine.routine_id },
    delivery_id: id,
    identities: [id],
    event_type: envelope.type,
    type_signed: true,
    body_sha256: hash('sha256', body),
    body_bytes: body.length,
    signature_profile: null,
    key_version: null,
    trust: 'internal',
    matches: [matched],
    keep_body: matched.result === 'started',
    content_type: 'application/json',
    headers: {},
  };
  return [fact, body];
}

/** Throws unless each of them is committed, or was before. */
export function fire(intake: Intake, events: readonly InternalEvent[]): Promise<void> {
  return record(
    intake,
    events.map(([fact]) => fact),
    events.map(([, body]) => body),
  );
}
