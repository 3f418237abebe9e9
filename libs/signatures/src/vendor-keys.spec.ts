import { createPrivateKey, createPublicKey, generateKeyPairSync, hash, sign } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { crc32 } from 'node:zlib';
import { afterAll, beforeEach, describe, expect, it } from '@jest/globals';
import { SignJWT } from 'jose';
import { type Delivery, eventsIn, expecting, profileNamed, received } from '#test/deliveries';
import { Fetcher, KEY_CACHE_MS, MAX_CACHED_KEYS, MAX_NEW_FETCHES_A_MINUTE, NEW_FETCHES_A_MINUTE } from './fetcher.js';
import { inspectAsync } from './inspect.js';

const { rsa, chain } = JSON.parse(readFileSync('test/fixtures/vendor-certificates.json', 'utf8'));
const NOW = Date.parse('2030-01-01T00:00:00Z');
const url = 'https://hooks.example.com/in';

// One server on loopback stands for every vendor, and is told which URL was meant.
let asked: string[];
let answer: (response: ServerResponse, meant: string, body: string) => unknown;
let fetcher: Fetcher;
let address: string;
const server = createServer((request, response) => {
  const meant = decodeURIComponent(request.url!.slice(1));
  asked.push(meant);
  void text(request).then((body) => answer(response, meant, body));
}).listen(0, '127.0.0.1');
await once(server, 'listening');
const origin = `http://127.0.0.1:${(server.address() as any).port}`;
afterAll(() => server.close().closeAllConnections());
beforeEach(() => {
  asked = [];
  address = 'one';
  answer = (response) => response.end(rsa.certificate);
  fetcher = new Fetcher((meant, init) => fetch(`${origin}/${encodeURIComponent(meant)}`, init) as any);
});

function inspectAs(profile: any, secret: string, delivery: Omit<Delivery, 'url'>, nowMs = NOW) {
  const known = typeof profile === 'string' ? profileNamed(profile) : profile;
  return inspectAsync(expecting(known, secret, url), received({ url, ...delivery }), nowMs, fetcher, address);
}

const json = (value: object) => Buffer.from(JSON.stringify(value));
const UNAVAILABLE = { status: 503, cause: 'key_unavailable' };

