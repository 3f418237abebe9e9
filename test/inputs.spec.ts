import { gzipSync } from 'node:zlib';
import { describe, expect, it } from '@jest/globals';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newVendor, postChunks, withHeaders } from '#test/vendor';
import { post } from '#test/workspace';

// Each test is a kind of request that has broken other webhook receivers.

const stack = useStack();
const FORM = 'application/x-www-form-urlencoded';
const OK = { status: 200 };
const CAP = 262_144;

const ofSize = (bytes: number) => `{"pad":"${'x'.repeat(bytes - 10)}"}`;

describe('bodies', () => {
  it('verifies a GitHub form on its bytes, and reads the payload in it', async () => {
    const github = await newVendor(stack, 'github_sha256');
    const form = 'payload=%7B%22ref%22%3A%22a+b%22%7D';
    expect(await github.send(form, { contentType: FORM, eventType: 'push' })).toMatchObject(OK);
    const [run] = await github.runs(1);
    expect([run.string(), run.headers?.get('content-type')]).toEqual([form, FORM]);
    const other = await newVendor(stack, 'github_sha256');
    expect(await other.filtered({ pointer: '/ref', value: 'a b' }, form, { contentType: FORM })).toBe('started');
  });

  it.each([
    ['a content type in capitals', '{"id":"a","type":"t"}', 'Application/JSON; charset=UTF-8'],
    ["a vendor's +json type", '{"id":"a","type":"t"}', 'application/vnd.example.v1+json'],
    ['JSON that curl calls a form', '{"id":"a","type":"t"}', FORM],
    ['a byte-order mark', '\uFEFF{"id":"a","type":"t"}', undefined],
    ['spaces and needless escapes', '{ "id": "a", "type": "t", "u": "a\\/b" }\r\n', undefined],
  ])('reads %s, and passes the bytes on', async (_, body, contentType) => {
    const stripe = await newVendor(stack, 'stripe_v1');
    expect(await stripe.send(body, { contentType })).toMatchObject(OK);
    expect(await stripe.workspace.receipts(1)).toMatchObject([{ delivery_id: 'a', event_type: 't' }]);
    expect(await stripe.bodies(1)).toEqual([body]);
  });

  it('verifies a chunked body that is split inside a character', async () => {
    const stripe = await newVendor(stack, 'stripe_v1');
    const delivery = stripe.signed('{"t":"🚀"}');
    expect(await postChunks(delivery, [delivery.body.subarray(0, 8), delivery.body.subarray(8)])).toBe(200);
    expect(await stripe.bodies(1)).toEqual(['{"t":"🚀"}']);
  });

  it('admits an empty body, XML or text from a vendor that sends such, and refuses it from another', async () => {
    const [zendesk, stripe] = [await newVendor(stack, 'zendesk_sha256'), await newVendor(stack, 'stripe_v1')];
    const sent = { '': 'application/json', '<ticket id="1"/>': 'text/xml', 'just text': 'text/plain' };
    for (const [body, contentType] of Object.entries(sent)) {
      expect(await zendesk.send(body, { contentType })).toMatchObject(OK);
      expect(await stripe.send(body, { contentType })).toMatchObject({ status: 400 });
    }
    expect(await zendesk.bodies(3)).toEqual(Object.keys(sent));
    expect(await zendesk.filtered({ pointer: '', value: null }, '')).toBe('ignored');
    expect(await zendesk.filtered({ pointer: '', op: 'in', value: [''] }, '')).toBe('ignored');
  });

  it('inflates gzip under the cap where the profile says what is signed, and otherwise says why not', async () => {
    const [generic, stripe] = [await newVendor(stack, 'hmac_sha256_hex'), await newVendor(stack, 'stripe_v1')];
    const send = async (vendor: typeof stripe, body: Buffer) =>
      (await post(withHeaders(vendor.signed(body), { 'content-encoding': 'gzip' }))).status;
    const statuses = [
      await send(generic, gzipSync(ofSize(CAP))),
      await send(generic, gzipSync(ofSize(CAP + 1))),
      await send(generic, Buffer.from('{}')),
      await send(stripe, gzipSync('{}')),
    ];
    expect(statuses).toEqual([200, 413, 400, 415]);
    expect(await generic.bodies(1)).toEqual([ofSize(CAP)]);
    expect((await stripe.workspace.refusal('unsupported_encoding')).samples[0].detail).toContain('Content-Encoding');
  });

  it('delivers a body of exactly the cap, and refuses one more byte without waiting for the end', async () => {
    const stripe = await newVendor(stack, 'stripe_v1');
    expect(await stripe.send(ofSize(CAP))).toMatchObject(OK);
    const over = stripe.signed(ofSize(CAP + 1));
    expect(await postChunks(withHeaders(over, { 'content-length': String(CAP + 1) }), [], false)).toBe(413);
    expect(await postChunks(over, [over.body], false)).toBe(413);
    expect(await stripe.bodies(1)).toEqual([ofSize(CAP)]);
  });

  it('does the same with the cap raised to 2 MiB', async () => {
    const cap = 2 * 2 ** 20;
    const stripe = await newVendor(stack, 'stripe_v1');
    const raised = await stack.replica(['ingest'], { HOOKWELL_MAX_BODY_BYTES: String(cap) });
    const url = stripe.url.replace(stack.gatewayUrl, raised.gatewayUrl);
    const over = { ...stripe.signed(ofSize(cap + 1)), url };
    expect(await post(stripe.signed(ofSize(cap)), url)).toMatchObject(OK);
    expect(await postChunks(over, [over.body], false)).toBe(413);
    await raised.stop();
    expect((await stripe.bodies(1))[0] === ofSize(cap)).toBe(true);
  });

  it.each(['stripe_v1', 'zendesk_sha256', 'sendgrid_ecdsa'])(
    'refuses JSON 10,000 deep from %s, naming the limit',
    async (name) => {
      const vendor = await newVendor(stack, name);
      const answer = await vendor.send('['.repeat(10_000) + ']'.repeat(10_000));
      expect(answer).toMatchObject({ status: 400, text: expect.stringContaining('256 levels') });
      await vendor.runs(0);
    },
  );
});

