import { describe, expect, it } from '@jest/globals';
import { eventsIn, inspectSigned } from '#test/deliveries';
import { MAX_BATCH_ITEMS } from './batches.js';
import { FORM_TYPE } from './forms.js';

describe('an event that names no type', () => {
  it.each([
    ['slack_v0', 'command=%2Fdeploy&text=now', 'slash_commands'],
    ['discord_ed25519', { id: '1', type: 2, data: { name: 'deploy' } }, 'APPLICATION_COMMAND'],
    ['discord_ed25519', { id: '1', type: 3 }, 'MESSAGE_COMPONENT'],
    ['discord_ed25519', { id: '1', type: 5 }, 'MODAL_SUBMIT'],
    ['discord_ed25519', { id: '1', type: 99 }, null],
    ['hubspot_v3', { objectId: 1, properties: {} }, 'workflow'],
  ])('from %s, %j, has the type %s', (name, body, eventType) => {
    const contentType = typeof body === 'string' ? FORM_TYPE : undefined;
    expect(eventsIn(inspectSigned(name, body, { contentType }))).toMatchObject([{ eventType }]);
  });
});

describe('a batch from Meta', () => {
  const split = (body: object | string) => eventsIn(inspectSigned('meta_sha256', body));
  const change = (id: string) => `{"value":{"messages":[{"id":"${id}","text":"Zo\\u00eb\\/"}]}}`;
  const entry = (id: number, ...changes: string[]) => `{ "id":${id}, "changes":[ ${changes.join(' , ')} ], "time":1 }`;
  const request = (...entries: string[]) => `{"object":"page","entry":[${entries.join()}]}\n`;

  it('becomes the requests that would have brought each update alone', () => {
    const alone = [entry(1, change('a')), entry(1, change('b')), entry(2, change('c'))].map((each) => request(each));
    const events = split(request(entry(1, change('a'), change('b')), entry(2, change('c'))));
    expect(events.map(({ body }) => body.toString())).toEqual(alone);
    expect(events).toEqual(alone.flatMap(split));
    expect(new Set(events.flatMap(({ identities }) => identities)).size).toBe(3);
  });

  it.each([
    ['no entries', { entry: [] }],
    ['an entry without a list', { entry: [{ changed_fields: ['a', 'b'] }] }],
    ['an entry with two lists', { entry: [{ changes: [1, 2], messaging: [3] }] }],
    ['an envelope too large to copy', { pad: 'x'.repeat(2000), entry: [{}, {}] }],
  ])('with %s stays whole', (_, body) => {
    expect(split(body).map((event) => event.body.toString())).toEqual([JSON.stringify(body)]);
  });

  it('is refused past the limit, counting the updates of all entries', () => {
    const half = { messaging: Array(MAX_BATCH_ITEMS / 2 + 1).fill(0) };
    expect(inspectSigned('meta_sha256', { entry: [half, half] })).toMatchObject({ status: 413 });
  });
});

describe('the secret that an old Gitea puts in its body', () => {
  const [sent, kept] = ['{ "secret": "hunter2", "ref": "a b" }', '{ "secret": "", "ref": "a b" }'];
  const form = (payload: string) => new URLSearchParams({ payload }).toString();

  it.each([
    ['JSON', sent, kept, undefined],
    ['a form', form(sent), form(kept), FORM_TYPE],
  ])('is blanked in %s', (_, body, blanked, contentType) => {
    const [event] = eventsIn(inspectSigned('gitea_sha256', body, { contentType }));
    expect([event!.body.toString(), event!.data]).toEqual([blanked, JSON.parse(kept)]);
  });
});

it('parses no large JSON in order to verify it', () => {
  const large = { pad: 'x'.repeat(2 ** 20) };
  const limits = { maxBodyBytes: 2 ** 21 };
  expect(inspectSigned('mailgun_sha256', large, limits)).toMatchObject({ kind: 'refused', verified: false });
  expect(inspectSigned('mailgun_sha256', `pad=${large.pad}`, { ...limits, contentType: FORM_TYPE }).kind).toBe(
    'events',
  );
});
