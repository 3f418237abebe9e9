import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { addSource } from '#libs/client/sources';
import { compileSender, type SenderDefinition } from '#libs/vendors';
import { copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { Sandbox } from '#test/cli';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newWorkspace, type Workspace } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const browser = useBrowser(stack);
const newTarget = useTargets();
const sandbox = await Sandbox.create();
afterAll(() => sandbox.dispose());

const SECRET = 'acme:5e1f0c77aa';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const ACME = {
  verify: {
    type: 'hmac',
    algorithm: 'sha512',
    header: 'X-Acme-Mac',
    prefix: 'v1=',
    encoding: 'base64',
    signed: '{timestamp}.{body}',
    timestamp: { header: 'X-Acme-Time' },
  },
  id: { header: 'X-Acme-Id' },
  type: { pointer: '/event' },
} satisfies SenderDefinition;

function signed(body: string, id: string, timeS = Math.floor(Date.now() / 1000)) {
  const mac = createHmac('sha512', SECRET).update(`${timeS}.${body}`).digest('base64');
  return {
    method: 'POST',
    body,
    headers: { 'X-Acme-Mac': `v1=${mac}`, 'X-Acme-Time': String(timeS), 'X-Acme-Id': id },
  };
}

function pasted(): string {
  const { headers, body } = signed('{"event":"order.paid"}', 'e1', 1_700_000_000);
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return ['POST /hook HTTP/1.1', ...lines, '', body, ''].join('\r\n');
}

async function sourceOf(ws: Workspace, provider: string, body: SenderDefinition, routine: object) {
  await ws.api.call('putSender', { provider, body });
  const { url, at } = await addSource(ws.api, {
    profile: compileSender(provider, body),
    publicUrl: stack.gatewayUrl,
    connection: { connector: provider },
    obtainSecret: () => SECRET,
    routine: false,
  });
  const { connection_id, subscription_id } = at;
  const trigger = { type: 'subscription', connection_id, subscription_id } as const;
  const { routine_id } = await ws.api.call('createRoutine', { body: { name: provider, trigger, ...routine } });
  return { url, connection_id, routine_id };
}

it('verifies by a definition in its own workspace, follows a change, and reads its bodies after it is gone', async () => {
  const [ws, other] = [await newWorkspace(stack), await newWorkspace(stack)];
  const filters = [{ header: 'X-Acme-Id', op: 'exists', value: true }];
  const { url, connection_id } = await sourceOf(ws, 'custom_acme', ACME, {
    target: { type: 'pull' },
    filters,
    instruction: 'Ship it.',
  });
  expect((await ws.request('GET', '/profiles/custom_acme')).body).toMatchObject({
    ...ACME,
    trust: 'fresh',
    spec: { signature_profile: 'custom_acme' },
  });
  expect((await other.request('GET', '/profiles')).body).toEqual({ profiles: [] });
  expect((await other.request('POST', '/connections', { connector: 'custom_acme' })).status).toBe(400);
  expect((await ws.request('PUT', '/profiles/github', ACME)).status).toBe(400);

  const form = signed('event=order.paid&city=Z%C3%BCrich', 'e1');
  const status = async (request: RequestInit) => (await fetch(url, request)).status;
  for (const _try of [1, 2]) expect(await status({ ...form, headers: { ...form.headers, ...FORM } })).toBe(200);
  expect(await status({ ...form, body: 'event=forged' })).toBe(401);
  expect(await status(signed('{}', 'e2', 1_700_000_000))).toBe(401);
  const [receipt] = await ws.receipts(1);
  const { evidence } = await ws.api.call('readReceipt', { receipt_id: receipt!.receipt_id });
  expect(evidence).toMatchObject({ delivery_id: 'e1', event_type: 'order.paid', trust: 'fresh' });

  const put = async (body: object) => (await ws.request('PUT', '/profiles/custom_acme', body)).status;
  const keep = async (name: string) =>
    (await ws.request('PATCH', `/connections/${connection_id}`, { keep_headers: [name] })).status;
  expect([await keep('x-acme-mac'), await keep('X-Pass')]).toEqual([400, 200]);
  expect(await put({ ...ACME, verify: { type: 'token', header: 'X-Pass' } })).toBe(409);
  expect(await put({ ...ACME, verify: { ...ACME.verify, signed: '{url}{body}' } })).toBe(409);
  expect(await put({ verify: ACME.verify })).toBe(409);
  expect(await put({ ...ACME, verify: { type: 'basic' } })).toBe(200);
  expect(await status(signed('{}', 'e3'))).toBe(401);

  expect((await ws.request('DELETE', '/profiles/custom_acme')).status).toBe(409);
  await ws.api.call('deleteConnection', { connection_id });
  expect(await ws.request('DELETE', '/profiles/custom_acme')).toEqual({ status: 200, body: { profiles: [] } });
  const { runs } = await ws.api.call('claimRuns', { body: { wait_s: 10 } });
  expect(runs[0]!.prompt).toContain('Zürich');
});