describe('Amazon SNS', () => {
  const topic = 'arn:aws:sns:eu-west-1:123456789012:orders';
  const host = 'https://sns.eu-west-1.amazonaws.com';

  function sns(fields: object = {}, { after = {}, digest = 'sha256', nowMs = NOW } = {}) {
    const signed: any = {
      Type: 'Notification',
      MessageId: 'm1',
      TopicArn: topic,
      Message: 'Zoë\n',
      Timestamp: 't',
      ...fields,
    };
    const lines = Object.keys(signed)
      .sort()
      .map((name) => `${name}\n${signed[name]}\n`);
    const Signature = sign(digest, Buffer.from(lines.join('')), rsa.key).toString('base64');
    const body = json({ ...signed, Signature, SigningCertURL: `${host}/a.pem`, ...after });
    return inspectAs('aws_sns_rsa', topic, { headers: { 'content-type': 'text/plain' }, body }, nowMs);
  }
  const naming = (name: string | number, nowMs = NOW) =>
    sns({}, { after: { SigningCertURL: `${host}/${name}.pem` }, nowMs });

  it('admits either signature version, with one fetch for requests at once and later', async () => {
    const inspections = [...(await Promise.all([sns(), sns({ Subject: 's' }, { digest: 'sha1' })])), await sns()];
    expect(inspections.flatMap(eventsIn)).toMatchObject(Array(3).fill({ deliveryId: 'm1', eventType: 'Notification' }));
    expect(asked).toEqual([`${host}/a.pem`]);
  });

  it.each([{ Message: 'other' }, { Subject: 'added' }, { Subject: { added: 1 } }])(
    'refuses the change %j',
    async (after) => {
      expect(await sns({}, { after })).toMatchObject({ status: 401, cause: 'signature_mismatch' });
    },
  );

  it("refuses a right signature for somebody else's topic, and fetches nothing for it", async () => {
    expect(await sns({ TopicArn: topic.replace('1234', '9999') })).toMatchObject({
      status: 401,
      cause: 'other_account',
    });
    expect(asked).toEqual([]);
  });

  it("refuses a message of somebody else's topic that is cut anew to name ours", async () => {
    const theirs = topic.replace('1234', '9999');
    const rest = (arn: string) => `\nMessageId\nm1\nTimestamp\nt\nTopicArn\n${arn}\nType\nNotification`;
    const after = { Message: 'forged', TopicArn: topic, Type: `Notification${rest(theirs)}` };
    expect(await sns({ TopicArn: theirs, Message: `forged${rest(topic)}` }, { after })).toMatchObject({ status: 401 });
  });

  it.each([
    'http://sns.eu-west-1.amazonaws.com/a.pem',
    'https://sns.eu-west-1.amazonaws.com.example.com/a.pem',
    'https://sns.eu-west-1.amazonaws.com@example.com/a.pem',
    'https://sns.eu-west-1.amazonaws.com:8443/a.pem',
    'https://sns.s3-us-west-2.amazonaws.com/a.pem',
    'https://sns.eu-west-1.amazonaws.com/?Action=Publish&a=.pem',
  ])('does not fetch %s', async (SigningCertURL) => {
    expect(await sns({}, { after: { SigningCertURL } })).toMatchObject({ status: 401 });
    expect(asked).toEqual([]);
  });

  it.each<[string, typeof answer]>([
    ['an error', (response) => response.writeHead(500).end()],
    ['a redirect', (response) => response.writeHead(302, { location: `${origin}/elsewhere` }).end()],
    ['a broken connection', (response) => response.destroy()],
    ['no certificate', (response) => response.end('<html>')],
    ['too much', (response) => response.end(rsa.certificate.padEnd(100_000))],
  ])('answers 503 to %s, does not ask again at once, and recovers', async (_, failure) => {
    const working = answer;
    answer = failure;
    expect([await sns(), await sns()]).toMatchObject([UNAVAILABLE, UNAVAILABLE]);
    expect(asked).toHaveLength(1);
    answer = working;
    expect(eventsIn(await sns({}, { nowMs: NOW + 10_000 }))).toHaveLength(1);
  });

  it('rations the keys that a stranger names, while a known one works and is renewed', async () => {
    await sns({}, { nowMs: NOW - KEY_CACHE_MS });
    answer = (response, meant) =>
      meant.endsWith('/a.pem') ? response.end(rsa.certificate) : response.writeHead(404).end();
    const flood = await Promise.all(Array.from({ length: 100 }, (_, n) => naming(n)));
    expect(flood).toMatchObject(Array(100).fill(UNAVAILABLE));
    expect(asked).toHaveLength(1 + NEW_FETCHES_A_MINUTE);
    expect(eventsIn(await sns())).toHaveLength(1);
    expect(asked).toHaveLength(2 + NEW_FETCHES_A_MINUTE);
  });

  it('leaves the vendor a fetch when a stranger has used up the ration, and bounds those of many addresses', async () => {
    for (let n = 0; n < NEW_FETCHES_A_MINUTE; n++) await naming(n);
    expect(await naming('more')).toMatchObject(UNAVAILABLE);
    address = 'the vendor';
    expect(eventsIn(await sns())).toHaveLength(1);
    for (let n = 0; n < MAX_NEW_FETCHES_A_MINUTE; n++) await naming((address = `many${n}`));
    expect(asked).toHaveLength(MAX_NEW_FETCHES_A_MINUTE);
  });

  it('forgets the key that was used longest ago once its cache is full', async () => {
    for (let n = 0; n <= MAX_CACHED_KEYS; n++) await naming(n, NOW + n * 60_000);
    asked = [];
    for (const n of [MAX_CACHED_KEYS, 0]) await naming(n, NOW + 30 * 60_000);
    expect(asked).toEqual([`${host}/0.pem`]);
  });

  it("confirms a signed subscription on Amazon's host alone, and as no event", async () => {
    const confirmation = (SubscribeURL: string) => ({ Type: 'SubscriptionConfirmation', Token: 't', SubscribeURL });
    const confirm = `${host}/?Action=ConfirmSubscription&Token=t`;
    expect(await sns(confirmation('https://example.com/?a'))).toMatchObject({ status: 401 });
    expect(await sns(confirmation(confirm), { after: { Token: 'forged' } })).toMatchObject({ status: 401 });
    expect(await sns(confirmation(confirm))).toMatchObject({ kind: 'handshake', reply: { status: 200 } });
    expect(asked).toEqual([`${host}/a.pem`, confirm]);
  });
});