describe('ids and types', () => {
  it('keeps apart two ids that round to one double', async () => {
    const stripe = await newVendor(stack, 'stripe_v1');
    const ids = ['9007199254740993', '9007199254740992'];
    for (const id of ids) await stripe.send(`{"id":${id}}`);
    expect((await stripe.workspace.receipts(2)).map(({ delivery_id }) => delivery_id!).sort()).toEqual(
      ids.toReversed(),
    );
  });

  it.each([
    ['9007199254740993', 'started'],
    ['9007199254740992', 'ignored'],
  ])('lets a filter for 9007199254740993 tell %s exactly', async (id, result) => {
    const stripe = await newVendor(stack, 'stripe_v1');
    expect(await stripe.filtered({ pointer: '/id', value: 9007199254740993n }, `{"id":${id}}`)).toBe(result);
  });

  it('admits any characters in an id, a type or text, and the items beside them', async () => {
    const sendgrid = await newVendor(stack, 'sendgrid_ecdsa');
    const texts = [
      'plain',
      'a\0b',
      '\ud800',
      '\ud801',
      'a\r\nNats-Rollup: all',
      'a b.>',
      'ü'.repeat(200),
      '🚀x'.repeat(400),
      'last',
    ];
    const items = texts.map((text) => JSON.stringify({ sg_event_id: text, event: text, text }));
    expect(await sendgrid.send(`[${items.join()}]`)).toMatchObject(OK);
    await sendgrid.workspace.receipts(texts.length);
    const runs = await sendgrid.runs(texts.length);
    expect(runs.map((run) => run.string())).toEqual(items);
    expect(runs.slice(4, 7).map((run) => decodeURIComponent(run.headers!.get('ce-type')))).toEqual(texts.slice(4, 7));
  });

  it('makes two events of two that lack the id their profile expects', async () => {
    const stripe = await newVendor(stack, 'stripe_v1');
    for (const n of [1, 2]) await stripe.send({ n });
    expect(await stripe.bodies(2)).toEqual(['{"n":1}', '{"n":2}']);
  });

  it('makes two events of one Shopify body under two topics and ids', async () => {
    const shopify = await newVendor(stack, 'shopify_sha256');
    const topics = ['orders/create', 'orders/paid'];
    for (const eventType of topics) await shopify.send({ id: 1 }, { eventType });
    expect((await shopify.runs(2)).map((run) => run.headers?.get('X-Shopify-Topic'))).toEqual(topics);
  });

  it('admits once an id that got 503 and is sent again after recovery', async () => {
    const stripe = await newVendor(stack, 'stripe_v1');
    await stack.stop('data');
    const first = await stripe.send({ id: 'a' }).finally(() => stack.start('data'));
    expect(first).toMatchObject({ status: 503 });
    await eventually(async () => expect(await stripe.send({ id: 'a' })).toMatchObject(OK));
    await stripe.runs(1);
  });
});

describe('URLs and signatures', () => {
  it.each(['/', '?utm=1', '/?a=%zz&b'])('serves the URL with %s after it, with no redirect', async (rest) => {
    const stripe = await newVendor(stack, 'stripe_v1');
    const delivery = stripe.signed({});
    expect(await postChunks({ ...delivery, url: delivery.url + rest }, [delivery.body])).toBe(200);
  });

  it.each(['square_sha256', 'hubspot_v3', 'contentful_sha256', 'twilio_sha1'])(
    'verifies %s against the registered URL and the query received, whatever a proxy says',
    async (name) => {
      const vendor = await newVendor(stack, name);
      const proxy = { host: 'inside:81', 'x-forwarded-host': 'other.example', 'x-forwarded-proto': 'http' };
      const delivery = withHeaders(vendor.signed({}, {}, '?to=a%40b&n=1'), proxy);
      expect(await postChunks(delivery, [delivery.body])).toBe(200);
      expect(await postChunks({ ...delivery, url: delivery.url.replace('n=1', 'n=2') }, [delivery.body])).toBe(401);
    },
  );

  it.each([
    ['stripe_v1', ',v1=', /v1=.*/],
    ['paddle_h1', ';h1=', /h1=.*/],
    ['pagerduty_v1', ', v1=', /v1=.*/],
    ['standard_webhooks', ' v1,', /v1,.*/],
  ])('finds the right one of two %s signatures, first or last', async (name, joint, signature) => {
    const vendor = await newVendor(stack, name);
    const { header } = vendor.profile.spec;
    for (const pattern of [`$&${joint}00`, `${joint.slice(-3)}00${joint.slice(0, -3)}$&`]) {
      const delivery = vendor.signed({});
      expect(
        await post(withHeaders(delivery, { [header]: delivery.headers[header].replace(signature, pattern) })),
      ).toMatchObject(OK);
    }
  });

  it.each(['github_sha256', 'gitlab_token', 'discord_ed25519', 'sendgrid_ecdsa'])(
    'answers 401 to a %s signature that is short, empty or not ASCII',
    async (name) => {
      const vendor = await newVendor(stack, name);
      const [sample, { header }] = [vendor.sample(), vendor.profile.spec];
      const right = sample.headers[header];
      for (const wrong of [right.slice(0, -2), '', `${right.slice(0, -1)}é`, `${right}é`]) {
        expect(await post(withHeaders(sample, { [header]: wrong }))).toMatchObject({ status: 401 });
      }
    },
  );
});
