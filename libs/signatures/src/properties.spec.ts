import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { isInBody, PROFILES } from '#libs/vendors';
import { eventsIn, expecting, inspectDelivery, profileNamed, received } from '#test/deliveries';
import { inspect } from './inspect.js';
import { sampleDelivery } from './sample.js';
import { newSigningPair, sign } from './sign.js';

const SEEDED = { seed: 4, numRuns: 60 };
const NOW = Date.parse('2027-01-01T00:00:00Z');
const url = 'https://hooks.example.com/webhooks/ws_a/conn_b/wsub_c?tenant=1';
const FORM = 'application/x-www-form-urlencoded';

const KEYS = ['id', 'type', 'event', 'events', 'payload', 'challenge', 'signature', 'token', 'issue', '__proto__'];
const awkwardJson = fc
  .dictionary(fc.constantFrom(...KEYS), fc.jsonValue({ maxDepth: 2 }))
  .map((value) => JSON.stringify(value));
const anyBody = fc
  .oneof(fc.uint8Array(), fc.json(), awkwardJson, fc.webQueryParameters())
  .map((body) => Buffer.from(body));
const headerValue = fc.uint8Array({ min: 32 }).map((bytes) => Buffer.from(bytes).toString('latin1'));

describe.each(PROFILES)('$name', (profile) => {
  const { secret, signingSecret } = newSigningPair(profile);
  const sample = sampleDelivery(profile, signingSecret, { url, nowMs: NOW });
  const expectation = expecting(profile, secret, url);
  const verifies = (delivery: typeof sample) => {
    const inspection = inspect(expectation, received(delivery), NOW);
    return inspection.kind !== 'refused' || inspection.verified;
  };

  it('admits its own sample under either active key, and under no other', () => {
    const other = expecting(profile, newSigningPair(profile).secret, url);
    const keys = [{ ...other.keys[0]!, version: 'k2' }, ...expectation.keys];
    const inspection = inspect({ ...expectation, keys }, received(sample), NOW);
    expect(inspection).toMatchObject({
      keyVersion: 'k1',
      events: [{ eventType: profile.type ? sample.eventType : null }],
    });
    expect(inspect(other, received(sample), NOW)).toMatchObject({ status: 401, cause: 'signature_mismatch' });
  });

  it('knows a retry of a sample by its identity, if it has one, and never takes a new sample for it', () => {
    const identitiesOf = (deliveryId?: string) => {
      const delivery = sampleDelivery(profile, signingSecret, { url, nowMs: NOW, deliveryId });
      return eventsIn(inspect(expectation, received(delivery), NOW))[0]!.identities;
    };
    const known = identitiesOf(sample.deliveryId);
    expect(identitiesOf(sample.deliveryId).some((identity) => known.includes(identity))).toBe(
      profile.identity.length > 0,
    );
    expect(identitiesOf().filter((identity) => known.includes(identity))).toEqual([]);
  });

  it('applies its time rule to the second, both ways', () => {
    const windowS = profile.scheme.timestamp?.windowS;
    const kinds = [-1, 1].flatMap((side) =>
      [0, 1].map((past) => inspect(expectation, received(sample), NOW + side * ((windowS ?? 3e7) + past) * 1000).kind),
    );
    expect(kinds).toEqual(windowS ? ['events', 'refused', 'events', 'refused'] : Array(4).fill('events'));
  });

  it('verifies no change to a signed byte', () => {
    const { signature, timestamp, signedId = [] } = profile.scheme;
    const places = [profile.spec.header, ...signedId, ...(timestamp && !('item' in timestamp.at) ? timestamp.at : [])];
    const headers = places.filter((place) => place in sample.headers);
    const body = sample.body.toString('latin1');
    // Mailgun signs only these values of its body, and Twilio a form's values but not its punctuation.
    const values = isInBody(signature.at[0])
      ? /(?<="(?:timestamp|token|signature)":")\w+/g
      : profile.sampleAsForm
        ? /\w+/g
        : /.+/g;
    const spans = profile.scheme.algorithm === 'token' ? [] : [...body.matchAll(values)];
    const bodySpots = spans.flatMap((span) => Array.from(span[0], (_, at) => ['', span.index + at] as const));
    const headerSpots = headers.flatMap((name) => Array.from(sample.headers[name]!, (_, at) => [name, at] as const));
    fc.assert(
      fc.property(
        fc.constantFrom(...bodySpots, ...headerSpots),
        fc.integer({ min: 1, max: 255 }),
        ([name, at], mask) => {
          const bytes = Buffer.from(name ? sample.headers[name]! : body, 'latin1');
          // That bit is a letter's case, which means nothing in hex.
          fc.pre(mask !== 0x20 || signature.encoding !== 'hex');
          bytes[at]! ^= mask;
          const change = name ? { headers: { ...sample.headers, [name]: bytes.toString('latin1') } } : { body: bytes };
          return !verifies({ ...sample, ...change });
        },
      ),
      SEEDED,
    );
  });

  it('answers any headers and any body without throwing, and admits none of it', () => {
    const names = [...Object.keys(sample.headers), 'Content-Encoding'];
    const headers = fc.dictionary(fc.constantFrom(...names), fc.oneof(headerValue, fc.constant(FORM)));
    const method = fc.constantFrom('POST', 'POST', 'POST', 'GET', 'HEAD', 'PUT');
    fc.assert(
      fc.property(method, headers, anyBody, fc.webQueryParameters(), (method, headers, body, query) => {
        return inspect(expectation, received({ method, url: `${url}&${query}`, headers, body }), NOW).kind !== 'events';
      }),
      SEEDED,
    );
  });

  it('answers any correctly signed body without throwing, and passes on no credential', () => {
    fc.assert(
      fc.property(
        anyBody,
        fc.constantFrom(FORM, undefined),
        fc.string({ unit: 'binary' }),
        (body, contentType, eventType) => {
          const signed = sign(profile, signingSecret, { url, body, nowMs: NOW, contentType, eventType });
          const inspection = inspectDelivery(profile, secret, signed, NOW);
          const passedOn =
            inspection.kind === 'events' ? inspection.events.flatMap((event) => Object.keys(event.headers)) : [];
          expect(passedOn.filter((name) => /signature|hmac|gitlab-token|authorization/i.test(name))).toEqual([]);
          expect(isInBody(profile.spec.header) || inspection.kind !== 'refused' || inspection.verified).toBe(true);
        },
      ),
      { ...SEEDED, numRuns: 30 },
    );
  });
});

describe.each(PROFILES.filter(({ batch }) => batch && !batch.updates))('a batch from $title', (profile) => {
  const { secret, signingSecret } = newSigningPair(profile);

  it('becomes events that are its items’ bytes', () => {
    const item = fc.tuple(fc.jsonValue({ stringUnit: 'binary' }), fc.nat(2));
    fc.assert(
      fc.property(fc.array(item, { minLength: 1 }), (values) => {
        const items = values.map(([value, indent]) => JSON.stringify({ value }, null, indent));
        const array = `[ ${items.join(',\r\n')}]`;
        const body = Buffer.from(profile.batch?.key ? `{"${profile.batch.key}":${array},"n":1}` : `${array}\r\n`);
        const events = eventsIn(
          inspectDelivery(profile, secret, sign(profile, signingSecret, { url, body, nowMs: NOW }), NOW),
        );
        expect(events.map((event) => event.body.toString())).toEqual(items);
      }),
      SEEDED,
    );
  });
});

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