describe('PayPal', () => {
  function paypal(signedFor: string, certificate = 'https://api.paypal.com/v1/notifications/certs/CERT-1') {
    const [body, time] = [json({ id: 'WH-1', event_type: 'PAYMENT.SALE.COMPLETED' }), '2030-01-01T00:00:00Z'];
    const signature = sign('sha256', Buffer.from(`t1|${time}|${signedFor}|${crc32(body)}`), rsa.key).toString('base64');
    const headers = {
      'PAYPAL-TRANSMISSION-ID': 't1',
      'PAYPAL-TRANSMISSION-TIME': time,
      'PAYPAL-TRANSMISSION-SIG': signature,
      'PAYPAL-CERT-URL': certificate,
    };
    return inspectAs('paypal_rsa', 'OURWEBHOOK1', { headers, body });
  }

  it("admits its own webhook's event once for each transmission, and no other webhook's", async () => {
    expect(eventsIn(await paypal('OURWEBHOOK1'))).toMatchObject([{ identities: ['once:"t1"', 'id:"WH-1"'] }]);
    expect(await paypal('THEIRWEBHOOK')).toMatchObject({ status: 401 });
  });

  it.each(['https://www.paypal.com/v1/notifications/certs/C', 'https://api.paypal.com/v1/notifications/certs/../x'])(
    'does not fetch %s',
    async (certificate) => {
      expect([await paypal('OURWEBHOOK1', certificate), asked]).toMatchObject([{ status: 401 }, []]);
    },
  );
});

describe('Pub/Sub', () => {
  const email = 'push@ours.iam.gserviceaccount.com';
  const jwk = createPublicKey(rsa.key).export({ format: 'jwk' });
  const publish = (...kids: string[]) =>
    (answer = (response) => response.end(json({ keys: kids.map((kid) => ({ ...jwk, kid })) })));
  beforeEach(() => void publish('k1'));

  async function pubsub(claims: object = {}, { kid = 'k1', secret = email, nowMs = NOW, alg = 'RS256' } = {}) {
    const token = await new SignJWT({
      iss: 'accounts.google.com',
      aud: url,
      email,
      email_verified: true,
      exp: NOW / 1000 + 3600,
      ...claims,
    })
      .setProtectedHeader({ alg, kid })
      .sign(alg === 'RS256' ? createPrivateKey(rsa.key) : Buffer.from(secret));
    return inspectAs(
      'google_pubsub_jwt',
      secret,
      { headers: { Authorization: `Bearer ${token}` }, body: json({ message: { messageId: '7' } }) },
      nowMs,
    );
  }

  it('admits a token for its URL, or for the audience that was given', async () => {
    expect(eventsIn(await pubsub())).toMatchObject([{ deliveryId: '7' }]);
    expect(eventsIn(await pubsub({ aud: 'orders' }, { secret: `${email} orders` }))).toHaveLength(1);
    expect(asked).toEqual(['https://www.googleapis.com/oauth2/v3/certs']);
  });

  it.each([
    { email: 'push@theirs.iam.gserviceaccount.com' },
    { email_verified: false },
    { aud: 'https://other.example.com' },
    { iss: 'other' },
    { exp: NOW / 1000 - 61 },
    { exp: undefined },
  ])('refuses %j', async (claims) => {
    expect(await pubsub(claims)).toMatchObject({ status: 401 });
  });

  it('refuses a token that is signed with the email address, which is no secret', async () => {
    expect(await pubsub({}, { alg: 'HS256' })).toMatchObject({ status: 401 });
  });

  it('asks again for a key that it lacks, but not for every one', async () => {
    for (let n = 0; n < 20; n++) expect(await pubsub({}, { kid: `x${n}` })).toMatchObject({ status: 401 });
    publish('k1', 'k2');
    expect(eventsIn(await pubsub({}, { kid: 'k2', nowMs: NOW + 10_000 }))).toHaveLength(1);
    expect(asked).toHaveLength(2);
  });
});

