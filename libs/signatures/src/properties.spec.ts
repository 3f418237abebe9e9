import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isInBody, isInQuery, PROFILES, windowOf } from '#libs/vendors';
import { eventsIn, expecting, inspectDelivery, inspectOffline, profileNamed } from '#test/deliveries';
import { sampleDelivery } from './sample.js';
import { newSigningPair, sign } from './sign.js';

const SEEDED = { seed: 4, numRuns: 20 };
const NOW = Date.parse('2027-01-01T00:00:00Z');
const url = 'https://hooks.example.com/webhooks/ws_a/conn_b/wsub_c?tenant=1';
const FORM = 'application/x-www-form-urlencoded';

const KEYS = ['id', 'type', 'event', 'events', 'payload', 'challenge', 'signature', 'token', 'issue', '__proto__'];
const awkwardJson = fc
  .dictionary(fc.constantFrom(...KEYS), fc.jsonValue({ maxDepth: 2 }))
  .map((value) => JSON.stringify(value));
const [anyQuery, anyText] = [fc.webQueryParameters(), fc.string({ unit: 'binary' })];
const anyBody = fc.oneof(fc.uint8Array(), fc.json(), awkwardJson, anyQuery).map((body) => Buffer.from(body));
const headerValue = fc.uint8Array({ min: 32 }).map((bytes) => Buffer.from(bytes).toString('latin1'));

// vendor-keys.spec.ts has the profiles whose key the vendor supplies.
describe.each(PROFILES.filter(({ scheme }) => !scheme.keySource))('$name', (profile) => {
  const { scheme } = profile;
  const { secret, signingSecret } = newSigningPair(profile);
  const sample = sampleDelivery(profile, signingSecret, { url, nowMs: NOW });
  const expectation = expecting(profile, secret, url);
  const verifies = async (delivery: typeof sample) => {
    const inspection = await inspectOffline(expectation, delivery, NOW);
    return inspection.kind !== 'refused' || inspection.verified;
  };

  it('admits its own sample under either active key, and under no other', async () => {
    const other = expecting(profile, newSigningPair(profile).secret, url);
    const keys = [{ ...other.keys[0]!, version: 'k2' }, ...expectation.keys];
    const eventType = profile.type || profile.impliedTypes ? sample.eventType : null;
    expect(await inspectOffline({ ...expectation, keys }, sample, NOW)).toMatchObject({
      keyVersion: 'k1',
      events: [{ eventType }],
    });
    const status = profile.refusalStatuses?.[401] ?? 401;
    expect(await inspectOffline(other, sample, NOW)).toMatchObject({ status, cause: 'signature_mismatch' });
  });

  it('knows a retry of a sample by its identity, if it has one, and never takes a new sample for it', async () => {
    const identitiesOf = async (deliveryId?: string) => {
      const delivery = sampleDelivery(profile, signingSecret, { url, nowMs: NOW, deliveryId });
      return eventsIn(await inspectOffline(expectation, delivery, NOW))[0]!.identities;
    };
    const known = await identitiesOf(sample.deliveryId);
    expect((await identitiesOf(sample.deliveryId)).some((identity) => known.includes(identity))).toBe(
      profile.identity.length > 0,
    );
    expect((await identitiesOf()).filter((identity) => known.includes(identity))).toEqual([]);
  });

  it('applies its time rule to the second, both ways', async () => {
    const windowS = scheme.timestamp?.windowS ?? 3e7;
    // A sample's token lives for 300 s, and gets a minute's leeway.
    const offsetsS = scheme.jwt?.life ? [-60, -61, 359, 360] : [-windowS, -windowS - 1, windowS, windowS + 1];
    const inspections = await Promise.all(offsetsS.map((s) => inspectOffline(expectation, sample, NOW + s * 1000)));
    expect(inspections.map(({ kind }) => kind)).toEqual(
      windowOf(scheme) ? ['events', 'refused', 'events', 'refused'] : Array(4).fill('events'),
    );
  });

  it('verifies no change to a signed byte', async () => {
    const { signature, timestamp, signedId = [] } = scheme;
    const places = [profile.spec.header, ...signedId, ...(timestamp && !('item' in timestamp.at) ? timestamp.at : [])];
    const headers = places.filter((place) => place in sample.headers);
    const body = sample.body.toString('latin1');
    // Some sign only certain values of a body, or a form's values but not its punctuation.
    const values = profile.signsFields
      ? /(?<="(?:(?<="signature":\{")timestamp|token|signature|passcode|clientState|pspReference|eventCode)":"|bt_payload=|event_type%22%3A%22)\w+/g
      : profile.sampleAsForm
        ? /(?<!%\w?)\w/g
        : /.+/g;
    // A token's last character has bits that mean nothing.
    const spotsIn = (name: string, text: string, from = 0) =>
      Array.from(scheme.jwt && text.includes('eyJ') ? text.slice(0, -1) : text, (_, at) => [name, from + at] as const);
    const spans = profile.signsBody || profile.signsFields ? [...body.matchAll(values)] : [];
    const spots = [
      ...spans.flatMap((span) => spotsIn('', span[0], span.index)),
      ...headers.flatMap((name) => spotsIn(name, sample.headers[name]!)),
    ];
    // A secret in the query is all that such a request proves.
    const inQuery = isInQuery(signature.at[0]);
    expect(await verifies({ ...sample, url: `${sample.url}0` })).toBe(
      !inQuery && !profile.signsUrl && !scheme.repeated,
    );
    if (inQuery) return;
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...spots), fc.integer({ min: 1, max: 255 }), async ([name, at], mask) => {
        const bytes = Buffer.from(name ? sample.headers[name]! : body, 'latin1');
        // That bit is a letter's case, which means nothing in hex or in the name of an authorization scheme.
        fc.pre(mask !== 0x20 || (signature.encoding !== 'hex' && name !== 'Authorization'));
        bytes[at]! ^= mask;
        const change = name ? { headers: { ...sample.headers, [name]: bytes.toString('latin1') } } : { body: bytes };
        return !(await verifies({ ...sample, ...change }));
      }),
      { ...SEEDED, numRuns: 60 },
    );
  });

  it('answers any headers and any body without throwing, and admits none of it', async () => {
    const names = [...Object.keys(sample.headers), 'Content-Encoding'];
    const headers = fc.dictionary(fc.constantFrom(...names), fc.oneof(headerValue, fc.constant(FORM)));
    const method = fc.constantFrom('POST', 'POST', 'POST', 'GET', 'HEAD', 'PUT');
    await fc.assert(
      fc.asyncProperty(method, headers, anyBody, anyQuery, async (method, headers, body, query) => {
        return (
          (await inspectOffline(expectation, { method, url: `${url}&${query}`, headers, body }, NOW)).kind !== 'events'
        );
      }),
      SEEDED,
    );
  });

  it('answers any correctly signed body without throwing, and passes on no credential', async () => {
    await fc.assert(
      fc.asyncProperty(anyBody, fc.constantFrom(FORM, undefined), anyText, async (body, contentType, eventType) => {
        const signed = sign(profile, signingSecret, { url, body, nowMs: NOW, contentType, eventType });
        const inspection = await inspectOffline(expectation, signed, NOW);
        const events = inspection.kind === 'events' ? inspection.events : [];
        const passedOn = events.flatMap((event) => Object.keys(event.headers));
        expect(passedOn.filter((name) => /signature|hmac|gitlab-token|authorization/i.test(name))).toEqual([]);
        expect(events.filter((event) => `${event.body.toString()} ${event.query}`.includes(secret))).toEqual([]);
        expect(isInBody(profile.spec.header) || inspection.kind !== 'refused' || inspection.verified).toBe(true);
      }),
      SEEDED,
    );
  });
});

