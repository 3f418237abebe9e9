import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { afterEach, describe, expect, it, jest } from '@jest/globals';
import { generateKek, Keyring } from '#libs/secrets/keyring';
import { prepareKey, sign, verifyTokenFor } from '#libs/signatures';
import { PROFILES } from '#libs/vendors';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newVendor, withHeaders } from '#test/vendor';
import { post } from '#test/workspace';
import { vendorHttp } from '../services/ingest/src/subscriptions/vendor-http.js';

const stack = useStack();
const FORM = 'application/x-www-form-urlencoded';
const MARKUP = '<script>alert(1)</script>';

const unsigned = (url: string, body: string, type = 'application/json') =>
  post({ url, headers: { 'content-type': type }, body: Buffer.from(body) });

function expectPlainText(headers: Headers) {
  expect([headers.get('content-type'), headers.get('x-content-type-options')]).toEqual(['text/plain', 'nosniff']);
}

/** One vendor stands for all that the gateway answers alike. The verifier's own tests send every vendor's sample. */
const KINDS = new Map(
  PROFILES.filter(({ scheme, layers }) => !scheme.keySource && !layers).map((each) => {
    const { scheme, success, identity, signsUrl, signsFields, broker, form } = each;
    return [
      JSON.stringify([scheme.algorithm, !scheme.jwt, success, identity[0]?.by, signsUrl, signsFields, broker, form]),
      each,
    ];
  }),
);

describe('an event and its retry, which is a repeat if it has an identity', () => {
  it.concurrent.each([...KINDS.values()])('get the answer that $title needs', async (profile) => {
    const vendor = await newVendor(stack, profile.name);
    const sample = vendor.sample();
    const answer = { status: profile.name === 'discord_ed25519' ? 204 : 200, text: profile.success?.body ?? '' };
    const [first, retry] = [await post(sample), await post(sample)];
    const isRepeat = profile.identity.length > 0;
    const [run] = await vendor.runs(isRepeat ? 1 : 2);
    const original = isRepeat ? run.headers!.get('ce-evidenceid') : null;
    const namesOriginal = expect.stringContaining(`runs replay ${original}`);
    const text = original && !profile.success ? namesOriginal : answer.text;
    expect([first, retry]).toMatchObject([answer, { ...answer, text }]);
    expect([first, retry].map(({ headers }) => headers.get('hookwell-repeat-of'))).toEqual([null, original]);
  });
});

