import type { RoutineEntity } from '#libs/config';
import { type Evidence, type Match, type RoutedEvent, type Source } from '#libs/model';
import { matchQuickly } from '#libs/runtime';
import type { InspectedEvent } from '#libs/signatures';
import type { DeliveryFact } from './facts.js';

export interface Delivery {
  fact: DeliveryFact;
  body: Buffer;
  /** Set where matching was too costly for the event loop. The fact then has no matches yet. */
  unmatched?: { routines: readonly RoutineEntity[]; event: RoutedEvent } | undefined;
}

export type Proof = Pick<Evidence, 'signature_profile' | 'key_version' | 'trust'>;

/** A body that starts a run is kept whatever its source says. */
export function setMatches(fact: DeliveryFact, matches: Match[]): void {
  fact.matches = matches;
  fact.keep_body ||= matches.some(({ result }) => result === 'started');
}

/** Matches an event with its source's routines. `among` is how many events its request has. */
export function deliveryOf(
  caller: { workspaceId: string; source: Source },
  proof: Proof,
  event: InspectedEvent,
  routines: readonly RoutineEntity[],
  keepBody: boolean,
  among: number = 1,
): Delivery {
  const matches = matchQuickly(routines, event, among);
  const delivery: Delivery = {
    unmatched: matches ? undefined : { routines, event },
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
      matches: [],
      keep_body: keepBody,
      content_type: event.contentType,
      headers: event.headers,
      query: event.query,
    },
  };
  if (matches) setMatches(delivery.fact, matches);
  return delivery;
}
