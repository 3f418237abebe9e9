import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from '@jest/globals';
import { LEAVING } from '#libs/relay-protocol';
import { readSettings } from '#libs/runtime';
import { eventually } from '#test/eventually';
import { TOKENS, useRelays } from '#test/relay';

const newRelay = useRelays();
const ROUTE = '/to/alice/routines/r1';
const silent = () => undefined;

async function post(url: string, body: string | Buffer = '{}', headers = {}) {
  const response = await fetch(url, { method: 'POST', body: body as string, headers });
  return { status: response.status, headers: response.headers, text: await response.text() };
}

it("passes the exact bytes, headers and query, and returns the gateway's answer", async () => {
  const relay = await newRelay();
  const headers = { 'x-hook-secret': 'echo', 'set-cookie': 'a=b', 'content-length': '1' };
  const { seen } = await relay.signIn(TOKENS.alice, () => ({ status: 202, headers }));
  const body = randomBytes(300_000);
  const answer = await post(`${relay.url}${ROUTE}/?a=%2f+b&a`, body, { 'x-name': 'caf\xe9 "x"' });
  expect(answer).toMatchObject({ status: 202, text: 'answered' });
  expect([answer.headers.get('x-hook-secret'), answer.headers.get('set-cookie')]).toEqual(['echo', null]);
  expect(seen).toMatchObject([
    { method: 'POST', target: '/routines/r1/?a=%2f+b&a', sender: '127.0.0.1', headers: { 'x-name': 'caf\xe9 "x"' } },
  ]);
  expect(seen[0].body.equals(body)).toBe(true);
});

it("passes on a request that offers h2c, as Java's client does", async () => {
  const relay = await newRelay();
  const { seen } = await relay.signIn(TOKENS.alice);
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAEAAEAAAAIAAAAB' };
  const outgoing = request(relay.url + ROUTE, { method: 'POST', headers, agent: false }).end('{"a":1}');
  const [response] = await once(outgoing, 'response');
  expect([response.resume().statusCode, seen[0].body.toString()]).toEqual([200, '{"a":1}']);
});

it('gives an account its own routes only, and signs nobody in without a token', async () => {
  const relay = await newRelay();
  const bob = await relay.signIn(`bob:${TOKENS.bob}`);
  expect(await post(relay.url + ROUTE)).toMatchObject({ status: 503 });
  const alice = await relay.signIn(TOKENS.alice, silent);
  const pending = post(relay.url + ROUTE);
  await eventually(() => expect(alice.seen).toHaveLength(1));
  bob.respond(alice.seen[0].id, { status: 418 });
  expect(await post(`${relay.url}/to/bob/routines/r1`)).toMatchObject({ status: 200 });
  alice.respond(alice.seen[0].id, { status: 202 });
  expect(await pending).toMatchObject({ status: 202 });
  expect(bob.seen).toHaveLength(1);
  for (const token of ['wrong', `alice:${TOKENS.bob}`]) await expect(relay.signIn(token)).rejects.toThrow('401');
});

it('exposes nothing but webhook routes, and answers every unknown one alike', async () => {
  const relay = await newRelay();
  const { seen } = await relay.signIn(TOKENS.alice, () => ({ status: 404, unknown: true }));
  for (const path of ['/', '/link', '/metrics', '/api/v1/info', '/to/alice', '/to/alice/readyz']) {
    expect([path, (await fetch(relay.url + path)).status]).toEqual([path, 404]);
  }
  expect(seen).toEqual([]);
  const answers = await Promise.all(['alice', 'bob', 'eve'].map((name) => post(`${relay.url}/to/${name}/routines/x`)));
  expect(answers.map(({ status, text }) => [status, text])).toEqual(Array(3).fill([503, answers[0].text]));
});

it('answers 503 when the gateway is silent, still hands it what waits, and answers at once when it goes', async () => {
  const relay = await newRelay();
  const { socket, seen, respond } = await relay.signIn(TOKENS.alice, silent);
  const startMs = performance.now();
  const answers = await Promise.all(Array.from({ length: 20 }, () => post(relay.url + ROUTE, Buffer.alloc(300_000))));
  expect(performance.now() - startMs).toBeGreaterThan(2450);
  expect(answers.map(({ status, text }) => [status, /in time/.test(text)])).toEqual(Array(20).fill([503, true]));
  expect(seen).toHaveLength(2);
  await eventually(() => {
    for (const { id } of seen) respond(id, { status: 200 });
    expect(seen.length).toBe(20);
  });

  socket.terminate();
  const next = await relay.signIn(TOKENS.alice, silent);
  next.socket.once('message', () => next.socket.terminate());
  expect(await post(relay.url + ROUTE)).toMatchObject({ status: 503, text: expect.stringContaining('offline') });
});

