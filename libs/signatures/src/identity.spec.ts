import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectSigned } from '#test/deliveries';

function areSame(name: string, first: object | string, second: object | string): boolean {
  const [known, next] = [first, second].map((body) => eventsIn(inspectSigned(name, body))[0]!.identities);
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

describe('an event’s identity', () => {
  it.each([
    ['hubspot_v3', [hubspot], [{ ...hubspot, attemptNumber: 1 }]],
    ['intercom_sha1', { id: 'n', delivery_attempts: 1 }, { id: 'n', delivery_attempts: 2 }],
    ['notion_sha256', { id: 'n', attempt_number: 1 }, { id: 'n', attempt_number: 2 }],
    ['docusign_sha256', docusign, { ...docusign, retryCount: 1 }],
    ['xero_sha256', { events: [xero], entropy: 'A' }, { events: [xero], entropy: 'B' }],
    ['mailgun_sha256', { 'event-data': mailgun }, { 'event-data': mailgun }],
    ['zoom_v0', { event: 'e', event_ts: 1 }, { event: 'e', event_ts: 1 }],
    ['github_sha256', { zen: 'under two ids' }, { zen: 'under two ids' }],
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
