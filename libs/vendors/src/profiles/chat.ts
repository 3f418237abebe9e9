import { bodyHmac, versionZero } from '../common-schemes.js';
import { MIB, type ProfileData } from '../profile.js';
import { USUAL_WINDOW_S } from '../scheme.js';

const META: ProfileData = {
  name: 'meta_sha256',
  provider: 'meta',
  title: 'Meta (WhatsApp, Messenger, Instagram)',
  scheme: bodyHmac('X-Hub-Signature-256', 'hex', 'sha256='),
  identity: [
    {
      by: 'body',
      stamps: [
        '/entry/0/changes/0/value/messages/0/id',
        '/entry/0/changes/0/value/statuses/0/id',
        '/entry/0/changes/0/value/message_echoes/0/id',
        '/entry/0/changes/0/value/calls/0/id',
        '/entry/0/changes/0/value/leadgen_id',
        '/entry/0/messaging/0/timestamp',
        '/entry/0/messaging/0/message/mid',
        '/entry/0/standby/0/timestamp',
      ],
      // It may be the time of sending.
      ignoring: '/entry/0/time',
    },
    { by: 'body', stamps: ['/entry/0/time'] },
  ],
  type: ['/object'],
  batch: { key: 'entry', updates: ['changes', 'messaging', 'standby'] },
  handshake: 'meta',
  maxBodyBytes: 3 * MIB,
  sample: {
    entry: [
      {
        id: '0',
        changes: [
          {
            field: 'messages',
            value: { messages: [{ id: 'wamid.sample', type: 'text', text: { body: 'A sample' } }] },
          },
        ],
      },
    ],
  },
  eventTypes: ['whatsapp_business_account', 'page', 'instagram', 'user'],
  setup: {
    url: 'App Dashboard > Webhooks > Callback URL, with the verify token that Hookwell shows',
    secret: 'App settings > Basic > App secret',
    secretFrom: 'vendor',
  },
  confirmed: { by: 'second-hand', source: 'Meta docs, webhooks getting started' },
};

export const CHAT: readonly ProfileData[] = [
  {
    name: 'slack_v0',
    provider: 'slack',
    title: 'Slack',
    scheme: versionZero('X-Slack-Signature', 'X-Slack-Request-Timestamp', USUAL_WINDOW_S),
    id: ['/event_id'],
    type: ['/event/type', '/type'],
    impliedTypes: [{ name: 'slash_commands', at: '/command' }],
    form: 'either',
    handshake: 'slack',
    // Slack shows a command's user whatever the answer holds.
    success: { status: 200, body: '' },
    sample: { type: 'event_callback' },
    eventTypes: ['app_mention', 'message', 'reaction_added', 'block_actions', 'view_submission'],
    setup: {
      url: "your app's Event Subscriptions > Request URL (also Interactivity and Slash Commands)",
      secret: 'Basic Information > App Credentials > Signing Secret',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@slack/bolt' },
    notes: 'Commands and interactions have no id. They get an empty 200; answer them through their response_url.',
  },
  {
    name: 'discord_ed25519',
    provider: 'discord',
    title: 'Discord',
    scheme: {
      algorithm: 'ed25519',
      signature: { at: ['X-Signature-Ed25519'], encoding: 'hex' },
      timestamp: { at: ['X-Signature-Timestamp'], unit: 's', windowS: null },
      signedBytes: ['timestamp', 'body'],
    },
    id: ['/id'],
    identity: [{ by: 'body', stamps: ['/event/timestamp'] }, { by: 'id' }],
    type: ['/event/type'],
    impliedTypes: [
      { name: 'APPLICATION_COMMAND', at: '/type', is: '2' },
      { name: 'MESSAGE_COMPONENT', at: '/type', is: '3' },
      { name: 'APPLICATION_COMMAND_AUTOCOMPLETE', at: '/type', is: '4' },
      { name: 'MODAL_SUBMIT', at: '/type', is: '5' },
    ],
    handshake: 'discord',
    success: { status: 204 },
    sample: { version: 1, type: 1 },
    eventTypes: ['APPLICATION_AUTHORIZED', 'APPLICATION_DEAUTHORIZED', 'ENTITLEMENT_CREATE'],
    setup: {
      url: 'Developer Portal > your application > Webhooks > Endpoint URL, or Interactions Endpoint URL',
      secret: 'General Information > Public Key (64 hex characters)',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: 'discord-interactions' },
    notes: 'An interaction is answered as deferred; follow it up with its token within 15 minutes.',
  },
  {
    name: 'zoom_v0',
    provider: 'zoom',
    title: 'Zoom',
    scheme: versionZero('x-zm-signature', 'x-zm-request-timestamp', null),
    identity: [{ by: 'body', stamps: ['/event_ts'] }],
    type: ['/event'],
    eventHeaders: ['x-zm-trackingid'],
    handshake: 'zoom',
    eventTypes: ['meeting.started', 'meeting.ended', 'meeting.participant_joined', 'recording.completed'],
    setup: {
      url: 'App Marketplace > your app > Features > Access > Event Subscriptions > Event notification endpoint URL',
      secret: 'the Secret Token on the same page',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@zoom/rivet' },
    notes: 'Retries come up to an hour later and may keep their timestamp, so there is no time rule.',
  },
  {
    name: 'twitch_eventsub',
    provider: 'twitch',
    title: 'Twitch EventSub',
    scheme: {
      algorithm: 'hmac-sha256',
      signature: { at: ['Twitch-Eventsub-Message-Signature'], prefix: 'sha256=', encoding: 'hex' },
      timestamp: { at: ['Twitch-Eventsub-Message-Timestamp'], unit: 'rfc3339', windowS: 600 },
      signedId: ['Twitch-Eventsub-Message-Id'],
      signedBytes: ['id', 'timestamp', 'body'],
    },
    id: ['Twitch-Eventsub-Message-Id'],
    type: ['/subscription/type'],
    eventHeaders: [
      'Twitch-Eventsub-Message-Type',
      'Twitch-Eventsub-Subscription-Type',
      'Twitch-Eventsub-Subscription-Version',
    ],
    handshake: 'twitch',
    sample: { event: {} },
    eventTypes: ['stream.online', 'stream.offline', 'channel.update', 'channel.follow'],
    setup: {
      url: 'transport.callback of the Create EventSub Subscription call',
      secret: 'transport.secret of the same call',
      secretFrom: 'user',
    },
    confirmed: { by: 'docs', source: 'dev.twitch.tv, handling webhook events' },
    notes:
      "The URL must be HTTPS on port 443. A revocation is an event of the subscription's type, without an `event` member.",
  },
  META,
  {
    ...META,
    name: 'whatsapp_sha256',
    provider: 'whatsapp',
    title: 'WhatsApp',
    eventTypes: ['whatsapp_business_account'],
    notes: 'The same as `meta`, under its own name.',
  },
];
