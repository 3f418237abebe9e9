// Each vendor's own library must accept a request that Hookwell verifies, and refuse one under another key.
// `npm run check:vendors` installs them into .ci/vendor-sdks. None of them makes a request here.
import { createPublicKey, hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { expect, it } from '@jest/globals';
import { newSigningPair, sampleDelivery, sign } from '#libs/signatures';
import { findByAnyName } from '#libs/vendors';
import { eventsIn, expecting, inspectOffline, received } from '#test/deliveries';

const sdk = createRequire(resolve('.ci/vendor-sdks/package.json'));
/** For a library that depends on an ES module, which Jest cannot require. */
const esm = (file: string) => import(resolve('.ci/vendor-sdks/node_modules', file));
const url = 'https://hooks.example.com/in';

interface Request {
  text: string;
  headers: any;
  secret: string;
  target: string;
}

const standard = ({ headers, secret }: Request) => ({ headers, key: secret });
const pem = (base64: string) =>
  createPublicKey({ key: Buffer.from(base64, 'base64'), format: 'der', type: 'spki' }).export({
    format: 'pem',
    type: 'spki',
  });

/** A judge throws or returns false where its library refuses. */
const JUDGES: Record<string, (request: Request) => unknown> = {
  adyen: ({ text, secret }) =>
    new (sdk('@adyen/api-library').hmacValidator)().validateHMAC(
      JSON.parse(text).notificationItems[0].NotificationRequestItem,
      secret,
    ),
  anthropic: (r) => new (sdk('@anthropic-ai/sdk').Anthropic)({ apiKey: 'x' }).beta.webhooks.unwrap(r.text, standard(r)),
  box: ({ text, headers, secret }) =>
    sdk('box-node-sdk/managers').WebhooksManager.validateMessage(
      text,
      { ...headers, 'box-signature-version': '1', 'box-signature-algorithm': 'HmacSHA256' },
      secret,
    ),
  // The last argument switches its error reporting off.
  cashfree: ({ text, headers, secret }) =>
    new (sdk('cashfree-pg').Cashfree)(1, 'id', secret, undefined, undefined, undefined, false).PGVerifyWebhookSignature(
      headers['x-webhook-signature'],
      text,
      headers['x-webhook-timestamp'],
    ),
  cloudinary: ({ text, headers, secret }) => {
    const { v2 } = sdk('cloudinary');
    v2.config({ api_secret: secret });
    return v2.utils.verifyNotificationSignature(text, headers['x-cld-timestamp'], headers['x-cld-signature']);
  },
  coinbase_commerce: ({ text, headers, secret }) =>
    sdk('coinbase-commerce-node').Webhook.verifySigHeader(text, headers['x-cc-webhook-signature'], secret),
  customerio: ({ text, headers, secret }) =>
    sdk('customerio-node').verifyRequestSignature({
      signingSecret: secret,
      body: text,
      timestamp: headers['x-cio-timestamp'],
      signature: headers['x-cio-signature'],
    }),
  dodo_payments: (r) =>
    new (sdk('dodopayments').DodoPayments)({ bearerToken: 'x' }).webhooks.unwrap(r.text, standard(r)),
  dropbox_sign: ({ text, secret }) => {
    const { EventCallbackHelper, EventCallbackRequest } = sdk('@dropbox/sign');
    return EventCallbackHelper.isValid(
      secret,
      EventCallbackRequest.init(JSON.parse(new URLSearchParams(text).get('json')!)),
    );
  },
  easypost: ({ text, headers, secret }) =>
    new (sdk('@easypost/api'))('x').Utils.validateWebhook(Buffer.from(text), headers, secret),
  elevenlabs: ({ text, headers, secret }) =>
    new (sdk('@elevenlabs/elevenlabs-js').ElevenLabsClient)({ apiKey: 'x' }).webhooks.constructEvent(
      text,
      headers['elevenlabs-signature'],
      secret,
    ),
  gocardless: ({ text, headers, secret }) =>
    sdk('gocardless-nodejs/webhooks').parse(text, secret, headers['webhook-signature']),
  line: ({ text, headers, secret }) =>
    sdk('@line/bot-sdk').validateSignature(text, secret, headers['x-line-signature']),
  lithic: ({ text, headers, secret }) =>
    new (sdk('lithic').Lithic)({ apiKey: 'x' }).webhooks.parse(text, { headers, secret }),
  liveblocks: ({ text, headers, secret }) =>
    new (sdk('@liveblocks/node').WebhookHandler)(secret).verifyRequest({ headers, rawBody: text }),
  mailersend: ({ text, headers, secret }) =>
    sdk('mailersend/lib/services/mailersend.utils').MailerSendUtils.verifyWebHook(
      Buffer.from(text),
      headers.signature,
      secret,
    ),
  mailtrap: ({ text, headers, secret }) =>
    sdk('mailtrap').verifyWebhookSignature(text, headers['mailtrap-signature'], secret),
  mercadopago: ({ headers, secret, target }) =>
    sdk('mercadopago').WebhookSignatureValidator.validate({
      xSignature: headers['x-signature'],
      xRequestId: headers['x-request-id'],
      dataId: new URL(target, url).searchParams.get('data.id'),
      secret,
    }),
  messagebird: ({ text, headers, secret }) =>
    sdk('messagebird/lib/webhook-signature-jwt').verify(
      url,
      Buffer.from(text),
      headers['messagebird-signature-jwt'],
      sdk('node:crypto').createSecretKey(secret, 'utf8'),
    ),
  modern_treasury: ({ text, headers, secret }) =>
    new (sdk('modern-treasury').ModernTreasury)({ apiKey: 'x', organizationID: 'x' }).webhooks.validateSignature(
      text,
      headers['x-signature'],
      { key: secret },
    ),
  orb: ({ text, headers, secret }) =>
    new (sdk('orb-billing').Orb)({ apiKey: 'x' }).webhooks.verifySignature(text, headers, secret),
  plivo: ({ text, headers, secret }) =>
    sdk('plivo').validateV3Signature(
      'POST',
      url,
      headers['x-plivo-signature-v3-nonce'],
      secret,
      headers['x-plivo-signature-v3'],
      Object.fromEntries(new URLSearchParams(text)),
    ),
  pusher: ({ text, headers, secret }) =>
    new (sdk('pusher'))({ appId: '1', key: 'k', secret })
      .webhook({ headers: { ...headers, 'x-pusher-key': 'k' }, rawBody: text })
      .isValid(),
  qstash: ({ text, headers, secret }) =>
    new (sdk('@upstash/qstash').Receiver)({ currentSigningKey: secret, nextSigningKey: secret }).verify({
      signature: headers['upstash-signature'],
      body: text,
      url,
    }),
  retell: ({ text, headers, secret }) => sdk('retell-sdk').verify(text, secret, headers['x-retell-signature']),
  smartcar: ({ text, headers, secret }) =>
    sdk('smartcar').verifyPayload(secret, headers['sc-signature'], JSON.parse(text)),
  telnyx: (r) => new (sdk('telnyx').Telnyx)({ apiKey: 'x' }).webhooks.unwrap(r.text, standard(r)),
  todoist: ({ text, headers, secret }) =>
    sdk('@doist/todoist-sdk').verifyWebhookSignature({
      rawBody: text,
      signature: headers['x-todoist-hmac-sha256'],
      clientSecret: secret,
    }),
  vonage: async ({ headers, secret }) =>
    (await esm('@vonage/jwt/dist/esm/index.mjs')).verifySignature(
      headers.authorization.slice('Bearer '.length),
      secret,
    ),
  webflow: ({ text, headers, secret }) =>
    new (sdk('webflow-api').WebflowClient)({ accessToken: 'x' }).webhooks.verifySignature({
      headers,
      body: text,
      secret,
    }),
  whop: async ({ text, headers, secret }) =>
    new (await esm('@whop/sdk/index.mjs')).Whop({ apiKey: 'x' }).webhooks.unwrap(text, { headers, key: btoa(secret) }),
  wix: ({ text, secret }) =>
    sdk('@wix/sdk')
      .AppStrategy({ appId: 'x', publicKey: pem(secret) })
      .decodeJWT(text),
};

async function expectAdmitted(provider: string, secret: string, delivery: any) {
  return eventsIn(
    await inspectOffline(expecting(findByAnyName(provider)!, secret, url), { url, ...delivery }, Date.now()),
  );
}

it.each(Object.entries(JUDGES))(
  "%s's library accepts what Hookwell accepts, and only under the right key",
  async (provider, judge) => {
    const profile = findByAnyName(provider)!;
    const { secret, signingSecret } = newSigningPair(profile);
    const extra =
      provider === 'adyen'
        ? {
            NotificationRequestItem: {
              merchantReference: 'Zoë:1',
              amount: { value: 5, currency: 'EUR' },
              success: 'true',
            },
          }
        : {};
    const sample = sampleDelivery(profile, signingSecret, {
      url,
      nowMs: Date.now() - 2000,
      extra: { name: 'Zoë', ...extra },
    });
    const request = { ...received(sample), text: sample.body.toString(), secret };
    expect(await judge(request)).not.toBe(false);
    expect(await expectAdmitted(provider, secret, sample)).toHaveLength(1);
    const underAnother = async () => judge({ ...request, secret: newSigningPair(profile).secret });
    expect(await underAnother().catch(() => false)).toBe(false);
  },
);

it("admits a notification that Braintree's library made", async () => {
  const { BraintreeGateway, Environment } = sdk('braintree');
  const gateway = new BraintreeGateway({
    environment: Environment.Sandbox,
    merchantId: 'm',
    publicKey: 'p',
    privateKey: 's',
  });
  const form = new URLSearchParams(gateway.webhookTesting.sampleNotification('subscription_canceled', 'id1'));
  const delivery = {
    headers: { 'content-type': 'application/x-www-form-urlencoded' },
    body: Buffer.from(form.toString()),
  };
  expect(await expectAdmitted('braintree', 's', delivery)).toMatchObject([
    { eventType: 'subscription_canceled', identities: [expect.any(String)] },
  ]);
});

it("admits a token that LiveKit's library made", async () => {
  const body = Buffer.from('{"id":"EV_1","event":"room_started"}');
  const token = new (sdk('livekit-server-sdk').AccessToken)('key', 'secret');
  token.sha256 = hash('sha256', body, 'base64');
  expect(
    await expectAdmitted('livekit', 'secret', { headers: { Authorization: await token.toJwt() }, body }),
  ).toMatchObject([{ deliveryId: 'EV_1' }]);
});

it("signs the text that Amazon's library verifies", async () => {
  const { rsa } = JSON.parse(readFileSync('test/fixtures/vendor-certificates.json', 'utf8'));
  const message = {
    Type: 'Notification',
    MessageId: 'm',
    Subject: 'Zoë',
    Message: 'a\nb',
    Timestamp: 't',
    TopicArn: 'arn',
    SignatureVersion: '2',
    SigningCertURL: 'https://sns.us-east-1.amazonaws.com/a.pem',
  };
  const { body } = sign(findByAnyName('aws_sns')!, rsa.key, {
    url,
    body: Buffer.from(JSON.stringify(message)),
    nowMs: 0,
  });
  // The library would fetch the certificate, and gets ours in its place.
  const https = sdk('node:https');
  const { get } = https;
  https.get = (_: string, answer: any) => {
    const response = Object.assign(sdk('node:stream').Readable.from([rsa.certificate]), { statusCode: 200 });
    answer(response);
    return response;
  };
  const error = await new Promise((done) => new (sdk('sns-validator'))().validate(body.toString(), done)).finally(
    () => (https.get = get),
  );
  expect(error).toBeNull();
});
