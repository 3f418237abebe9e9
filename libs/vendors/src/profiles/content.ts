import { bodyHmac, timedList } from '../common-schemes.js';
import { CHALLENGE_TOKEN, type ProfileData } from '../profile.js';
import { USUAL_WINDOW_S } from '../scheme.js';

export const CONTENT: readonly ProfileData[] = [
  {
    name: 'contentful_sha256',
    provider: 'contentful',
    title: 'Contentful',
    scheme: {
      algorithm: 'hmac-sha256',
      signature: { at: ['X-Contentful-Signature'], encoding: 'hex' },
      timestamp: { at: ['X-Contentful-Timestamp'], unit: 'ms', windowS: USUAL_WINDOW_S },
      signedBytes: ['method', { text: '\n' }, { canonical: 'contentful-request' }, { text: '\n' }, 'body'],
    },
    id: ['X-Contentful-Idempotency-Key'],
    type: ['X-Contentful-Topic'],
    eventHeaders: ['X-Contentful-Webhook-Name'],
    methods: ['POST', 'PUT', 'PATCH', 'GET', 'DELETE'],
    form: 'fields',
    opaqueBodies: true,
    eventTypes: [
      'ContentManagement.Entry.publish',
      'ContentManagement.Entry.unpublish',
      'ContentManagement.Entry.save',
      'ContentManagement.Asset.publish',
    ],
    setup: {
      url: 'Settings > Webhooks > Add Webhook > URL',
      secret: 'Settings > Webhooks > Settings > Enable request verification',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@contentful/node-apps-toolkit' },
    notes:
      'The path is signed, but not the host. The topic counts as signed only when the delivery lists its header as signed.',
  },
  {
    name: 'notion_sha256',
    provider: 'notion',
    title: 'Notion',
    scheme: bodyHmac('X-Notion-Signature', 'hex', 'sha256='),
    id: ['/id'],
    type: ['/type'],
    handshake: 'notion',
    eventTypes: ['page.content_updated', 'page.created', 'page.properties_updated', 'comment.created'],
    setup: {
      url: "your integration's Webhooks > Create a subscription > Webhook URL",
      secret: 'the Verify dialog of that subscription; it is the token that Notion posted to the URL',
      secretFrom: 'webhook',
    },
    confirmed: { by: 'sdk', source: '@notionhq/client' },
  },
  {
    name: 'mux_v1',
    provider: 'mux',
    title: 'Mux',
    scheme: timedList('Mux-Signature'),
    id: ['/id'],
    type: ['/type'],
    eventTypes: ['video.asset.ready', 'video.asset.errored', 'video.upload.asset_created', 'video.live_stream.active'],
    setup: {
      url: 'Settings > Webhooks > Create new webhook > URL to notify',
      secret: "the webhook's Signing secret",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@mux/mux-node' },
  },
  {
    name: 'dropbox_sha256',
    provider: 'dropbox',
    title: 'Dropbox',
    scheme: bodyHmac('X-Dropbox-Signature', 'hex'),
    handshake: { method: 'GET', at: '?challenge', pattern: CHALLENGE_TOKEN },
    sample: { list_folder: { accounts: ['dbid:example'] } },
    eventTypes: ['list_folder'],
    setup: {
      url: 'App Console > your app > Settings > Webhook URIs',
      secret: 'the App secret on the same page',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'docs', source: 'dropbox.com/developers, webhooks' },
    notes: 'A notification only says whose files changed. It has no type, and equal bytes are distinct events.',
  },
  {
    name: 'sanity_v1',
    provider: 'sanity',
    title: 'Sanity',
    scheme: {
      ...timedList('sanity-webhook-signature'),
      signature: {
        at: ['sanity-webhook-signature'],
        separator: ',',
        splitAt: /[, ]+/,
        prefix: 'v1=',
        encoding: 'base64url',
      },
      timestamp: { at: { item: 't=' }, unit: 'ms', windowS: null },
    },
    id: ['Idempotency-Key'],
    type: ['/_type', 'Sanity-Operation'],
    eventHeaders: ['Project-Id', 'Dataset', 'Document-Id', 'Transaction-Id', 'Transaction-Time', 'Webhook-Id'].map(
      (name) => `Sanity-${name}`,
    ),
    methods: ['POST', 'PUT', 'PATCH', 'GET', 'DELETE'],
    opaqueBodies: true,
    eventTypes: ['post'],
    setup: {
      url: 'Manage > your project > API > Webhooks > Create webhook > URL',
      secret: 'the Secret field of the same form',
      secretFrom: 'user',
    },
    confirmed: { by: 'sdk', source: '@sanity/webhook' },
    notes:
      "The type is the document's, where the projection keeps `_type`, and otherwise `create`, `update` or `delete`.",
  },
];
