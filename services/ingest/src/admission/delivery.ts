import type { RoutineEntity } from '#libs/config';
import type { DeliveryFact } from '#libs/messages';
import { type Evidence, match, type Source } from '#libs/model';
import type { InspectedEvent } from '#libs/signatures';

export interface Delivery {
  fact: DeliveryFact;
  body: Buffer;
}

export type Proof = Pick<Evidence, 'signature_profile' | 'key_version' | 'trust'>;

/** Matches an event with its source's routines. A body that starts a run is kept whatever `keepBody` says. */
export function deliveryOf(
  caller: { workspaceId: string; source: Source },
  proof: Proof,
  event: InspectedEvent,
  routines: readonly RoutineEntity[],
  keepBody: boolean,
): Delivery {
  const matches = routines.map((routine) => match(routine, event));
  return {
    body: event.body,
    fact: {
      kind: 'delivery',
      workspace_id: caller.workspaceId,
      source: caller.source,
      delivery_id: event.deliveryId,
      event_type: event.eventType,
      type_signed: event.typeSigned,
      body_sha256: event.bodySha256,
      body_bytes: event.body.length,
      signature_profile: proof.signature_profile,
      key_version: proof.key_version,
      trust: proof.trust,
      identities: event.identities,
      matches,
      keep_body: keepBody || matches.some(({ result }) => result === 'started'),
      content_type: event.contentType,
      headers: event.headers,
      query: event.query,
    },
  };
}