describe('a handshake is answered and is no event', () => {
  it('Slack', async () => {
    const slack = await newVendor(stack, 'slack_v0');
    const challenge = { type: 'url_verification', challenge: MARKUP };
    expect(JSON.parse((await slack.send(challenge)).text)).toEqual({ challenge: MARKUP });
    expect(await unsigned(slack.url, JSON.stringify(challenge))).toMatchObject({ status: 401 });
    expect(await unsigned(slack.url, 'token=t&ssl_check=1', FORM)).toMatchObject({ status: 200, text: '' });
    await slack.runs(0);
  });

  it('Zoom, which never signs for a stranger nor signs the text of an event', async () => {
    const zoom = await newVendor(stack, 'zoom_v0');
    const validation = (plainToken: string) => ({ event: 'endpoint.url_validation', payload: { plainToken } });
    const encryptedToken = createHmac('sha256', zoom.secret).update('abc').digest('hex');
    expect(JSON.parse((await zoom.send(validation('abc'))).text)).toEqual({ plainToken: 'abc', encryptedToken });
    const refusal = await unsigned(zoom.url, JSON.stringify(validation('abc')));
    expect(refusal).toMatchObject({ status: 401, text: expect.not.stringContaining(encryptedToken) });
    expect(await zoom.send(validation('v0:1:{"event":"forged"}'))).toMatchObject({ status: 400 });
    await zoom.runs(0);
  });

  it('Twitch, whatever its unsigned header says', async () => {
    const twitch = await newVendor(stack, 'twitch_eventsub');
    const as = (type: string, body: object) =>
      post(withHeaders(twitch.signed(body), { 'Twitch-Eventsub-Message-Type': type }));
    const answer = await as('notification', { challenge: MARKUP, subscription: {} });
    expect(answer).toMatchObject({ status: 200, text: MARKUP });
    expectPlainText(answer.headers);
    await as('webhook_callback_verification', { event: {} });
    expect(await twitch.bodies(1)).toEqual(['{"event":{}}']);
  });

  it('Discord, for both of its products', async () => {
    const discord = await newVendor(stack, 'discord_ed25519');
    expect(await discord.send({ type: 1 })).toMatchObject({ status: 200, text: '{"type":1}' });
    const ping = await discord.send({ type: 0 });
    expect([ping.status, ping.headers.get('content-type')]).toEqual([204, 'application/json']);
    expect(await post({ ...discord.signed({ type: 1 }), body: Buffer.from('{"type":0}') })).toMatchObject({
      status: 401,
    });
    expect(await discord.send({ type: 2, id: 'command' })).toMatchObject({ status: 200, text: '{"type":5}' });
    await discord.runs(1);
  });

  it('Meta, for its verify token alone', async () => {
    const meta = await newVendor(stack, 'meta_sha256');
    const get = (token: string) =>
      fetch(`${meta.url}?hub.mode=subscribe&hub.verify_token=${token}&hub.challenge=${encodeURIComponent(MARKUP)}`);
    const answer = await get(verifyTokenFor(prepareKey(meta.profile, meta.secret)!));
    expect([answer.status, await answer.text()]).toEqual([200, MARKUP]);
    expectPlainText(answer.headers);
    expect([(await get('guess')).status, (await get('')).status, (await get(meta.secret)).status]).toEqual([
      401, 401, 401,
    ]);
    await meta.runs(0);
  });

  it('Xero, with no body either way', async () => {
    const xero = await newVendor(stack, 'xero_sha256');
    const intent = xero.signed({ events: [], entropy: 'X' });
    expect(await post(intent)).toMatchObject({ status: 200, text: '' });
    expect(await post(withHeaders(intent, { 'x-xero-signature': 'AAAA' }))).toMatchObject({ status: 401, text: '' });
    await xero.runs(0);
  });

  it('Intercom', async () => {
    const intercom = await newVendor(stack, 'intercom_sha1');
    expect([(await fetch(intercom.url, { method: 'HEAD' })).status, (await fetch(intercom.url)).status]).toEqual([
      200, 404,
    ]);
    await intercom.runs(0);
  });

  it('WooCommerce', async () => {
    const shop = await newVendor(stack, 'woocommerce_sha256');
    expect(await unsigned(shop.url, 'webhook_id=7', FORM)).toMatchObject({ status: 200 });
    expect(await unsigned(shop.url, 'webhook_id=7&order=1', FORM)).toMatchObject({ status: 401 });
    await shop.runs(0);
  });

  it('Dropbox', async () => {
    const dropbox = await newVendor(stack, 'dropbox_sha256');
    const answer = await fetch(`${dropbox.url}?challenge=abc-123`);
    expect(await answer.text()).toBe('abc-123');
    expectPlainText(answer.headers);
    await dropbox.runs(0);
  });
});

describe("Notion's secret", () => {
  const token = 'secret_PlantedNotionToken';
  const offer = (url: string, verification_token: string) => unsigned(url, JSON.stringify({ verification_token }));

  it('is captured by any gateway while an admin asks, for that admin’s key alone, and replaces no key', async () => {
    const notion = await newVendor(stack, 'notion_sha256');
    const other = await stack.replica(['ingest']);
    const url = notion.url.replace(stack.gatewayUrl, other.gatewayUrl);
    const { publicPem, privatePem } = generateKek();
    const ask = async (public_key = publicPem) =>
      (await notion.workspace.api.call('captureSecret', { ...notion.at, body: { public_key } })).sealed_secret;

    expect(await offer(url, 'secret_tooEarly')).toMatchObject({ status: 401 });
    await eventually(async () => {
      await ask();
      expect(await offer(url, token)).toMatchObject({ status: 200 });
    });
    expect(await offer(url, 'secret_tooLate')).toMatchObject({ status: 401 });

    const sealed = await eventually(async () => (await ask()) ?? Promise.reject(new Error('nothing yet')));
    expect((await (await Keyring.fromPem(privatePem)).open(notion.workspace.id, sealed))?.reveal()).toBe(token);
    expect(await ask(generateKek().publicPem)).toBeNull();
    expect(JSON.stringify(sealed) + stack.logs.join('')).not.toContain(token);
    await other.stop();
    await notion.runs(0);
  });

  it('can be asked for only by an admin, with a real key, and of Notion', async () => {
    const [notion, stripe] = [await newVendor(stack, 'notion_sha256'), await newVendor(stack, 'stripe_v1')];
    const viewer = await notion.workspace.api.call('createToken', { body: { name: 'v', role: 'viewer' } });
    const ask = async ({ workspace, at }: typeof notion, public_key: string, bearer?: string) =>
      (
        await workspace.request(
          'POST',
          `/connections/${at.connection_id}/webhooks/wsub_main/capture`,
          { public_key },
          bearer,
        )
      ).status;
    const { publicPem } = generateKek();
    expect([await ask(notion, publicPem, viewer.token), await ask(notion, 'x'), await ask(stripe, publicPem)]).toEqual([
      403, 400, 400,
    ]);
  });
});

