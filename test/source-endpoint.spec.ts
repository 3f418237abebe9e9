import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { sign } from '#libs/signatures';
import { eventually } from '#test/eventually';
import { TestRelay, TOKENS } from '#test/relay';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { Stack } from '#test/stack';
import { runMessages } from '#test/streams';
import { withHeaders } from '#test/vendor';
import { newWorkspace, post } from '#test/workspace';

const stack = new Stack();
const relay = new TestRelay();
const newTarget = useTargets();

beforeAll(async () => {
  await relay.start();
  await stack.open({ ...ALLOW_LOOPBACK, HOOKWELL_RELAY_URL: relay.url, HOOKWELL_RELAY_TOKEN: TOKENS.alice });
});

afterAll(async () => {
  await stack.close();
  await relay.stop();
});

it('answers Twilio with TwiML at a path of its own, directly and through the relay, by the URL signed there', async () => {
  const ws = await newWorkspace(stack);
  const response = { status: 201, content_type: 'text/xml', body: '<Response><Say>Grüezi</Say></Response>' };
  const twilio = await ws.subscribe('twilio_sha1', { path: '/webhooks/sms', response });
  await eventually(async () => expect((await ws.api.call('readInfo', {})).gateway_url).toContain('/to/alice'));
  const send = async (to: string, signedUrl: string, sid: string) => {
    const unsigned = { body: Buffer.from(`MessageSid=${sid}`), contentType: 'application/x-www-form-urlencoded' };
    const { headers, body } = sign(twilio.profile, twilio.signingSecret, {
      ...unsigned,
      url: signedUrl,
      nowMs: Date.now(),
    });
    const answer = await fetch(to, { method: 'POST', headers, body });
    return { status: answer.status, content_type: answer.headers.get('content-type'), body: await answer.text() };
  };
  const [direct, atPath] = [`${stack.gatewayUrl}/webhooks/sms`, 'https://hooks.example.com/webhooks/sms'];
  const usual = twilio.document.notification_url!;
  expect(await send(`${direct}?a=1`, `${atPath}?a=1`, 'SM1')).toEqual(response);
  expect(await send(`${relay.url}/to/alice/webhooks/sms/`, atPath, 'SM2')).toEqual(response);
  expect(await send(twilio.url, usual, 'SM3')).toEqual(response);
  expect(await send(direct, usual, 'SM4')).toMatchObject({ status: 401 });
  await ws.receipts(3);

  await ws.api.call('changeConnection', { connection_id: twilio.at.connection_id, body: { path: '/sms' } });
  expect(await send(direct, atPath, 'SM5')).toMatchObject({ status: 404 });
  expect(await send(`${relay.url}/to/alice/sms`, 'https://hooks.example.com/sms', 'SM6')).toEqual(response);
});

it('gives a path to one source of the installation at a time', async () => {
  const [one, other] = [await newWorkspace(stack), await newWorkspace(stack)];
  const create = (ws: typeof one, more: object) => ws.request('POST', '/connections', { connector: 'gitlab', ...more });
  const raced = await Promise.all([create(one, { path: '/shared' }), create(other, { path: '/shared/' })]);
  expect(raced.map(({ status }) => status).sort((a, b) => a - b)).toEqual([201, 409]);
  const [owner, rival] = raced[0].status === 201 ? [one, other] : [other, one];
  const at = `/connections/${raced.find(({ status }) => status === 201)!.body.connection_id}`;
  const second = `/connections/${(await create(rival, {})).body.connection_id}`;
  expect((await rival.request('PATCH', second, { path: '/shared' })).status).toBe(409);
  expect((await owner.request('PATCH', at, { path: '/shared' })).status).toBe(200);
  await owner.request('DELETE', at);
  expect(await rival.request('PATCH', second, { path: '/shared' })).toMatchObject({ body: { path: '/shared' } });

  const paths = ['', 'hooks', '/healthz', '/routines/a', '/webhooks/a/b/c', '/api/v1/workspaces/a', '/api/v1/info'];
  const headers = ['Authorization', 'Cookie', 'X-Api-Key', 'X-Gitlab-Token', 'Host', 'Nats-Msg-Id', 'a b'];
  const responses = [{ status: 302 }, { status: 204, body: 'x' }, { content_type: 'text/xml\r\nA: b' }, 'ok'];
  for (const bad of [
    ...paths.map((path) => ({ path })),
    ...headers.map((name) => ({ keep_headers: [name] })),
    ...responses.map((response) => ({ response })),
  ]) {
    expect([bad, (await create(one, bad)).status]).toEqual([bad, 400]);
  }
  const usual = { path: '/api/v1/webhooks/git', keep_headers: ['Idempotency-Key', 'X-Author', 'User-Agent'] };
  expect(await create(one, usual)).toMatchObject({ status: 201, body: usual });
});

it('passes kept headers on whole, and no other, nor one that holds the secret', async () => {
  const [ws, target] = [await newWorkspace(stack), await newTarget()];
  const source = await ws.subscribe('github_sha256', { keep_headers: ['X-Tenant', 'X-Echo', 'x-github-event'] });
  await source.routine();
  await source.routine({ target: { type: 'http', url: target.url } });
  const tenant = 'a b%'.repeat(2000);
  await post(withHeaders(source.sample(), { 'x-tenant': tenant, 'X-Echo': source.secret, 'X-Other': '1' }));
  expect(await post(withHeaders(source.sample(), { 'x-tenant': 'é'.repeat(2100) }))).toMatchObject({ status: 413 });
  const [{ headers }] = await target.got(1);
  expect([headers['x-tenant'], headers['x-echo'], headers['x-other']]).toEqual([tenant, undefined, undefined]);
  const [run] = await runMessages(stack.nats, ws.id, 1);
  expect(run!.headers!.get('X-Tenant')).toBe(tenant);
  expect(run!.headers!.keys().filter((name) => /^x-github-event$/i.test(name))).toEqual(['X-GitHub-Event']);
});
