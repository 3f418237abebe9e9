import { randomUUID } from 'node:crypto';
import type { NatsConnection } from 'nats';
import { type DeliveryFact, encodeFrame, INTAKE_SUBJECT, type Verdicts } from '#libs/messages';
import { newStem } from '#libs/model';

export function deliveryFact(workspace_id: string, more: Partial<DeliveryFact> = {}): DeliveryFact {
  const delivery_id = more.delivery_id ?? randomUUID();
  return {
    kind: 'delivery',
    workspace_id,
    source: { connection_id: 'conn_a', subscription_id: 'wsub_a', routine_id: null },
    delivery_id,
    event_type: 'thing.happened',
    type_signed: true,
    body_sha256: '0'.repeat(64),
    body_bytes: 2,
    signature_profile: 'github_sha256',
    key_version: 'k1',
    trust: 'signed',
    identities: [`id:${delivery_id}`],
    matches: [],
    keep_body: true,
    content_type: 'application/json',
    headers: {},
    ...more,
  };
}

/** Puts one batch on INTAKE as a gateway would, as if it had arrived at `atMs`, and gives its verdicts. */
export async function submitBatch(nats: NatsConnection, facts: unknown[], atMs = Date.now()) {
  const [id, inbox] = [newStem(atMs), `_INBOX.${randomUUID()}`];
  const replies = nats.subscribe(inbox, { max: 1 })[Symbol.asyncIterator]();
  const frame = encodeFrame(
    id,
    inbox,
    facts.map((fact) => JSON.stringify(fact)),
    facts.map(() => Buffer.from('{}')),
  );
  await nats.jetstream().publish(INTAKE_SUBJECT, frame);
  return ((await replies.next()).value.json() as Verdicts).verdicts;
}