describe.each(PROFILES.filter(({ batch, scheme }) => batch && !batch.updates && !scheme.perItem))(
  'a batch from $title',
  (profile) => {
    const { secret, signingSecret } = newSigningPair(profile);

    it('becomes events that are its items’ bytes', () => {
      const item = fc.tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2));
      fc.assert(
        fc.property(fc.array(item, { minLength: 1 }), (values) => {
          const items = values.map(([value, indent]) => JSON.stringify({ value }, null, indent));
          const array = `[ ${items.join(',\r\n')}]`;
          const keys = profile.batch?.key?.split('/') ?? [];
          const body = Buffer.from(keys.reduceRight((inner, key) => `{"${key}":${inner},"n":1}`, `${array}\r\n`));
          const events = eventsIn(
            inspectDelivery(profile, secret, sign(profile, signingSecret, { url, body, nowMs: NOW }), NOW),
          );
          expect(events.map((event) => event.body.toString())).toEqual(items);
        }),
        SEEDED,
      );
    });
  },
);

describe('a last retry that keeps its first timestamp', () => {
  it.each([
    ['contentful_sha256', 150],
    ['discord_ed25519', 600],
    ['zoom_v0', 85 * 60],
    ['linear_sha256', 7 * 3600 + 60],
    ['mailgun_sha256', 8 * 3600],
    ['sendgrid_ecdsa', 24 * 3600],
  ])('passes the time rule of %s after %i s', (name, ageS) => {
    const profile = profileNamed(name);
    const { secret, signingSecret } = newSigningPair(profile);
    const sample = sampleDelivery(profile, signingSecret, { url, nowMs: NOW });
    expect(inspectDelivery(profile, secret, sample, NOW + ageS * 1000).kind).toBe('events');
  });
});
