import { bodyHmac, standardWebhooks } from '../common-schemes.js';
import type { ProfileData } from '../profile.js';

export const BROKERS: readonly ProfileData[] = [
  {
    name: 'nango_sha256',
    provider: 'nango',
    title: 'Nango',
    scheme: bodyHmac('X-Nango-Hmac-Sha256', 'hex'),
    type: ['/type'],
    upstreamId: ['/connectionId'],
    eventTypes: ['sync', 'auth', 'forward'],
    setup: {
      url: 'Environment Settings > Webhooks > Primary URL',
      secret: "the environment's webhook signing key",
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@nangohq/node' },
    notes: 'Distinct events can have equal bytes, so repeats are admitted. Nango retries for only a second.',
  },
  {
    name: 'composio_v1',
    provider: 'composio',
    title: 'Composio',
    scheme: standardWebhooks('webhook', 'text'),
    id: ['webhook-id'],
    type: ['/type', '/trigger_name'],
    // Payload versions 3, 1 and 2, then the events about a connection itself.
    upstreamId: [
      '/metadata/connected_account_id',
      '/connection_id',
      '/data/connection_nano_id',
      '/data/connection_id',
      '/data/id',
    ],
    eventTypes: ['composio.trigger.message'],
    setup: {
      url: 'Project Settings > Webhook > URL',
      secret: 'the webhook secret on the same page',
      secretFrom: 'vendor',
    },
    confirmed: { by: 'sdk', source: '@composio/core' },
  },
];
