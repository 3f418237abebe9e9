// Requests that are written out by hand, as each vendor describes them, without Hookwell's signer.
import { createHmac, generateKeyPairSync, hash, sign } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { SignJWT } from 'jose';
import { eventsIn, expecting, inspectOffline } from '#test/deliveries';
import { findByAnyName } from '#libs/vendors';

const NOW = Date.parse('2030-01-01T00:00:00Z');
const [S, MS] = [NOW / 1000, NOW];
const url = 'https://hooks.example.com/in';
const KEY = 'c0ffee00';
const BODY = '{"name":"Zoë"}';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

const mac = (text: string, encoding: any = 'hex', digest = 'sha256', key: string | Buffer = KEY) =>
  createHmac(digest, key).update(text).digest(encoding);

function send(
  provider: string,
  headers: Record<string, string>,
  { body = BODY, query = '', secret = KEY, method = 'POST' } = {},
): Promise<any> {
  return inspectOffline(
    expecting(findByAnyName(provider)!, secret, url),
    { url: url + query, method, headers, body: Buffer.from(body) },
    NOW,
  );
}
const bodiesOf = async (inspection: Promise<any>) => eventsIn(await inspection).map(({ body }) => body.toString());

it.each<[string, Record<string, string>]>([
  ['adyen', { HmacSignature: mac(BODY, 'base64', 'sha256', Buffer.from(KEY, 'hex')) }],
  ['airtable', { 'X-Airtable-Content-MAC': `hmac-sha256=${mac(BODY, 'hex', 'sha256', Buffer.from(KEY, 'base64'))}` }],
  ['airwallex', { 'x-timestamp': `${MS}`, 'x-signature': mac(MS + BODY) }],
  ['authorize_net', { 'X-ANET-Signature': `sha512=${mac(BODY, 'hex', 'sha512').toUpperCase()}` }],
  ['buildkite', { 'X-Buildkite-Signature': `timestamp=${S},signature=${mac(`${S}.${BODY}`)}` }],
  ['circleci', { 'circleci-signature': `v2=00,v1=${mac(BODY)}` }],
  ['cloudinary', { 'X-Cld-Timestamp': `${S}`, 'X-Cld-Signature': hash('sha256', BODY + S + KEY) }],
  ['coinbase', { 'X-Webhook-Signature': `t=${S},v0=${mac(`${S}.${BODY}`)}` }],
  [
    'coinbase',
    {
      'x-event-id': 'e',
      a: 'b',
      'X-Hook0-Signature': `t=${S},h=a x-event-id,v1=${mac(`${S}.a x-event-id.b.e.${BODY}`)}`,
    },
  ],
  ['front', { 'X-Front-Request-Timestamp': `${MS}`, 'X-Front-Signature': mac(`${MS}:${BODY}`, 'base64') }],
  ['front', { 'X-Front-Signature': mac(BODY, 'base64', 'sha1') }],
  ['ghost', { 'X-Ghost-Signature': `sha256=${mac(BODY + MS)}, t=${MS}` }],
  [
    'klaviyo',
    {
      'Klaviyo-Timestamp': 'Thu, 04 Jan 2024 18:05:25 GMT',
      'Klaviyo-Signature': mac(`${BODY}Thu, 04 Jan 2024 18:05:25 GMT`),
    },
  ],
  ['knock', { 'x-knock-signature': `t=${MS},s=${mac(`${MS}.${BODY}`, 'base64')}` }],
  ['linkedin', { 'X-LI-Signature': mac(`hmacsha256=${BODY}`) }],
  ['microsoft_teams', { Authorization: `HMAC ${mac(BODY, 'base64', 'sha256', Buffer.from(KEY, 'base64'))}` }],
  ['mollie', { 'X-Mollie-Signature': `sha256=00, sha256=${mac(BODY)}` }],
  ['patreon', { 'X-Patreon-Signature': mac(BODY, 'hex', 'md5') }],
  ['paystack', { 'x-paystack-signature': mac(BODY, 'hex', 'sha512') }],
  ['paystack', { 'paystack-signature': `t=${S},v1=k1:${mac(`${S}.${BODY}`, 'hex', 'sha512')}` }],
  ['persona', { 'Persona-Signature': `t=${S},v1=00 t=${S},v1=${mac(`${S}.${BODY}`)}` }],
  ['recurly', { 'recurly-signature': `${MS},00,${mac(`${MS}.${BODY}`)}` }],
  ['revolut', { 'Revolut-Request-Timestamp': `${MS}`, 'Revolut-Signature': `v1=00,v1=${mac(`v1.${MS}.${BODY}`)}` }],
  ['rootly', { 'X-Rootly-Signature': `t=${S},v1=${mac(S + BODY)}` }],
  ['trello', { 'X-Trello-Webhook': mac(BODY + url, 'base64', 'sha1') }],
])('admits %s with %j, and not with another body', async (provider, headers) => {
  expect(await bodiesOf(send(provider, headers))).toEqual([BODY]);
  expect(await send(provider, headers, { body: '{}' })).toMatchObject({ status: 401, cause: 'signature_mismatch' });
});

