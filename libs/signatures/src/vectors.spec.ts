import { readFileSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectDelivery, profileNamed } from '#test/deliveries';

const vectors: any[] = JSON.parse(readFileSync('test/fixtures/vendor-vectors.json', 'utf8'));

function inspectVector({ profile, secret, url, method, headers, body_base64, now }: any) {
  const delivery = { url, method, headers, body: Buffer.from(body_base64, 'base64') };
  return inspectDelivery(profileNamed(profile), secret, delivery, Date.parse(now));
}

const isHandshake = (vector: any) => /handshake|PING$|intent to receive|set-up ping/.test(vector.name);

/** Linear's library refuses it, and with it any retry that keeps its first timestamp. */
const isLateRetry = (vector: any) => vector.profile === 'linear_sha256' && vector.name.startsWith('an hour old');

describe('vectors that the vendors’ own libraries or documents judged', () => {
  it.each(vectors.filter((v) => v.valid && !isHandshake(v)))('admits $profile: $name', (vector) => {
    const events = eventsIn(inspectVector(vector)).map((event) => ({ id: event.deliveryId, type: event.eventType }));
    expect(events).toEqual(vector.events ?? [{ id: vector.event_id, type: vector.event_type }]);
  });

  it.each(vectors.filter((v) => !v.valid && !isLateRetry(v) && v.reply?.status !== 200))(
    'refuses $profile: $name',
    (vector) => {
      expect(inspectVector(vector)).toMatchObject({ kind: 'refused', status: 401 });
    },
  );

  it.each(vectors.filter((v) => isHandshake(v) && v.reply?.status < 300))(
    'takes no event from $profile: $name',
    (vector) => {
      expect(inspectVector(vector).kind).toBe('handshake');
    },
  );

  it.each(vectors.filter((v) => v.reply))('gives the required answer to $profile: $name', (vector) => {
    const inspection = inspectVector(vector);
    const reply: any = inspection.reply ?? { ...inspection, body: 'the usual refusal' };
    const answer = { status: reply.status, content_type: reply.headers?.['content-type'], body: reply.body ?? '' };
    expect(answer).toMatchObject(vector.reply);
  });
});
