import { bodyHmac, jwtAt, timedHmac } from '../common-schemes.js';
import type { ProfileData } from '../profile.js';
import { USUAL_WINDOW_S, WHOLE_BODY } from '../scheme.js';

export const PUBLISHING: readonly ProfileData[] = [
  {
    name: 'webflow_sha256',
    provider: 'webflow',
    title: 'Webflow',
    scheme: timedHmac(
      '{timestamp}:{body}',
      { header: 'x-webflow-signature' },
      { header: 'x-webflow-timestamp', unit: 'ms' },
      USUAL_WINDOW_S,
    ),
    identity: [{ by: 'body', stamps: ['/payload/submittedAt', '/payload/lastUpdated', '/payload/publishedOn'] }],
    type: ['/triggerType'],
    eventTypes: ['form_submission', 'site_publish', 'collection_item_changed'],
    setup: {
      url: 'url of the Create Webhook call',
      secret: "the webhook's secret key, or an OAuth app's client secret",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'webflow-api' },
  },
  {
    name: 'wix_jwt',
    provider: 'wix',
    title: 'Wix',
    scheme: { ...jwtAt(WHOLE_BODY, { algorithms: ['RS256'] }), algorithm: 'rsa-sha256' },
    type: ['/eventType'],
    layers: [
      { at: WHOLE_BODY, encoding: 'jwt' },
      { at: '/data', encoding: 'json' },
    ],
    eventTypes: ['wix.ecom.v1.order_created', 'AppInstalled'],
    setup: {
      url: "your app's Webhooks > Callback URL",
      secret: 'Get Public Key on the same page',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@wix/sdk' },
    notes: 'The body is a token. Filters see its eventType, instanceId and data, which is JSON text.',
  },
  {
    name: 'squarespace_sha256',
    provider: 'squarespace',
    title: 'Squarespace',
    scheme: { ...bodyHmac('Squarespace-Signature', 'hex'), key: 'hex' },
    id: ['/id'],
    type: ['/topic'],
    eventTypes: ['order.create', 'order.update'],
    setup: {
      url: 'endpointUrl of the call that creates a webhook subscription',
      secret: 'secret in its answer',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'docs', source: 'Squarespace docs, verifying notifications' },
  },
  {
    name: 'ghost_sha256',
    provider: 'ghost',
    title: 'Ghost',
    scheme: timedHmac(
      '{body}{timestamp}',
      { header: 'X-Ghost-Signature', prefix: 'sha256=' },
      { item: 't=', unit: 'ms' },
      null,
    ),
    type: ['/event'],
    eventTypes: ['post.published'],
    setup: {
      url: 'Settings > Integrations > your integration > Add webhook > Target URL',
      secret: 'the Secret field of the same form',
      secretFrom: 'user',
    },
    confirmed: { by: 'sdk', source: 'Ghost source' },
    notes:
      'Most versions do not name the event, so give each its own source. Distinct events can have equal bytes, so repeats are admitted.',
  },
  {
    name: 'cloudinary_hash',
    provider: 'cloudinary',
    title: 'Cloudinary',
    scheme: {
      algorithm: 'hash-sha1',
      otherAlgorithm: 'hash-sha256',
      signature: { at: ['X-Cld-Signature'], encoding: 'hex' },
      timestamp: { at: ['X-Cld-Timestamp'], unit: 's', windowS: 7200 },
      signedBytes: ['body', 'timestamp'],
    },
    identity: [{ by: 'body', stamps: ['/request_id', '/timestamp'] }],
    type: ['/notification_type'],
    eventTypes: ['upload', 'delete', 'eager'],
    setup: {
      url: 'Settings > Webhook Notifications > Notification URL',
      secret: 'API Keys > the API secret that signs notifications',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'cloudinary' },
  },
  {
    name: 'cloudflare_stream_sha256',
    provider: 'cloudflare_stream',
    title: 'Cloudflare Stream',
    scheme: timedHmac('{timestamp}.{body}', { header: 'Webhook-Signature', prefix: 'sig1=' }, { item: 'time=' }, null),
    identity: [{ by: 'body', stamps: ['/modified'] }],
    type: ['/status/state'],
    eventTypes: ['ready', 'error'],
    setup: {
      url: 'notificationUrl of the call that sets the webhook',
      secret: 'secret in its answer',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'docs', source: 'Cloudflare Stream docs, using webhooks' },
  },
];
