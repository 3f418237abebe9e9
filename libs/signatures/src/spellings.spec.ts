import { describe, expect, it } from '@jest/globals';
import { isInBody, PROFILES } from '#libs/vendors';
import { eventsIn, inspectDelivery, inspectSigned, profileNamed } from '#test/deliveries';
import { isAsync } from './inspect.js';
import { sampleDelivery } from './sample.js';
import { newSigningPair, sign } from './sign.js';

const url = 'https://hooks.example.com/in';
const nowMs = Date.now();

describe('a query that is escaped anew on its way', () => {
  function kindOf(name: string, signed: string, arrives: string) {
    const profile = profileNamed(name);
    const sample = sampleDelivery(profile, 's', { url: url + signed, nowMs });
    return inspectDelivery(profile, 's', { ...sample, url: url + arrives }, nowMs).kind;
  }

  // Plivo signs the decoded query, and so cannot tell an escaped `&` from a real one.
  it.each(PROFILES.filter((each) => each.signsUrl && !isAsync(each) && each.provider !== 'plivo'))(
    'verifies for $title, and another query does not',
    ({ name }) => {
      expect(kindOf(name, "?who=O'Hara", '?who=O%27Hara')).toBe('events');
      expect(kindOf(name, "?who=O'Hara", '?who=O%28Hara')).toBe('refused');
      expect(kindOf(name, '?a=1&b=2', '?a=1%26b%3D2')).toBe('refused');
    },
  );

  it.each([
    ['?who=O%27Hara', "?who=O'Hara"],
    ['?who=a%20b&c=(d)', '?who=a+b&c=%28d%29'],
  ])('verifies for Twilio when %s arrives as %s', (signed, arrives) => {
    expect(kindOf('twilio_sha1', signed, arrives)).toBe('events');
  });
});

describe('a signature in upper-case hex', () => {
  const inHeaders = PROFILES.filter(
    ({ scheme, signsBody }) => scheme.signature.encoding === 'hex' && !isInBody(scheme.signature.at[0]) && signsBody,
  );

  it.each(inHeaders)('is right for $title, unless it asks for lower case', (profile) => {
    const { secret, signingSecret } = newSigningPair(profile);
    const sample = sampleDelivery(profile, signingSecret, { url, nowMs });
    const { header } = profile.spec;
    sample.headers[header] = sample.headers[header]!.replace(/[\da-f]{40,}/, (hex) => hex.toUpperCase());
    const kind = profile.name === 'openbot_sha256' ? 'refused' : 'events';
    expect(inspectDelivery(profile, secret, sample, nowMs).kind).toBe(kind);
  });
});

describe('a multipart form', () => {
  const contentType = 'multipart/form-data; boundary=b';
  const body = '--b\r\nContent-Disposition: form-data; name="kind"\r\n\r\nping\r\n--b--\r\n';

  it.each(['hmac_sha256_hex', 'hmac_sha256_base64', 'standard_webhooks'])('shows %s its fields', (name) => {
    expect(eventsIn(inspectSigned(name, body, { contentType }))[0]!.data).toEqual({ kind: 'ping' });
  });

  it('that is cut short is still admitted as bytes', () => {
    const events = eventsIn(inspectSigned('hmac_sha256_hex', body.slice(0, -9), { contentType }));
    expect(events).toMatchObject([{ data: undefined }]);
  });
});

describe('an unsigned request', () => {
  const unsigned = (name: string, method: string, headers: Record<string, string> = {}) => {
    const profile = profileNamed(name);
    const delivery = { url, method, headers, body: Buffer.from(method === 'HEAD' ? '' : '{"test":true}') };
    return inspectDelivery(profile, newSigningPair(profile).secret, delivery, nowMs);
  };
  const ANSWERED = { kind: 'handshake', reply: { status: 200 } };

  it('is answered if it is a HEAD, whatever the vendor', () => {
    for (const { name } of PROFILES.filter((each) => !isAsync(each)))
      expect(unsigned(name, 'HEAD')).toMatchObject(ANSWERED);
  });

  it('is answered if it is Bitbucket’s test, and otherwise gets 401', () => {
    const ping = { 'X-Event-Key': 'diagnostics:ping' };
    expect([
      unsigned('bitbucket_sha256', 'POST', ping),
      unsigned('bitbucket_sha256', 'POST', { ...ping, 'X-Hub-Signature': 'sha256=00' }),
      unsigned('bitbucket_sha256', 'POST', { 'X-Event-Key': 'repo:refs_changed' }),
      unsigned('jira_sha256', 'POST', ping),
    ]).toMatchObject([ANSWERED, { status: 401 }, { status: 401 }, { status: 401 }]);
  });
});

it('takes from Sanity a DELETE, a space between its items, and its operation as the type', () => {
  const profile = profileNamed('sanity_v1');
  const { headers, body } = sign(profile, 's', { url, body: Buffer.from('{}'), nowMs, deliveryId: 'k' });
  headers[profile.spec.header] = headers[profile.spec.header]!.replace(',', ' ');
  const delivery = { url, method: 'DELETE', headers: { ...headers, 'sanity-operation': 'delete' }, body };
  expect(eventsIn(inspectDelivery(profile, 's', delivery, nowMs))).toMatchObject([
    { deliveryId: 'k', eventType: 'delete', headers: { 'Sanity-Operation': 'delete' } },
  ]);
});
