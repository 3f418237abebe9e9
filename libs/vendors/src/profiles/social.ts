import { bodyHmac, signedText, timedHmac } from '../common-schemes.js';
import { CHALLENGE_TOKEN, type ProfileData } from '../profile.js';
import { USUAL_WINDOW_S } from '../scheme.js';

export const SOCIAL: readonly ProfileData[] = [
  {
    name: 'twitter_sha256',
    provider: 'twitter',
    title: 'X (Twitter)',
    scheme: bodyHmac('X-Twitter-Webhooks-Signature', 'base64', 'sha256='),
    identity: [
      {
        by: 'body',
        stamps: [
          '/tweet_create_events/0/id_str',
          '/direct_message_events/0/id',
          '/favorite_events/0/id',
          '/follow_events/0/created_timestamp',
        ],
      },
    ],
    handshake: {
      method: 'GET',
      at: '?crc_token',
      pattern: CHALLENGE_TOKEN,
      signAs: { member: 'response_token', encoding: 'base64', prefix: 'sha256=' },
    },
    eventTypes: ['activity'],
    setup: { url: 'url of the call that creates a webhook', secret: "the app's consumer secret", secretFrom: 'vendor' },
    confirmed: { by: 'docs', source: 'X docs, securing webhooks' },
    notes: 'The URL must be HTTPS, without a port.',
  },
  {
    name: 'linkedin_sha256',
    provider: 'linkedin',
    title: 'LinkedIn',
    scheme: { ...bodyHmac('X-LI-Signature', 'hex'), signedBytes: signedText('hmacsha256={body}') },
    id: ['/notificationId'],
    type: ['/type'],
    handshake: {
      method: 'GET',
      at: '?challengeCode',
      pattern: /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i,
      echoAs: 'challengeCode',
      signAs: { member: 'challengeResponse', encoding: 'hex' },
    },
    eventTypes: ['LEAD_ACTION', 'ORGANIZATION_SOCIAL_ACTION_NOTIFICATIONS'],
    setup: { url: "your app's Webhooks tab", secret: 'Auth > Client Secret', secretFrom: 'vendor' },
    confirmed: { by: 'second-hand', source: "other receivers' notes; learn.microsoft.com for the handshake" },
  },
  {
    name: 'tiktok_sha256',
    provider: 'tiktok',
    title: 'TikTok',
    scheme: timedHmac(
      '{timestamp}.{body}',
      { header: 'TikTok-Signature', prefix: 's=' },
      { item: 't=' },
      USUAL_WINDOW_S,
    ),
    identity: [{ by: 'body', stamps: ['/create_time'] }],
    type: ['/event'],
    eventTypes: ['video.publish.completed', 'authorization.removed'],
    setup: { url: "your app's Webhooks > Callback URL", secret: "the app's client secret", secretFrom: 'vendor' },
    confirmed: { by: 'docs', source: 'developers.tiktok.com, check the signature' },
    notes: 'Not for TikTok Shop, which signs otherwise.',
  },
  {
    name: 'discourse_sha256',
    provider: 'discourse',
    title: 'Discourse',
    scheme: bodyHmac('X-Discourse-Event-Signature', 'hex', 'sha256='),
    type: ['X-Discourse-Event', 'X-Discourse-Event-Type'],
    eventHeaders: ['X-Discourse-Event-Id', 'X-Discourse-Instance'],
    eventTypes: ['post_created', 'topic_created', 'user_created'],
    setup: {
      url: 'Admin > API > Webhooks > Payload URL, as JSON',
      secret: 'the Secret field of the same form',
      secretFrom: 'user',
    },
    confirmed: { by: 'sdk', source: 'Discourse source' },
    notes: 'Its event id is new on a retry, and distinct events can have equal bytes, so repeats are admitted.',
  },
];