describe('a secret that is sent as it is', () => {
  it('has the trust `token`, also where the vendor can sign', async () => {
    expect(await send('buildkite', { 'X-Buildkite-Token': KEY })).toMatchObject({ trust: 'token' });
    expect(await send('postmark', { Authorization: `basic ${btoa('me:pw')}` }, { secret: 'me:pw' })).toMatchObject({
      trust: 'token',
    });
    expect(await send('buildkite', { 'X-Buildkite-Token': 'guess' })).toMatchObject({ cause: 'signature_mismatch' });
  });

  it('is not kept from the query', async () => {
    expect(eventsIn(await send('docker_hub', {}, { query: `?a=1&token=${KEY}` }))).toMatchObject([{ query: 'a=1' }]);
  });

  it("is blanked in Figma's body", async () => {
    const [event] = eventsIn(await send('figma', {}, { body: '{ "passcode": "pâss", "n": 1.0 }', secret: 'pâss' }));
    expect([event!.body.toString(), event!.data]).toEqual(['{ "passcode": "", "n": 1.0 }', { passcode: '', n: 1 }]);
  });

  it('must be in every item from Microsoft Graph, and is blanked in each', async () => {
    const batch = (...states: unknown[]) => ({
      body: JSON.stringify({ value: states.map((clientState) => ({ clientState })) }),
    });
    expect(await bodiesOf(send('microsoft_graph', {}, batch(KEY, KEY)))).toEqual(Array(2).fill('{"clientState":""}'));
    for (const states of [[KEY, 'guess', KEY], [KEY, undefined], []])
      expect(await send('microsoft_graph', {}, batch(...states))).toMatchObject({ status: 401 });
  });
});

describe('a handshake', () => {
  const uuid = '890e4665-4dfe-4ab1-b689-ed553bceeed0';
  const get = (query: string) => ({ method: 'GET', body: '', query });
  const verify = (challenge: string) => ({ body: JSON.stringify({ eventType: 'VERIFY', data: { challenge } }) });

  it.each<[string, Record<string, string>, object, string]>([
    ['twitter', {}, get('?crc_token=abc'), `{"response_token":"sha256=${mac('abc', 'base64')}"}`],
    ['linkedin', {}, get(`?challengeCode=${uuid}`), `{"challengeCode":"${uuid}","challengeResponse":"${mac(uuid)}"}`],
    ['smartcar', {}, verify(uuid), `{"challenge":"${mac(uuid)}"}`],
    ['okta', { 'X-Okta-Verification-Challenge': 'abc' }, get(''), '{"verification":"abc"}'],
    ['monday', {}, { body: '{"challenge":"abc"}' }, '{"challenge":"abc"}'],
    ['microsoft_graph', {}, { body: '', query: '?validationToken=Validation%3a+Testing' }, 'Validation: Testing'],
    ['front', { 'X-Front-Challenge': 'abc' }, {}, 'abc'],
    ['onfleet', {}, get('?check=abc'), 'abc'],
    ['mailchimp', {}, get(''), ''],
    ['mailersend', {}, { body: '{"type":"webhook.test"}' }, 'webhook.test'],
  ])('of %s is answered', async (provider, headers, request, body) => {
    expect(await send(provider, headers, request)).toMatchObject({ kind: 'handshake', reply: { status: 200, body } });
  });

  it('of Asana offers its secret', async () => {
    const headers = { 'X-Hook-Secret': 'abc' };
    expect(await send('asana', headers)).toMatchObject({ offeredSecret: 'abc', reply: { headers } });
  });

  it.each<[string, object]>([
    ['twitter', get('?crc_token={}')],
    ['linkedin', get('?challengeCode=hmacsha256=1')],
    ['smartcar', verify('{"eventType":"VEHICLE_STATE"}')],
  ])('of %s does not sign the text of an event', async (provider, request) => {
    expect(await send(provider, {}, request)).toMatchObject({ kind: 'refused' });
  });

  it('signs nothing that is then admitted, not even a challenge that is JSON', async () => {
    const { response_token } = JSON.parse((await send('twitter', {}, get('?crc_token=123'))).reply.body);
    expect(await send('twitter', { 'X-Twitter-Webhooks-Signature': response_token }, { body: '123' })).toMatchObject({
      status: 400,
    });
  });
});