describe('a key that the gateway fetches', () => {
  afterEach(() => void jest.restoreAllMocks());

  it('gives 503 while it cannot be had, and admits the event once it can', async () => {
    const { rsa } = JSON.parse(readFileSync('test/fixtures/vendor-certificates.json', 'utf8'));
    const amazon = createServer((request, response) =>
      response.writeHead(request.url === '/up.pem' ? 200 : 500).end(rsa.certificate),
    );
    await once(amazon.listen(0, '127.0.0.1').unref(), 'listening');
    process.env.no_proxy = '*';
    const { send } = vendorHttp;
    jest
      .spyOn(vendorHttp, 'send')
      .mockImplementation((url, init) =>
        send(`http://127.0.0.1:${(amazon.address() as any).port}${new URL(url).pathname}`, init),
      );

    const sns = await newVendor(stack, 'aws_sns_rsa');
    const notify = (name: string) => {
      const message = {
        Type: 'Notification',
        MessageId: 'm1',
        TopicArn: sns.secret,
        SigningCertURL: `https://sns.us-east-1.amazonaws.com/${name}.pem`,
      };
      return post(sign(sns.profile, rsa.key, { url: sns.url, body: Buffer.from(JSON.stringify(message)), nowMs: 0 }));
    };
    expect([await notify('down'), await notify('up'), await notify('up')]).toMatchObject([
      { status: 503 },
      { status: 200 },
      { status: 200, text: expect.stringContaining('repeats') },
    ]);
    await sns.workspace.refusal('key_unavailable');
    expect(await sns.workspace.receipts(1)).toMatchObject([{ event_type: 'Notification' }]);
    amazon.close();
  });
});

describe('identities', () => {
  it('make two events of equal GitHub bytes that can happen twice, and one of those that cannot', async () => {
    const github = await newVendor(stack, 'github_sha256');
    const sent = { workflow_dispatch: '{"workflow":"ci.yml"}', issues: '{"action":"opened","issue":{"id":1}}' };
    for (const [eventType, body] of Object.entries(sent))
      for (let time = 0; time < 2; time++) await github.send(body, { eventType });
    expect(await github.bodies(3)).toEqual([sent.workflow_dispatch, sent.workflow_dispatch, sent.issues]);
  });

  it('admit a WhatsApp message once, alone or in a later batch', async () => {
    const meta = await newVendor(stack, 'meta_sha256');
    const notification = (...ids: string[]) =>
      JSON.stringify({ object: 'o', entry: ids.map((id) => ({ changes: [{ value: { messages: [{ id }] } }] })) });
    const repeats = [];
    for (const ids of [['a'], ['a'], ['a', 'b'], ['b', 'a']])
      repeats.push((await meta.send(notification(...ids))).headers.has('hookwell-repeat-of'));
    expect(repeats).toEqual([false, true, false, true]);
    expect(await meta.bodies(2)).toEqual([notification('a'), notification('b')]);
  });

  it('admit only the new items of a batch that is sent again with more', async () => {
    const sendgrid = await newVendor(stack, 'sendgrid_ecdsa');
    const items = Array.from({ length: 800 }, (_, n) => `{ "sg_event_id":"e${n}", "pad":"${'é'.repeat(470)}" }`);
    for (const count of [300, 800]) {
      expect(await sendgrid.send(`[${items.slice(0, count).join(',\r\n')}]\r\n`)).toMatchObject({ status: 200 });
    }
    expect(await sendgrid.send('[]')).toMatchObject({ status: 200 });
    expect(await sendgrid.bodies(800)).toEqual(items);
    await sendgrid.workspace.refusal('duplicate', 300);
  });

  it("never let Mailgun's token vouch for a second body, not even the token of a retry", async () => {
    const mailgun = await newVendor(stack, 'mailgun_sha256');
    const [first, retry] = [1, 2].map(() => mailgun.signed({ 'event-data': { id: 'real' } }));
    for (const [index, delivery] of [first, retry].entries()) {
      const forged = Buffer.from(delivery.body.toString().replace('real', `forged${index}`));
      expect([await post(delivery), await post({ ...delivery, body: forged })]).toMatchObject([
        { status: 200 },
        { status: 200 },
      ]);
    }
    expect(await mailgun.bodies(1)).toEqual([first.body.toString()]);
    await mailgun.workspace.refusal('duplicate', 1);
    await mailgun.workspace.refusal('collision', 2);
  });
});
