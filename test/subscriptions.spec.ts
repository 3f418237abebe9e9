import { describe, expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { Bucket } from '#libs/jetstream';
import { DAY_MS, HOUR_MS } from '#libs/model';
import { findProfile } from '#libs/vendors';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();
const NOT_ALLOWED = { status: 400, body: { detail: 'webhook configuration is not allowed' } };
const at = (ms) => new Date(ms).toISOString();
const bytes = (count) => Buffer.alloc(count, 1).toString('base64');

async function setUp(profile?, connection?) {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe(profile, connection);
  const list = `/connections/${source.at.connection_id}/webhooks`;
  const put = (document) => workspace.request('PUT', `${list}/${document.subscription_id}`, document);
  const rotate = (current_key, overlap_s) =>
    workspace.request('POST', `${list}/wsub_main/rotate`, { current_key, overlap_s });
  const statusWith = async (secret) => (await post(source.sample({}, secret))).status;
  return { workspace, source, list, put, rotate, statusWith };
}

it('lists a subscription without its key material', async () => {
  const { workspace, list, put } = await setUp();
  const current_key = {
    ...(await workspace.key('s', '2026-09')),
    not_before: '2026-09-01T00:00:00Z',
    not_after: '2026-09-30T02:00:00+02:00',
  };
  const spec = {
    signature_profile: 'github_sha256',
    header: 'X-Hub-Signature-256',
    timestamp_tolerance_s: 300,
    event_types: ['issues', 'issue_comment', 'pull_request', 'repository'],
    provider_event_id: { header: 'X-GitHub-Delivery', source: 'response_header' },
  };

  const answer = await put({ subscription_id: 'wsub_github.pushes', spec, current_key });

  expect(answer.status).toBe(200);
  expect(answer.body.subscriptions).toHaveLength(2);
  expect(answer.body.subscriptions[0]).toEqual({
    subscription_id: 'wsub_github.pushes',
    notification_url: null,
    spec,
    current_key: { version: '2026-09', not_before: '2026-09-01T00:00:00Z', not_after: '2026-09-30T00:00:00Z' },
    previous_key: null,
  });
  expect(await workspace.request('GET', list)).toEqual(answer);
});

describe('a document that breaks a rule gets the one message and changes nothing', () => {
  const now = Date.now();
  let shared;
  const previous = (d, more) =>
    (d.previous_key = {
      ...d.current_key,
      version: 'k0',
      not_before: at(now - DAY_MS),
      not_after: at(now + HOUR_MS),
      ...more,
    });
  const breaks: Record<string, (document: any) => unknown> = {
    'an unknown property': (d) => (d.extra = 1),
    'an unknown property in a credential': (d) => (d.current_key.credential.plaintext = 'x'),
    'a property named constructor': (d) => (d.current_key.constructor = 1),
    'an id without its prefix': (d) => (d.subscription_id = 'github'),
    'an id of 129 characters': (d) => (d.subscription_id = 'wsub_'.padEnd(129, 'a')),
    'no spec': (d) => delete d.spec,
    'an unknown profile': (d) => (d.spec.signature_profile = 'md5'),
    "another vendor's profile": (d) => (d.spec = findProfile('nango_sha256')!.spec),
    'another tolerance': (d) => (d.spec.timestamp_tolerance_s = 301),
    'fewer event types': (d) => d.spec.event_types.pop(),
    'a key in a list': (d) => (d.current_key = [d.current_key]),
    'an unsafe version': (d) => (d.current_key.version = 'a b'),
    'an empty window': (d) => (d.current_key.not_after = d.current_key.not_before),
    'a window over 30 days': (d) => (d.current_key.not_after = at(now + 30 * DAY_MS + 1)),
    'a time without a zone': (d) => (d.current_key.not_before = at(now).slice(0, -1)),
    'the 30th of February': (d) =>
      Object.assign(d.current_key, { not_before: '2026-02-30T00:00:00Z', not_after: '2026-03-09T00:00:00Z' }),
    'another scheme': (d) => (d.current_key.credential.scheme.type = 'basic'),
    'a long last4': (d) => (d.current_key.credential.last4 = '12345'),
    'a ciphertext of 27 bytes': (d) => (d.current_key.credential.ciphertext_b64 = bytes(27)),
    'a wrapped key of 16,385 bytes': (d) => (d.current_key.credential.dek_wrapped_b64 = bytes(16385)),
    'a ciphertext that is not base64': (d) => (d.current_key.credential.ciphertext_b64 = '!'.repeat(40)),
    'two keys of one version': (d) => previous(d, { version: 'k1' }),
    'a previous key that starts with the current one': (d) => previous(d, { not_before: at(now) }),
    'a previous key that outlives the current one': (d) =>
      previous(d, {}) && (d.current_key.not_after = at(now + 1000)),
    'an overlap over 24 hours': (d) => previous(d, { not_after: at(now + DAY_MS + 1) }),
    ...Object.fromEntries(
      [
        'http://a.example/',
        'https://u@a.example/',
        'https://a.example/?',
        'https://a.example/#x',
        'https://a.example/\n',
        'https://a.example/'.padEnd(2049, 'a'),
      ].map((url) => [`the URL ${JSON.stringify(url.slice(0, 24))}`, (d) => (d.notification_url = url)]),
    ),
  };

  async function sound() {
    shared ??= await setUp();
    const current_key = await shared.workspace.key('secret', 'k1', now);
    return JSON.parse(JSON.stringify({ ...shared.source.document, subscription_id: 'wsub_new', current_key }));
  }

  it.each(Object.keys(breaks))('%s', async (name) => {
    const document = await sound();
    breaks[name](document);
    expect(await shared.put(document)).toEqual(NOT_ALLOWED);
    expect((await shared.workspace.request('GET', shared.list)).body.subscriptions).toHaveLength(1);
  });

  it.each(['', '{', 'null', '[]', '['.repeat(50_000) + ']'.repeat(50_000), Buffer.from([0xff, 0xfe])])(
    'a body that is no document (%#)',
    async (body) => {
      await sound();
      expect(await shared.workspace.request('PUT', `${shared.list}/wsub_new`, body)).toEqual(NOT_ALLOWED);
    },
  );

  it('an id that differs from the path', async () => {
    const document = await sound();
    expect(await shared.workspace.request('PUT', `${shared.list}/wsub_other`, document)).toEqual(NOT_ALLOWED);
  });

  it('while one at every limit is taken, also with a byte-order mark', async () => {
    const document = await sound();
    Object.assign(document, {
      subscription_id: 'wsub_'.padEnd(128, 'a'),
      notification_url: 'https://a.example/'.padEnd(2048, 'a'),
    });
    Object.assign(document.current_key.credential, { ciphertext_b64: bytes(28), dek_wrapped_b64: bytes(16384) });
    previous(document, { not_after: at(now + DAY_MS) });
    const path = `${shared.list}/${document.subscription_id}`;
    expect((await shared.workspace.request('PUT', path, `\ufeff${JSON.stringify(document)}`)).status).toBe(200);
  });
});

it('refuses a body over 128 KiB, but only after authorizing', async () => {
  const { workspace, list, source } = await setUp();
  const { token } = await workspace.api.call('createToken', { body: { name: 'v', role: 'viewer' } });
  const send = (size, as?) =>
    workspace.request('PUT', `${list}/wsub_main`, JSON.stringify(source.document).padEnd(size), as);

  expect((await send(131_072)).status).toBe(200);
  expect(await send(131_073)).toEqual({ status: 413, body: { detail: 'webhook configuration is too large' } });
  expect([(await send(131_073, null)).status, (await send(131_073, token)).status]).toEqual([401, 403]);
  expect(await workspace.request('PUT', '/connections/conn_none/webhooks/wsub_a', '{')).toEqual({
    status: 404,
    body: { detail: 'connection not found' },
  });
});

it('holds 16 subscriptions, even when writes race through two replicas', async () => {
  const { workspace, list, source, put } = await setUp();
  const other = await stack.replica(['subscriptions']);
  const statuses = await Promise.all(
    Array.from({ length: 20 }, async (_, index) => {
      const body = JSON.stringify({ ...source.document, subscription_id: `wsub_${index}` });
      const url = `${index % 2 ? stack.apiUrl : other.apiUrl}/api/v1/workspaces/${workspace.id}${list}/wsub_${index}`;
      return (await fetch(url, { method: 'PUT', body, headers: { authorization: `Bearer ${stack.operatorToken}` } }))
        .status;
    }),
  );
  await other.stop();

  expect(statuses.sort((a, b) => a - b)).toEqual([...Array(15).fill(200), ...Array(5).fill(400)]);
  expect((await put(source.document)).body.subscriptions).toHaveLength(16);
});

it('needs the URL where the vendor signs it, and a connection of the right kind', async () => {
  const { workspace, source, put } = await setUp('square_sha256');
  expect(await put({ ...source.document, subscription_id: 'wsub_b', notification_url: null })).toEqual(NOT_ALLOWED);
  for (const kind of [{ custody: 'customer' }, { target: 'mcp' }, { broker: 'nango', upstream_connection_id: 'a' }]) {
    await expect(workspace.subscribe('github_sha256', kind as any)).rejects.toThrow(NOT_ALLOWED.body.detail);
  }
  for (const body of [
    { connector: 'nobody' },
    { connector: 'slack', broker: 'nango' },
    { connector: 'slack', broker: 'nango', upstream_connection_id: 'a b' },
  ]) {
    expect((await workspace.request('POST', '/connections', body)).status).toBe(400);
  }
});

it('lets a replacement shorten a key, and change nothing else about it', async () => {
  const { workspace, source, put } = await setUp('square_sha256');
  const { document } = source;
  const withKey = (more) => put({ ...document, current_key: { ...document.current_key, ...more } });
  const shortened = at(Date.now() + DAY_MS);

  expect((await withKey({ not_after: shortened })).status).toBe(200);
  expect(await withKey({})).toEqual(NOT_ALLOWED);
  expect(await withKey({ not_after: shortened, not_before: at(Date.now()) })).toEqual(NOT_ALLOWED);
  expect(await withKey({ not_after: shortened, credential: (await workspace.key(source.secret)).credential })).toEqual(
    NOT_ALLOWED,
  );
  const next = { ...document, current_key: await workspace.key('next', 'k2') };
  expect(await put({ ...next, notification_url: 'https://other.example/' })).toEqual(NOT_ALLOWED);
  expect((await put(next)).status).toBe(200);
  expect(await put(document)).toEqual(NOT_ALLOWED);
});

it('verifies with both keys during an overlap made by PUT, and with the new one alone afterwards', async () => {
  const { workspace, source, put, statusWith } = await setUp();
  const current_key = await workspace.key('next', 'k2', Date.now());
  const previous_key = { ...source.document.current_key, not_after: at(Date.now() + HOUR_MS) };

  await put({ ...source.document, current_key, previous_key });
  expect([await statusWith(source.secret), await statusWith('next')]).toEqual([200, 200]);
  await put({ ...source.document, current_key });
  expect([await statusWith(source.secret), await statusWith('next')]).toEqual([401, 200]);

  const read = ({ receipt_id }) => workspace.api.call('readReceipt', { receipt_id });
  const receipts = await Promise.all((await workspace.receipts(3)).map(read));
  expect(receipts.map(({ evidence }) => evidence.key_version)).toEqual(['k2', 'k2', 'k1']);
});

it('carries the stored key over on the rotate route, for the overlap only', async () => {
  const { workspace, source, rotate, statusWith } = await setUp();
  const startMs = Date.now() - 10_000;

  const { body } = await rotate(await workspace.key('second', 'k2', startMs), 3600);
  expect(Date.parse(body.subscriptions[0].previous_key.not_after)).toBe(startMs + HOUR_MS);
  expect([await statusWith(source.secret), await statusWith('second')]).toEqual([200, 200]);

  expect(await rotate(await workspace.key('third', 'k1', Date.now()), 0)).toEqual(NOT_ALLOWED);
  expect(await rotate(await workspace.key('third', 'k3', Date.now()), 86_401)).toEqual(NOT_ALLOWED);
  await rotate(await workspace.key('third', 'k3', Date.now()), 0);
  expect([await statusWith(source.secret), await statusWith('second'), await statusWith('third')]).toEqual([
    401, 401, 200,
  ]);
});

it('cannot use a credential that was sealed for another workspace', async () => {
  const { source, put, statusWith, workspace } = await setUp();
  await put({ ...source.document, current_key: await (await newWorkspace(stack)).key('stolen', 'k2') });
  expect(await statusWith('stolen')).toBe(503);
  await workspace.refusal('key_unreadable');
});

it('ends a deleted subscription at once, erases its keys, and keeps the trail', async () => {
  const { workspace, source, list, statusWith } = await setUp();
  const secrets = () => stack.sql('SELECT 1 FROM subscriptions.secrets WHERE owner LIKE $1', [`%${workspace.id}%`]);
  expect(await secrets()).toHaveLength(1);

  expect(await workspace.request('DELETE', `${list}/wsub_main`)).toEqual({ status: 200, body: { subscriptions: [] } });

  expect(await statusWith(source.secret)).toBe(404);
  expect(await secrets()).toEqual([]);
  expect((await workspace.request('DELETE', `${list}/wsub_main`)).status).toBe(404);
  const first = await workspace.api.call('listAuditEvents', { query: { limit: 2 } });
  const rest = await workspace.api.call('listAuditEvents', { query: { limit: 2, cursor: first.next_cursor! } });
  expect([...first.audit_events, ...rest.audit_events].map(({ action }) => action)).toEqual([
    'webhook.delete',
    'webhook.configure',
    'connection.create',
    'workspace.create',
  ]);
  expect(first.audit_events[0]).toMatchObject({ ...source.at, actor: { role: 'operator' } });
  expect(rest.next_cursor).toBeNull();
});

it('lists every connection with its subscriptions in one answer', async () => {
  const workspace = await newWorkspace(stack);
  const { api } = workspace;
  const { at, document } = await workspace.subscribe();
  const subscription_id = 'wsub_another';
  await api.call('putSubscription', { ...at, subscription_id, body: { ...document, subscription_id } });
  const bare = await api.call('createConnection', { body: { connector: 'stripe' } });
  expect((await api.call('listSources', {})).sources).toEqual([
    { ...(await api.call('readConnection', at)), ...(await api.call('listSubscriptions', at)) },
    { ...bare, subscriptions: [] },
  ]);
});

it("deletes a connection's subscriptions with it", async () => {
  const { workspace, source, statusWith } = await setUp();
  expect(await workspace.api.call('deleteConnection', source.at)).toEqual({ connections: [] });
  expect(await statusWith(source.secret)).toBe(404);
  expect(await stack.sql('SELECT 1 FROM subscriptions.secrets WHERE owner LIKE $1', [`%${workspace.id}%`])).toEqual([]);
});

it('takes a null upstream_id for an absent one', async () => {
  const workspace = await newWorkspace(stack);
  const { at, document } = await workspace.subscribe();
  const path = `/connections/${at.connection_id}/webhooks/${at.subscription_id}`;
  const spec = { ...document.spec, upstream_id: null };
  expect((await workspace.request('PUT', path, { ...document, spec })).status).toBe(200);
});

it('has each of many writes at once, through two replicas, obeyed when it answers', async () => {
  const workspace = await newWorkspace(stack);
  const other = await stack.replica(['subscriptions'], { HOOKWELL_PUBLIC_URL: stack.gatewayUrl });
  const clients = [
    workspace.api,
    new ApiClient({ url: other.apiUrl, token: stack.operatorToken, workspaceId: workspace.id }),
  ];

  const statuses = await Promise.all(
    Array.from({ length: 24 }, async (_, index) =>
      (await webhookRoutine({ ...workspace, api: clients[index % 2]! })).status(),
    ),
  );

  await other.stop();
  expect(statuses).toEqual(Array(24).fill(202));
  expect((await workspace.api.call('listRoutines', {})).routines).toHaveLength(24);
});

it('stores no entry of a publication that is behind, even one that meets the sequence it would have had', async () => {
  const bucket = new Bucket({ connection: stack.nats } as any, 'FENCED', 1);
  await (await stack.nats.jetstreamManager()).streams.add({ name: 'KV_FENCED', subjects: ['$KV.FENCED.>'] });
  const entries = (value: string) => ['a', 'b', 'c'].map((key) => [key, value] as const);
  expect(await bucket.putAll(entries('new'), 0)).toBe(3);
  await expect(bucket.putAll(entries('stale'), 2)).rejects.toThrow('did not confirm');
  expect(await bucket.putAll(entries('newer'), 3)).toBe(6);
});