describe('Plaid', () => {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const body = json({ webhook_type: 'ITEM', webhook_code: 'ERROR' });
  beforeEach(() => {
    answer = (response, _, sent) => {
      const { client_id, secret, key_id } = JSON.parse(sent);
      if (client_id !== 'id' || secret !== 'right') response.writeHead(400);
      response.end(json({ key: { ...publicKey.export({ format: 'jwk' }), expired_at: key_id === 'old' ? 1 : null } }));
    };
  });

  async function plaid(secret: string, claims: object = {}, kid = 'k1') {
    const token = await new SignJWT({ iat: NOW / 1000, request_body_sha256: hash('sha256', body), ...claims })
      .setProtectedHeader({ alg: 'ES256', kid })
      .sign(privateKey);
    return inspectAs('plaid_jwt', secret, { headers: { 'Plaid-Verification': token }, body });
  }

  it("asks the secret's own environment for the key", async () => {
    for (const secret of ['id:right', 'id:right sandbox'])
      expect(eventsIn(await plaid(secret))).toMatchObject([{ eventType: 'ITEM.ERROR' }]);
    expect(asked).toEqual(
      ['production', 'sandbox'].map((name) => `https://${name}.plaid.com/webhook_verification_key/get`),
    );
  });

  it('refuses another body, an old token and a withdrawn key, and says when its credentials are refused', async () => {
    expect(await plaid('id:right', { request_body_sha256: hash('sha256', '') })).toMatchObject({ status: 401 });
    expect(await plaid('id:right', { iat: NOW / 1000 - 301 })).toMatchObject({ cause: 'timestamp_outside_window' });
    expect(await plaid('id:right', {}, 'old')).toMatchObject({ status: 401 });
    expect(await plaid('id:wrong')).toMatchObject({ ...UNAVAILABLE, detail: 'production.plaid.com answered 400' });
  });
});

describe('the App Store', () => {
  const real = profileNamed('apple_app_store_jws');
  const rootSha256 = hash('sha256', Buffer.from(chain.root, 'base64'));
  const underTestRoot = { ...real, scheme: { ...real.scheme, keySource: { ...real.scheme.keySource, rootSha256 } } };

  async function apple({
    profile = underTestRoot as object,
    secret = 'com.example.app',
    claims = {},
    x5c = [chain.leaf, chain.intermediate, chain.root],
  }) {
    const data = { bundleId: 'com.example.app', environment: 'Production' };
    const signedPayload = await new SignJWT({
      notificationUUID: 'n1',
      notificationType: 'DID_RENEW',
      signedDate: NOW,
      data,
      ...claims,
    })
      .setProtectedHeader({ alg: 'ES256', x5c })
      .sign(createPrivateKey(chain.key));
    return inspectAs(profile, secret, { headers: {}, body: json({ signedPayload }) });
  }

  it("admits its own app's notification, and fetches nothing", async () => {
    expect([eventsIn(await apple({})), asked]).toMatchObject([[{ deliveryId: 'n1', eventType: 'DID_RENEW' }], []]);
  });

  it.each([
    ["a root that is not Apple's", { profile: real }],
    ['another app', { secret: 'com.example.other' }],
    ['another environment', { secret: 'com.example.app sandbox' }],
    ['a leaf for another purpose', { x5c: [chain.leafOfAnotherPurpose, chain.intermediate, chain.root] }],
    ['a broken chain', { x5c: [chain.leaf, chain.root, chain.root] }],
    ['a time before the certificates', { claims: { signedDate: 0 } }],
  ])('refuses %s', async (_, change) => {
    expect(await apple(change)).toMatchObject({ status: 401 });
  });
});
