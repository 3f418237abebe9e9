import { bodyHmac, jwtAt, signedText, standardWebhooks, timedHmac, timedList } from '../common-schemes.js';
import type { ProfileData } from '../profile.js';
import { type Scheme, USUAL_WINDOW_S } from '../scheme.js';

/** Hook0's header, as Coinbase sends it. `v0` signs the time and the body; `v1` signs some headers too. */
const HOOK0: Scheme = {
  ...timedList('X-Hook0-Signature'),
  signature: { at: ['X-Hook0-Signature', 'X-Webhook-Signature'], separator: ',', prefix: 'v1=', encoding: 'hex' },
};

const WISE_SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';

export const BANKING: readonly ProfileData[] = [
  {
    name: 'plaid_jwt',
    provider: 'plaid',
    title: 'Plaid',
    scheme: {
      ...jwtAt('Plaid-Verification', {
        algorithms: ['ES256'],
        bodyDigest: { claim: 'request_body_sha256', encoding: 'hex' },
        life: 'iat',
      }),
      algorithm: 'ecdsa-sha256',
      keySource: { from: 'key-api', url: 'https://{environment}.plaid.com/webhook_verification_key/get' },
      account: {
        label: 'Client id and secret',
        pattern: /^(?<account>\w+):(?<password>\w+)(?:\s+(?<environment>sandbox|production))?$/,
        words: 'a client id, a colon and a secret, and for the sandbox a space and "sandbox"',
        example: 'client:secret',
      },
    },
    identity: [{ by: 'body', stamps: ['/timestamp'] }],
    type: { joined: ['/webhook_type', '/webhook_code'] },
    eventTypes: ['TRANSACTIONS.SYNC_UPDATES_AVAILABLE', 'ITEM.ERROR'],
    setup: {
      url: 'webhook of the /link/token/create call, or Dashboard > Developers > Webhooks',
      secret: 'Developers > Keys, as CLIENT_ID:SECRET; for the sandbox, add a space and "sandbox"',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'second-hand', source: "other receivers' source code; plaid.com for the header and ES256" },
    notes:
      'Plaid has the same keys for all its clients, and names none in a token or an event. Another client who learns the URL can have Plaid send events there, so keep the URL secret and act only on an item_id that you know. Most of its events hold no id or time, so their repeats are admitted.',
  },
  {
    name: 'wise_rsa',
    provider: 'wise',
    title: 'Wise',
    scheme: {
      algorithm: 'rsa-sha256',
      account: {
        label: 'Subscription ids and public key',
        pattern: /^(?:(?<account>[0-9a-f-]{36}(?:\s*,\s*[0-9a-f-]{36})*)\s*)?(?<key>(?:-----BEGIN |M)[^]{100,})$/,
        words: "the subscriptions' ids with commas between them, and then Wise's public key in base64 or PEM",
        example: WISE_SUBSCRIPTION,
        at: ['/subscription_id'],
        testHeader: 'X-Test-Notification',
      },
      signature: { at: ['X-Signature-SHA256'], encoding: 'base64' },
      signedBytes: ['body'],
    },
    id: ['X-Delivery-Id'],
    identity: [{ by: 'body', stamps: ['/data/occurred_at'], ignoring: '/sent_at' }],
    type: ['/event_type'],
    eventHeaders: ['X-Test-Notification'],
    sample: { subscription_id: WISE_SUBSCRIPTION },
    eventTypes: ['balances.credit'],
    setup: {
      url: 'Settings > Webhooks > Create a new webhook > URL',
      secret:
        "the subscriptions' ids with commas, a space, and the public key that Wise publishes for production or the sandbox; until there is an id, the key alone",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: "Wise's signature examples" },
    notes:
      "One key signs for all of Wise's customers, so only the listed subscriptions' events are admitted. The key alone lets Wise's test of the URL pass. Once the subscription has an id, rotate to the id and the key; until then its events get 401.",
  },
  {
    name: 'revolut_v1',
    provider: 'revolut',
    title: 'Revolut',
    scheme: timedHmac(
      'v1.{timestamp}.{body}',
      { header: 'Revolut-Signature', prefix: 'v1=', separator: ',' },
      { header: 'Revolut-Request-Timestamp', unit: 'ms' },
      USUAL_WINDOW_S,
    ),
    identity: [{ by: 'body', stamps: ['/timestamp'] }],
    type: ['/event'],
    eventTypes: ['ORDER_COMPLETED', 'TransactionStateChanged'],
    setup: { url: 'url of the Create a webhook call', secret: 'signing_secret in its answer', secretFrom: 'vendor' },
    confirmed: { by: 'docs', source: 'developer.revolut.com, verify the payload signature' },
  },
  {
    name: 'coinbase_hook0',
    provider: 'coinbase',
    title: 'Coinbase Developer Platform',
    scheme: { ...HOOK0, signature: { ...HOOK0.signature, prefix: 'v0=' } },
    variants: [
      {
        scheme: {
          ...HOOK0,
          signedBytes: [...signedText('{timestamp}.'), { canonical: 'hook0-headers' }, ...signedText('.{body}')],
        },
      },
    ],
    id: ['X-Event-Id'],
    type: ['X-Event-Type'],
    eventTypes: ['onchain.activity.detected'],
    setup: {
      url: 'target.url of the call that creates a webhook subscription',
      secret: 'secret in its answer',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'docs', source: 'docs.cdp.coinbase.com, verify signatures' },
  },
  {
    name: 'lithic_v1',
    provider: 'lithic',
    title: 'Lithic',
    scheme: standardWebhooks('webhook'),
    id: ['webhook-id'],
    type: ['/event_type'],
    eventTypes: ['card_transaction.updated', 'card.created'],
    setup: {
      url: 'Dashboard > Events > Add subscription > URL',
      secret: "the subscription's secret",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'lithic' },
  },
  {
    name: 'modern_treasury_sha256',
    provider: 'modern_treasury',
    title: 'Modern Treasury',
    scheme: bodyHmac('X-Signature', 'hex'),
    eventTypes: ['example.event'],
    setup: {
      url: 'Developers > Webhooks > Create Webhook Endpoint',
      secret: "the endpoint's webhook key",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'modern-treasury' },
  },
  {
    name: 'quickbooks_sha256',
    provider: 'quickbooks',
    title: 'QuickBooks',
    scheme: bodyHmac('intuit-signature', 'base64'),
    id: ['/id'],
    type: ['/type'],
    batch: {},
    eventTypes: ['qbo.invoice.created.v1', 'qbo.customer.updated.v1'],
    setup: {
      url: 'Developer portal > your app > Webhooks > Endpoint URL',
      secret: 'the Verifier token on the same page',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'QuickBooks-V3-PHP-SDK' },
    notes: 'The older eventNotifications format is one event, with no id or type.',
  },
  {
    name: 'alchemy_sha256',
    provider: 'alchemy',
    title: 'Alchemy',
    scheme: bodyHmac('X-Alchemy-Signature', 'hex'),
    identity: [{ by: 'body', stamps: ['/id'] }],
    type: ['/type'],
    eventTypes: ['ADDRESS_ACTIVITY', 'GRAPHQL'],
    setup: { url: 'Dashboard > Webhooks > Create Webhook', secret: "the webhook's signing key", secretFrom: 'vendor' },
    confirmed: { by: 'second-hand', source: "other receivers' notes" },
  },
  {
    name: 'persona_v1',
    provider: 'persona',
    title: 'Persona',
    scheme: {
      ...timedHmac('{timestamp}.{body}', { header: 'Persona-Signature' }, { item: 't=' }, null),
      signature: { at: ['Persona-Signature'], separator: ',', splitAt: /[, ]/, prefix: 'v1=', encoding: 'hex' },
    },
    id: ['/data/id'],
    type: ['/data/attributes/name'],
    eventTypes: ['inquiry.completed', 'inquiry.approved'],
    setup: { url: 'Dashboard > Webhooks > Create webhook > URL', secret: "the webhook's secret", secretFrom: 'vendor' },
    confirmed: { by: 'docs', source: 'Persona docs, webhook best practices' },
  },
];
