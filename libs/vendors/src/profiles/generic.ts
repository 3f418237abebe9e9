import { standardWebhooks } from '../common-schemes.js';
import { MIB, type ProfileData } from '../profile.js';
import { USUAL_WINDOW_S } from '../scheme.js';

/** For a sender that signs its body with HMAC-SHA256 and has no profile of its own. */
function genericHmac(
  form: string,
  headers: [string, ...string[]],
  encoding: 'hex' | 'base64',
  prefix: string = '',
): ProfileData {
  return {
    name: `hmac_sha256_${form}`,
    provider: `hmac_${form}`,
    title: `Body HMAC, ${form}`,
    scheme: { algorithm: 'hmac-sha256', signature: { at: headers, prefix, encoding }, signedBytes: ['body'] },
    // Names such as X-Webhook-Id mean the hook to some senders, and would merge all their events.
    id: ['Idempotency-Key'],
    type: ['/type', '/event', 'X-Event-Type'],
    eventTypes: ['example.event'],
    form: 'fields',
    multipart: true,
    opaqueBodies: true,
    gzip: true,
    setup: { url: "the sender's webhook settings", secret: 'the same settings', secretFrom: 'user' },
    confirmed: { by: 'generic', source: 'RFC 2104' },
    notes: `For any sender that puts \`${prefix}<${encoding}>\` in ${headers.join(' or ')}. A gzip body is signed as it is sent.`,
  };
}

export const GENERIC: readonly ProfileData[] = [
  {
    name: 'standard_webhooks',
    provider: 'standard_webhooks',
    title: 'Standard Webhooks',
    scheme: standardWebhooks('webhook'),
    id: ['webhook-id', 'svix-id'],
    type: ['/type'],
    form: 'fields',
    multipart: true,
    opaqueBodies: true,
    eventTypes: ['example.event'],
    setup: {
      url: "the sender's endpoint settings",
      secret: "the endpoint's signing secret (whsec_...) or public key (whpk_...)",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'standardwebhooks' },
    notes: 'For any sender that follows the specification or sends through Svix. A whpk_ key selects Ed25519.',
  },
  {
    name: 'openbot_sha256',
    provider: 'openbot',
    title: 'OpenBot',
    scheme: {
      algorithm: 'hmac-sha256',
      signature: { at: ['X-OpenBot-Signature'], prefix: 'sha256=', encoding: 'hex', lowerCaseOnly: true },
      timestamp: { at: ['X-OpenBot-Timestamp'], unit: 's', windowS: USUAL_WINDOW_S },
      signedId: ['X-OpenBot-Delivery-Id'],
      signedBytes: ['timestamp', { text: '.' }, 'id', { text: '.' }, 'body'],
    },
    id: ['X-OpenBot-Delivery-Id'],
    idShape: {
      pattern: /^[A-Za-z0-9][A-Za-z0-9._:-]{0,255}$/,
      words: '1 to 256 letters, digits, dots, underscores, colons or dashes, starting with a letter or digit',
    },
    type: ['/type'],
    sample: { data: { environment: 'production' } },
    eventTypes: ['deployment.completed'],
    setup: {
      url: "your sender's configuration",
      secret: "your sender's secret store",
      secretFrom: 'user',
    },
    confirmed: { by: 'docs', source: 'OpenBot webhook documentation' },
    notes: "The scheme of a routine's own URL.",
  },
  {
    name: 'svix_v1',
    provider: 'svix',
    title: 'Svix',
    scheme: standardWebhooks('svix'),
    id: ['svix-id', 'webhook-id'],
    maxBodyBytes: MIB,
    type: ['/type'],
    form: 'fields',
    multipart: true,
    opaqueBodies: true,
    eventTypes: ['example.event'],
    setup: {
      url: "the sender's App Portal > Endpoints > Add Endpoint > Endpoint URL",
      secret: "the endpoint's Signing Secret",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'svix' },
  },
  genericHmac('hex', ['X-Signature', 'X-Webhook-Signature'], 'hex'),
  genericHmac('base64', ['X-Signature', 'X-Webhook-Signature'], 'base64'),
  genericHmac('prefixed', ['X-Hub-Signature-256', 'X-Signature', 'X-Webhook-Signature'], 'hex', 'sha256='),
];