it('lets a small request pass the large ones that wait for a backed-up gateway', async () => {
  const relay = await newRelay();
  const { socket, seen, respond } = await relay.signIn(TOKENS.alice, silent);
  const postLarge = (length: number) => Array.from({ length }, () => post(relay.url + ROUTE, Buffer.alloc(250_000)));
  const filling = postLarge(68);
  await eventually(() => expect(seen).toHaveLength(68));
  const waiting = postLarge(5);
  await eventually(() => expect(seen).toHaveLength(70));

  const small = post(relay.url + ROUTE, 'small');
  await eventually(() => expect(seen.slice(70).map(({ body }) => body.toString())).toEqual(['small']));
  respond(seen[70].id, { status: 202 });
  expect(await small).toMatchObject({ status: 202 });
  socket.terminate();
  await Promise.all([...filling, ...waiting]);
});

it('limits each route and address by itself', async () => {
  const relay = await newRelay({ HOOKWELL_RATE_LIMIT: '1', HOOKWELL_TRUSTED_PROXIES: '127.0.0.1' });
  await relay.signIn(TOKENS.alice);
  const from = (address: string, route = ROUTE) => post(relay.url + route, '{}', { 'x-forwarded-for': address });
  const answers = await Promise.all(Array.from({ length: 30 }, (_, n) => from(`2001:db8::${n}`, `${ROUTE}?${n}`)));
  expect(answers.filter(({ status }) => status === 200).length).toBeGreaterThanOrEqual(10);
  expect(answers.find(({ status }) => status === 429)?.headers.get('retry-after')).toBe('1');
  expect(await from('2001:db8:1::1')).toMatchObject({ status: 200 });
  expect(await from('2001:db8::1', `${ROUTE}b`)).toMatchObject({ status: 200 });
});

it('shares requests among replicas, passes over one that is stuck, and lets one leave with its work done', async () => {
  const relay = await newRelay();
  const [stuck, well] = [await relay.signIn(TOKENS.alice, silent), await relay.signIn(TOKENS.alice)];
  const pending = post(relay.url + ROUTE);
  await eventually(() => expect(stuck.seen).toHaveLength(1));
  for (let n = 0; n < 3; n++) expect(await post(relay.url + ROUTE)).toMatchObject({ status: 200 });
  expect(well.seen).toHaveLength(3);
  stuck.socket.send(LEAVING);
  stuck.respond(stuck.seen[0].id, { status: 202 });
  await once(stuck.socket, 'close');
  expect(await pending).toMatchObject({ status: 202 });
});

it.each([{ status: 99 }, { status: 200, headers: { 'x-a': 'b\r\nc: d' } }])(
  'drops a gateway that answers %j, and goes on',
  async (answer) => {
    const relay = await newRelay();
    await relay.signIn(TOKENS.alice, () => answer);
    expect(await post(relay.url + ROUTE)).toMatchObject({ status: 503 });
    await relay.signIn(TOKENS.alice);
    expect(await post(relay.url + ROUTE)).toMatchObject({ status: 200 });
  },
);

it('takes plain http for a relay on loopback only', () => {
  const read = (url: string) => () => readSettings({ HOOKWELL_RELAY_URL: url });
  for (const url of ['https://relay.example.com/in/', 'http://localhost:1', 'http://127.0.0.2', 'http://[::1]:1'])
    expect(read(url)).not.toThrow();
  for (const url of ['http://relay.example.com', 'http://10.0.0.1', 'http://127.0.0.1.example.com', 'ws://localhost'])
    expect(read(url)).toThrow('HOOKWELL_RELAY_URL must be an https:// URL');
});

it.each([
  'alice',
  'alice:short',
  `a/b:${TOKENS.bob}`,
  `a:${TOKENS.bob},b:${TOKENS.bob}`,
  `a:${TOKENS.bob},a:${TOKENS.alice}`,
])('refuses the accounts %s', (accounts) => {
  expect(() => readSettings({ HOOKWELL_RELAY_ACCOUNTS: accounts })).toThrow('HOOKWELL_RELAY_ACCOUNTS must be');
});
