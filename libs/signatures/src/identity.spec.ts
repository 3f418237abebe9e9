import { hash } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectDelivery, inspectSigned, profileNamed } from '#test/deliveries';
import { sign } from './sign.js';

const UUID = '00000000-0000-4000-8000-000000000001';
const nowMs = Date.now();

/** Where the id is a header, each of the two gets a new one. */
function areSame(name: string, first: object | string, second: object | string): boolean {
  const [known, next] = [first, second].map((body) => eventsIn(inspectSigned(name, body, { nowMs }))[0]!.identities);
  return next!.some((identity) => known!.includes(identity));
}

const hubspot = { eventId: 1, portalId: 2, subscriptionId: 3, objectId: 4, occurredAt: 5, attemptNumber: 0 };
const xero = {
  resourceId: 'r',
  eventDateUtc: '2027-01-01T00:00:00.123',
  eventCategory: 'INVOICE',
  eventType: 'UPDATE',
};
const docusign = {
  event: 'envelope-sent',
  generatedDateTime: '2027-01-01T00:00:00.1234567Z',
  data: { envelopeId: 'e' },
};
const mailgun = { id: 'e', timestamp: 1.5 };
const push = { ref: 'refs/heads/main', before: 'a', after: 'b', repository: { pushed_at: 1 } };
const action = { callbackId: 'ap-1-2-3-0', origin: { portalId: 1 } };
const moved = { updatedRefs: [{ oldSha: 'a', newSha: 'b' }] };
const deal = (attempt: number) => ({ meta: { id: 'e', entity: 'deal', action: 'change', attempt } });
const charge = (id: string) => ({ webhook_id: 'w', data: { id } });
const order = (updated_at: number) => ({ data: { id: '1', attributes: { updated_at } } });
const whatsapp = (value: object) => ({ entry: [{ id: '1', changes: [{ field: 'messages', value }] }] });
const message = { messages: [{ id: 'wamid.1' }] };
const status = (name: string) => ({ statuses: [{ id: 'wamid.1', status: name }] });
const messenger = (time: number, timestamp: number) => ({ entry: [{ time, messaging: [{ timestamp }] }] });
const feed = (time: number) => ({ entry: [{ time, changes: [{ field: 'feed', value: { verb: 'add' } }] }] });