describe('events', () => {
  it("are the items of Mandrill's form field, of Okta's nested list and of Auth0's lines", async () => {
    const items = ['{"event":"open"}', '{"event":"é"}'];
    const list = `[${items.join()}]`;
    const signature = mac(`${url}mandrill_events${list}`, 'base64', 'sha1');
    expect(
      await bodiesOf(
        send(
          'mandrill',
          { ...FORM, 'X-Mandrill-Signature': signature },
          { body: `mandrill_events=${encodeURIComponent(list)}` },
        ),
      ),
    ).toEqual(items);
    expect(
      await bodiesOf(send('okta', { Authorization: KEY }, { body: `{"events":[1],"data":{"events":${list}}}` })),
    ).toEqual(items);
    expect(await bodiesOf(send('auth_zero', { Authorization: KEY }, { body: `${items.join('\r\n')}\n` }))).toEqual(
      items,
    );
  });

  it("from Dropbox Sign are the same whatever the form's boundary", async () => {
    const event = JSON.stringify({ event: { event_time: '1', event_type: 'sent', event_hash: mac('1sent') } });
    const read = async (boundary: string) => {
      const body = `--${boundary}\r\nContent-Disposition: form-data; name="json"\r\n\r\n${event}\r\n--${boundary}--\r\n`;
      return eventsIn(
        await send('dropbox_sign', { 'content-type': `multipart/form-data; boundary=${boundary}` }, { body }),
      )[0]!;
    };
    expect(await read('a')).toMatchObject({ eventType: 'sent', identities: [expect.any(String)] });
    expect((await read('a')).identities).toEqual((await read('b')).identities);
  });

  it('of equal bytes stay two where a header tells them apart', async () => {
    const body = '{"updated":"2030-01-01T00:00:00Z"}';
    const read = async (type: string) =>
      eventsIn(
        await send('mongodb_atlas', { 'X-MMS-Event': type, 'X-MMS-Signature': mac(body, 'base64', 'sha1') }, { body }),
      )[0]!.identities;
    expect(await read('alert.open')).toEqual(await read('alert.open'));
    expect(await read('alert.open')).not.toEqual(await read('alert.inform'));
  });
});

it('refuses a body from Mercado Pago that contradicts the signed id', async () => {
  const headers = { 'x-request-id': 'r', 'x-signature': `ts=${S},v1=${mac(`id:ab1;request-id:r;ts:${S};`)}` };
  const about = (id: string) =>
    send('mercadopago', headers, { query: '?data.id=AB1', body: `{"data":{"id":"${id}"}}` });
  expect([await about('AB1'), await about('AB2')]).toMatchObject([{ kind: 'events' }, { status: 401 }]);
});

describe('a public key that the user gives', () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const pem = publicKey.export({ format: 'pem', type: 'spki' }).toString();

  it("admits only its own subscription's events from Wise", async () => {
    const ours = '01234567-89ab-cdef-0123-456789abcdef';
    const wise = (subscription_id: string, secret = `${ours} ${pem}`, headers = {}) => {
      const body = JSON.stringify({ subscription_id });
      return send(
        'wise',
        { 'X-Signature-SHA256': sign('sha256', Buffer.from(body), privateKey).toString('base64'), ...headers },
        { body, secret },
      );
    };
    expect([await wise(ours), await wise('theirs')]).toMatchObject([{ kind: 'events' }, { cause: 'other_account' }]);
    expect(await wise(ours, `${ours.replace('0', 'f')}, ${ours} ${pem}`)).toMatchObject({ kind: 'events' });

    const test = { 'X-Test-Notification': 'true' };
    expect(await wise(ours, pem)).toMatchObject({ status: 401, detail: expect.stringContaining('no account yet') });
    expect(await wise(ours, pem, test)).toMatchObject({ kind: 'handshake', reply: { status: 200 } });
    expect(await wise(ours, pem, { ...test, 'X-Signature-SHA256': 'AAAA' })).toMatchObject({ status: 401 });
  });

  it('is never taken for a shared secret, whatever the token says', async () => {
    const fusionauth = async (alg: string, key: any) => {
      const token = await new SignJWT({ request_body_sha256: hash('sha256', BODY, 'base64') })
        .setProtectedHeader({ alg })
        .sign(key);
      return send('fusionauth', { 'X-FusionAuth-Signature-JWT': token }, { secret: pem });
    };
    expect([await fusionauth('RS256', privateKey), await fusionauth('HS256', Buffer.from(pem))]).toMatchObject([
      { kind: 'events' },
      { status: 401 },
    ]);
  });

  it.each([pem.replaceAll('\n', '\\n'), pem.replaceAll('\n', ''), btoa(pem)])(
    'may be pasted in any usual form',
    async (secret) => {
      const body = await new SignJWT({ data: '{"eventType":"AppInstalled"}' })
        .setProtectedHeader({ alg: 'RS256' })
        .sign(privateKey);
      expect(eventsIn(await send('wix', {}, { body, secret }))).toMatchObject([{ eventType: 'AppInstalled' }]);
    },
  );
});