it.each([
  [{ type: 'token', header: 'X-Pass', prefix: 'Key ' }, 'PUT', { 'X-Pass': `Key ${SECRET}` }, ''],
  [{ type: 'token', query: 'pass' }, 'GET', {}, `&pass=${encodeURIComponent(SECRET)}`],
  [{ type: 'basic' }, 'DELETE', { Authorization: `Basic ${btoa(SECRET)}` }, ''],
] as const)('takes %j by %s, and passes the credential on to nobody', async (verify, method, headers, query) => {
  const [ws, target] = [await newWorkspace(stack), await newTarget()];
  const definition = { verify, methods: [method], type: { header: 'X-Kind' } };
  const { url } = await sourceOf(ws, 'custom_plain', definition, { target: { type: 'http', url: target.url } });
  expect((await fetch(`${url}?a=1`, { method })).status).toBe(401);
  expect((await fetch(`${url}?a=1${query}`, { method, headers: { ...headers, 'X-Kind': 'ping' } })).status).toBe(200);
  const [hit] = await target.got(1);
  expect([hit!.url, hit!.headers['x-kind']]).toEqual(['/hook?a=1', 'ping']);
  expect(JSON.stringify([hit!.headers, await ws.receipts(1), stack.logs])).not.toMatch(/5e1f0c77aa|YWNtZTo1/);
});

it('signs for a target as the sender does at the time, and is kept while a routine does', async () => {
  const [ws, target] = [await newWorkspace(stack), await newTarget()];
  const routine = { target: { type: 'http', url: target.url, sign_as: 'custom_acme', signing_secret: 'c0ffee' } };
  await expect((await ws.subscribe()).routine(routine)).rejects.toThrow('sign_as');
  const { url, connection_id, routine_id } = await sourceOf(ws, 'custom_acme', ACME, routine);
  await fetch(url, signed('{}', 'e1'));
  const [{ headers }] = await target.got(1);
  const mac = createHmac('sha512', 'c0ffee').update(`${String(headers['x-acme-time'])}.{}`);
  expect([headers['x-acme-mac'], headers['x-acme-id']]).toEqual([`v1=${mac.digest('base64')}`, 'e1']);

  await ws.api.call('putSender', {
    provider: 'custom_acme',
    body: { verify: { type: 'hmac', header: 'X-New', key: 'hex' } },
  });
  await ws.api.call('testRoutine', { routine_id, body: {} });
  const hit = (await target.got(2))[1]!;
  expect(hit.headers['x-new']).toBe(createHmac('sha256', Buffer.from('c0ffee', 'hex')).update(hit.body).digest('hex'));
  await ws.api.call('deleteConnection', { connection_id });
  expect((await ws.request('PUT', '/profiles/custom_acme', { verify: { type: 'basic' } })).status).toBe(409);
  expect((await ws.request('DELETE', '/profiles/custom_acme')).status).toBe(409);
});

