import { once } from 'node:events';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { freePort } from '#cli/servers';
import { Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { TestRelay, TOKENS } from '#test/relay';
import { webhookRoutine } from '#test/routines';
import { Stack } from '#test/stack';
import { tcpProxy } from '#test/tcp-proxy';
import { newVendor, postChunks, withHeaders } from '#test/vendor';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const stack = new Stack();
const relay = new TestRelay();
const BEHIND_PROXY = { HOOKWELL_TRUSTED_PROXIES: '127.0.0.1' };
let workspace: Workspace;
let routine: Awaited<ReturnType<typeof webhookRoutine>>;

const relayed = (url: string, account = 'alice') => url.replace(stack.gatewayUrl, `${relay.url}/to/${account}`);
const routineUrl = async () => (await workspace.api.call('readRoutine', { routine_id: routine.routine_id })).url;
const gatewayUrl = async () => (await workspace.api.call('readInfo', {})).gateway_url;

beforeAll(async () => {
  relay.port = await freePort();
  await stack.open({ HOOKWELL_RELAY_URL: relay.url, HOOKWELL_RELAY_TOKEN: TOKENS.alice });
  workspace = await newWorkspace(stack);
  routine = await webhookRoutine(workspace);
});

afterAll(async () => {
  await stack.close();
  await relay.stop();
});

it('is ready without its relay, and has URLs once it has registered', async () => {
  await eventually(async () => expect((await fetch(`${stack.gatewayUrl}/readyz`)).status).toBe(200));
  expect([await routineUrl(), await gatewayUrl()]).toEqual([null, null]);
  await relay.start(BEHIND_PROXY);
  await eventually(async () => expect(await gatewayUrl()).toBe(`${relay.url}/to/alice`));
  expect(await routineUrl()).toMatch(`${relay.url}/to/alice/routines/`);
});

it("answers at a routine's URL as the gateway does, and 503 where the route is unknown", async () => {
  const url = (await routineUrl())!;
  const event = { type: 'deployment.completed' };
  const statuses = [
    await routine.status(event, { url, id: 'one' }),
    await routine.status(event, { url, id: 'one' }),
    await routine.status('{', { url }),
    await routine.status(event, { url, secret: 'wrong' }),
    (await fetch(url)).status,
    await routine.status({ ...event, data: 'x'.repeat(70_000) }, { url }),
    await routine.status(event, { url, headers: { 'Content-Type': 'text/plain' } }),
    await routine.status(event, { url: `${url}0` }),
    await routine.status(event, { url: url.replace('/alice/', '/bob/') }),
  ];
  expect(statuses).toEqual([202, 200, 400, 401, 404, 413, 415, 503, 503]);
});

it('verifies, admits and refuses a relayed delivery as a direct one', async () => {
  const github = await newVendor(stack, 'github_sha256');
  const body = '{ "zen":\t"caf\u00e9 \\u00e9",\r\n"hook_id": 1, "hook": {} }';
  const delivery = github.signed(body, { eventType: 'ping' });
  const url = relayed(delivery.url);
  expect(await post(delivery, url)).toMatchObject({ status: 200 });
  expect(await post(delivery)).toMatchObject({ status: 200 });
  await github.workspace.refusal('duplicate');

  await github.workspace.api.call('changeConnection', { ...github.at, body: { max_body_bytes: 262_144 } });
  for (const bad of [Buffer.from('{}'), Buffer.alloc(300_000), Buffer.alloc(2_000_000)]) {
    const [direct, through] = [await post({ ...delivery, body: bad }), await post({ ...delivery, body: bad }, url)];
    expect([through.status, through.text]).toEqual([direct.status, direct.text]);
  }
  expect(await postChunks({ ...delivery, url }, [Buffer.alloc(2 ** 25 + 1)], false)).toBe(413);
  await github.workspace.refusal('body_too_large', 5);
  expect(await github.bodies(1)).toEqual([body]);
});

it('carries large bodies in parts, side by side', async () => {
  const github = await newVendor(stack, 'github_sha256');
  const bodies = ['a', 'b'].map((letter) => JSON.stringify({ ref: letter.repeat(2_500_000) }));
  const deliveries = bodies.map((body) => github.signed(body, { eventType: 'push' }));

  const answers = await Promise.all(deliveries.map((delivery) => post(delivery, relayed(delivery.url))));

  expect(answers.map(({ status }) => status)).toEqual([200, 200]);
  expect((await github.bodies(2)).sort().map((body, index) => body === bodies[index])).toEqual([true, true]);
});

it('passes handshakes by GET and HEAD, and a signature over the URL', async () => {
  const dropbox = await workspace.subscribe('dropbox_sha256');
  const answer = await fetch(`${relayed(dropbox.url)}?challenge=abc-123`);
  expect([await answer.text(), answer.headers.get('x-content-type-options')]).toEqual(['abc-123', 'nosniff']);
  const intercom = await workspace.subscribe('intercom_sha1');
  expect((await fetch(relayed(intercom.url), { method: 'HEAD' })).status).toBe(200);
  const sample = (await workspace.subscribe('twilio_sha1')).sample();
  expect(await post(sample, relayed(sample.url))).toMatchObject({ status: 200 });
});

it('limits refusals by the address that the relay saw', async () => {
  const forged = { ...(await workspace.subscribe()).sample(), body: Buffer.from('{}') };
  const from = (address: string) => post(withHeaders(forged, { 'x-forwarded-for': address }), relayed(forged.url));
  await eventually(async () => {
    const answers = await Promise.all(Array.from({ length: 100 }, () => from('192.0.2.1')));
    expect(answers.map(({ status }) => status)).toContain(429);
  });
  expect(await from('192.0.2.2')).toMatchObject({ status: 401 });
});

it("keeps its URLs over the relay's restart and its own, and connects again", async () => {
  const [before, source] = [await routineUrl(), await workspace.subscribe()];
  await relay.stop();
  await stack.stop('gateway', 'control');
  await stack.start('gateway', 'control');
  expect(await routineUrl()).toBe(before);
  for (let restart = 0; restart < 2; restart++) {
    await relay.stop();
    await relay.start();
    await eventually(async () =>
      expect(await post(source.sample(), relayed(source.url))).toMatchObject({ status: 200 }),
    );
  }
  expect(await routineUrl()).toBe(before);
});

it('notices a link that has gone silent, as does the relay', async () => {
  const line = await tcpProxy(relay.port);
  const source = await workspace.subscribe();
  const env = {
    HOOKWELL_RELAY_URL: `http://${line.address}`,
    HOOKWELL_RELAY_TOKEN: TOKENS.bob,
  };
  const replica = await stack.replica(['ingest'], env);
  const delivers = () =>
    eventually(async () =>
      expect(await post(source.sample(), relayed(source.url, 'bob'))).toMatchObject({ status: 200 }),
    );
  try {
    await delivers();
    const [near, far] = line.pairs[0];
    for (const socket of [near, far]) socket.unpipe().resume();
    await Promise.all([once(near, 'close'), once(far, 'close')]);
    await delivers();
    expect(stack.logs.join()).toContain('fell silent');
  } finally {
    await replica.stop();
    line.close();
  }
});

it('has another URL under another account, and none under a token that is refused', async () => {
  const restartAs = async (token: string) => {
    await stack.stop('gateway', 'control');
    stack.env.HOOKWELL_RELAY_TOKEN = token;
    await stack.start('gateway');
    await stack.start('control');
  };
  await restartAs(TOKENS.alice);
  const before = await eventually(async () => (await routineUrl())!.toString());
  await restartAs('not-a-token-of-this-relay');
  expect(await routineUrl()).toBeNull();
  await eventually(() => expect(stack.logs.join()).toContain('no account with the token in HOOKWELL_RELAY_TOKEN'));
  await restartAs(TOKENS.bob);
  await eventually(async () => expect(await routineUrl()).toBe(before.replace('/alice/', '/bob/')));
  expect(await routine.status({ type: 'ping' }, { url: (await routineUrl())! })).toBe(202);
  expect(await routine.status({ type: 'ping' }, { url: before })).toBe(503);
  expect(stack.logs.join()).not.toMatch(new RegExp(Object.values(TOKENS).join('|')));
});

it('runs as `hookwell relay` with its accounts alone', async () => {
  const sandbox = await Sandbox.create();
  try {
    expect(await sandbox.run(['relay'])).toMatchObject({ code: 1, stderr: expect.stringContaining('RELAY_ACCOUNTS') });
    const port = sandbox.env.HOOKWELL_GATEWAY_PORT;
    const env = { HOOKWELL_RELAY_ACCOUNTS: `alice:${TOKENS.alice}`, HOOKWELL_RELAY_PORT: port };
    const running = await sandbox.start(['relay'], { env }).printed('the relay listens');
    expect((await fetch(`http://127.0.0.1:${port}/readyz`)).status).toBe(200);
    expect(await running.interrupt()).toMatchObject({ code: 0 });
  } finally {
    await sandbox.dispose();
  }
});