describe('an event’s identity', () => {
  it.each([
    ['hubspot_v3', [hubspot], [{ ...hubspot, attemptNumber: 1 }]],
    ['intercom_sha1', { id: 'n', delivery_attempts: 1 }, { id: 'n', delivery_attempts: 2 }],
    ['notion_sha256', { id: 'n', attempt_number: 1 }, { id: 'n', attempt_number: 2 }],
    ['docusign_sha256', docusign, { ...docusign, retryCount: 1 }],
    ['xero_sha256', { events: [xero], entropy: 'A' }, { events: [xero], entropy: 'B' }],
    ['mailgun_sha256', { 'event-data': mailgun }, { 'event-data': mailgun }],
    ['zoom_v0', { event: 'e', event_ts: 1 }, { event: 'e', event_ts: 1 }],
    ['github_sha256', { action: 'opened', issue: {} }, { action: 'opened', issue: {} }],
    ['github_sha256', push, push],
    ['hubspot_v3', action, action],
    ['linear_sha256', { type: 'Issue' }, { type: 'Issue' }],
    ['meta_sha256', whatsapp(message), ` ${JSON.stringify(whatsapp(message))}`],
    ['meta_sha256', messenger(1, 5), messenger(2, 5)],
    ['meta_sha256', feed(1), feed(1)],
    ['lemonsqueezy_sha256', order(1), order(1)],
    ['pipedrive_basic', deal(1), deal(2)],
    ['flutterwave_sha256', charge('a'), charge('a')],
    ['sentry_sha256', { data: { error: { event_id: 'e' } } }, { data: { error: { event_id: 'e' } } }],
  ])('makes a repeat of a retry from %s', (name, first, second) => {
    expect(areSame(name, first, second)).toBe(true);
  });

  it.each([
    ['HubSpot events with one id', 'hubspot_v3', [hubspot], [{ ...hubspot, objectId: 9 }]],
    ['Xero events of one invoice', 'xero_sha256', { events: [xero] }, { events: [{ ...xero, eventType: 'CREATE' }] }],
    [
      'Mailgun ids of different days',
      'mailgun_sha256',
      { 'event-data': mailgun },
      { 'event-data': { id: 'e', timestamp: 9 } },
    ],
    ['Zendesk triggers of one ticket', 'zendesk_sha256', { id: 42, status: 'new' }, { id: 42, status: 'open' }],
    ['HubSpot workflows that send an eventId of their own', 'hubspot_v3', { eventId: 1, n: 1 }, { eventId: 1, n: 2 }],
    ['GitHub pushes of one commit', 'github_sha256', push, { ...push, repository: { pushed_at: 2 } }],
    ['a WhatsApp message’s statuses', 'meta_sha256', whatsapp(status('sent')), whatsapp(status('read'))],
    ['equal Messenger messages', 'meta_sha256', messenger(1, 5), messenger(1, 6)],
    ['equal changes to a page', 'meta_sha256', feed(1), feed(2)],
    ['Meta updates without an id or a time', 'meta_sha256', whatsapp({ a: 1 }), whatsapp({ a: 1 })],
    ['updates of one order', 'lemonsqueezy_sha256', order(1), order(2)],
    ['an issue resolved twice', 'sentry_sha256', { data: { issue: { id: 1 } } }, { data: { issue: { id: 1 } } }],
    ['changes to one deal in version 1', 'pipedrive_basic', { meta: { id: 7 }, n: 1 }, { meta: { id: 7 }, n: 2 }],
    ['a branch that is moved to one commit twice', 'hugging_face_token', moved, moved],
    ['charges under one webhook_id', 'flutterwave_sha256', charge('a'), charge('b')],
    ['equal bytes from Sanity', 'sanity_v1', { _id: 'a' }, { _id: 'a' }],
    ['equal bytes from Nango', 'nango_sha256', { type: 'sync' }, { type: 'sync' }],
    ['equal bytes from Dropbox', 'dropbox_sha256', { list_folder: {} }, { list_folder: {} }],
    ['ids that round to one double', 'stripe_v1', '{"id":9007199254740993}', '{"id":9007199254740992}'],
    ['ids that are half a surrogate pair', 'stripe_v1', { id: '\ud800' }, { id: '\ud801' }],
    ['long ids that differ at the end', 'stripe_v1', { id: `${'x'.repeat(999)}a` }, { id: `${'x'.repeat(999)}b` }],
    ['empty ids', 'stripe_v1', { id: '' }, { id: '' }],
    ['null ids', 'intercom_sha1', { id: null }, { id: null }],
  ])('keeps apart %s', (_, name, first, second) => {
    expect(areSame(name, first, second)).toBe(false);
  });

  it.each([
    ['twilio_sha1', 'I-Twilio-Idempotency-Token'],
    ['zendesk_sha256', 'X-Zendesk-Webhook-Invocation-Id'],
  ])('from %s is its %s together with its body', (name, header) => {
    const profile = profileNamed(name);
    const identityOf = (token: string, body: string) => {
      const signed = sign(profile, 's', { url: 'https://a.example/', body: Buffer.from(body), nowMs });
      signed.headers[header] = token;
      return eventsIn(inspectDelivery(profile, 's', signed, nowMs))[0]!.identities.join();
    };
    const sent = [identityOf('a', '1'), identityOf('a', '1'), identityOf('b', '1'), identityOf('a', '2')];
    expect(sent.map((each) => sent.indexOf(each))).toEqual([0, 0, 2, 3]);
  });

  it.each([
    ['stripe_v1', { id: 'evt_1' }, ['id:"evt_1"']],
    ['github_sha256', { issue: {} }, [`id:"${UUID}"`, `body:${hash('sha256', '{"issue":{}}')}`]],
    ['github_sha256', { workflow: 'ci.yml' }, [`id:"${UUID}"`]],
    ['hubspot_v3', [hubspot], ['fields:["1","2","3",null,"5","4",null,null,null,null,null,null]']],
    ['zoom_v0', { event_ts: 1 }, [`body:${hash('sha256', '{"event_ts":1}')}`]],
    ['discord_ed25519', { id: '7', type: 2 }, ['id:"7"']],
  ])('from %s is spelled as in the markers that 0.1.0 stored', (name, body, identities) => {
    expect(eventsIn(inspectSigned(name, body, { deliveryId: UUID }))[0]!.identities).toEqual(identities);
  });
});

describe('a broker’s event', () => {
  it.each([
    ['nango_sha256', (id: string) => ({ connectionId: id })],
    ['composio_v1', (id: string) => ({ metadata: { connected_account_id: id }, data: { connection_id: 'mine' } })],
    ['composio_v1', (id: string) => ({ connection_id: id })],
  ])('from %s counts only for the connection that it names', (name, event) => {
    const scope = { upstreamConnectionId: 'mine' };
    expect(inspectSigned(name, event('mine'), scope)).toMatchObject({ events: [{}], foreign: 0, trust: 'brokered' });
    expect(inspectSigned(name, event('theirs'), scope)).toMatchObject({ events: [], foreign: 1 });
    expect(inspectSigned(name, {}, scope)).toMatchObject({ events: [], foreign: 1 });
  });
});