it('is worked out from a sample, applied, sent to, rotated and pruned at the command line', async () => {
  const ws = await newWorkspace(stack);
  Object.assign(sandbox.env, {
    HOOKWELL_URL: stack.apiUrl,
    HOOKWELL_TOKEN: stack.operatorToken,
    HOOKWELL_WORKSPACE: ws.id,
    HOOKWELL_SECRET: SECRET,
  });
  const sample = join(sandbox.dir, 'request.txt');
  writeFileSync(sample, pasted());
  const found = await sandbox.run(['senders', 'try', sample]);
  const input = `${found.stdout.replace('sha512', 'sha1')}methods: [PUT]\n`;
  expect(await sandbox.json(['senders', 'put', 'acme', '-'], { input })).toMatchObject({ provider: 'custom_acme' });
  const tried = await sandbox.run(['senders', 'try', sample, '--sender', 'acme']);
  expect([tried.code, tried.stdout]).toEqual([1, expect.stringContaining('Set verify.algorithm to "sha512"')]);

  await sandbox.json(['add', 'custom_acme']);
  expect(await sandbox.json(['send', 'custom_acme'])).toMatchObject({ status: 200 });
  await sandbox.json(['rotate', 'custom_acme'], { env: { HOOKWELL_SECRET: 'another' } });

  const exported = (await sandbox.run(['export'])).stdout;
  const apply = async (text: string, ...more: string[]) => {
    const { changes } = await sandbox.json(['apply', '-', ...more], { input: text, env: { ACME_SECRET: SECRET } });
    return changes.map(({ action, kind }: any) => `${action} ${kind}`);
  };
  expect(await apply(exported.replace('sha1', 'sha512'))).toEqual(['update sender']);
  const elsewhere = ['--workspace', (await newWorkspace(stack)).id];
  expect(await apply(exported, ...elsewhere)).toEqual(['create sender', 'create source', 'create routine']);
  const filteringOn = (header: string) =>
    JSON.stringify({
      senders: [{ name: 'custom_acme', verify: { type: 'basic' }, type: { header } }],
      sources: [{ name: 'acme', vendor: 'custom_acme' }],
      routines: [
        {
          name: 'paid',
          trigger: { type: 'subscription', source: 'acme' },
          filters: [{ header, value: 'paid' }],
          target: { type: 'stream' },
        },
      ],
    });
  const third = ['--workspace', (await newWorkspace(stack)).id];
  await apply(filteringOn('X-Old'), ...third);
  expect(await apply(filteringOn('X-New'), ...third)).toEqual([
    'update source',
    'update sender',
    'update routine',
    'update source',
  ]);
  expect(await apply(filteringOn('X-New'), ...third)).toEqual([]);
  expect(await apply('{senders: [], sources: [], routines: []}', '--prune', '--yes')).toEqual([
    'delete routine',
    'delete source',
    'delete sender',
  ]);
});

it('is worked out from a sample in the browser, which sends the secret nowhere, and is then a vendor', async () => {
  const ws = await newWorkspace(stack);
  const page = await browser.open(ws.api, '/sources/new');
  const sent: string[] = [];
  page.on('request', (request) => sent.push(request.url() + request.postData()));
  await page.getByRole('link', { name: 'define a sender of your own' }).click();
  await fill(page, 'Name', 'acme');
  await fill(page, 'Event type', '/event');
  await press(page, 'Save');
  await expectText(page, '“Header” must be a name');
  await fill(page, 'Sample request', pasted());
  await fill(page, 'Its secret', SECRET);
  await press(page, 'Try it');
  await press(page, 'Use these settings');
  await press(page, 'Try it');
  await expectText(page, 'The sample verifies.', 'Its type is "order.paid".');
  await press(page, 'Save');

  await press(page, 'acme');
  await press(page, 'Get its URL');
  await fill(page, 'Secret', SECRET);
  await press(page, 'Seal and save');
  await expectText(page, 'The secret is sealed', 'X-Acme-Mac');
  expect((await fetch(await copyable(page, 'URL'), signed('{}', 'e1'))).status).toBe(200);
  expect(sent.join()).not.toContain(SECRET);
});
