import dns from 'node:dns';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';
import { addressProblem, parseNetworks } from '#libs/runtime';
import type { ConnectionOptions } from './connections.js';
import { Poster } from './poster.js';
import { proxyFor } from './proxies.js';

const allowing = (networks: string) => (ip: string) => addressProblem(ip, parseNetworks(networks));
const NAMES: Record<string, string[]> = {
  'app.test': ['127.0.0.1'],
  'inner.test': ['127.0.0.2'],
  'both.test': ['127.0.0.1', '127.0.0.2'],
};
const closing: (() => unknown)[] = [];

beforeEach(() => {
  const lookup = jest.spyOn(dns.promises, 'lookup').mockImplementation((async (name: string) => {
    const addresses = name === '127.0.0.1' ? [name] : NAMES[name];
    if (!addresses) throw Object.assign(new Error(name), { code: 'ENOTFOUND' });
    return addresses.map((address) => ({ address, family: 4 }));
  }) as never);
  closing.push(() => lookup.mockRestore());
});
afterEach(() => Promise.all(closing.splice(0).map((close) => close())));

/** Answers 204 to anything, so it serves as a target and as a proxy. */
async function listening(server: Server = createServer()) {
  const seen: string[] = [];
  server.on('request', (request, response) => {
    seen.push([request.url, request.headers['proxy-authorization']].filter(Boolean).join(' '));
    response.writeHead(204).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closing.push(() => server.close().closeAllConnections());
  return { server, seen, port: (server.address() as AddressInfo).port };
}

function post(url: string, options: ConnectionOptions = {}) {
  const poster = new Poster({ addressProblem: allowing('127.0.0.1'), ...options });
  closing.push(() => poster.close());
  return poster.post({ url: new URL(url), method: 'POST', headers: {}, body: Buffer.from('{}') }, 30_000).outcome;
}

function listeningWithTls() {
  const pem = readFileSync('test/fixtures/self-signed.pem');
  return listening(createTlsServer({ key: pem, cert: pem }));
}

describe('a name under .localhost that the resolver lacks', () => {
  it.each(['shop.localhost', 'a.b.LOCALHOST.'])('is loopback, as %s', async (host) => {
    const { port } = await listening();
    expect(await post(`http://${host}:${port}/`)).toMatchObject({ verdict: 'succeeded' });
  });

  it('is held to the rule for allowed addresses, and no other name is taken for one', async () => {
    const { port, seen } = await listening();
    const refused = await post(`http://shop.localhost:${port}/`, { addressProblem: allowing('') });
    expect(refused.error).toContain('127.0.0.1 is not a public address');
    expect((await post(`http://notlocalhost:${port}/`)).error).toBe('no answer (the host name is unknown)');
    expect(seen).toEqual([]);
  });
});

it('names NODE_EXTRA_CA_CERTS for a certificate of an unknown authority, and TLS where there is none', async () => {
  const [secure, plain] = [await listeningWithTls(), await listening()];
  expect((await post(`https://app.test:${secure.port}/`)).error).toContain('set NODE_EXTRA_CA_CERTS');
  expect((await post(`https://app.test:${plain.port}/`)).error).toContain('does not speak TLS');
});

describe('a proxy', () => {
  it('gets plain HTTP as a request with its login, but for the hosts in NO_PROXY', async () => {
    const [proxy, target] = [await listening(), await listening()];
    const env = { HTTP_PROXY: `u:p@127.0.0.1:${proxy.port}`, NO_PROXY: 'app.test' };
    const urls = [`http://127.0.0.1:${target.port}/a?b`, 'http://outside.test/c', `http://app.test:${target.port}/d`];
    for (const url of urls) expect(await post(url, { env })).toMatchObject({ verdict: 'succeeded' });
    expect(proxy.seen).toEqual([`${urls[0]} Basic dTpw`, `${urls[1]} Basic dTpw`]);
    expect(target.seen).toEqual(['/d']);
  });

  it("tunnels HTTPS, with the target's certificate still checked, and its refusal is named", async () => {
    const [proxy, target] = [await listening(), await listeningWithTls()];
    proxy.server.on('connect', ({ url }, socket) => {
      if (url !== 'app.test:443') return void socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
      socket.on('error', () => undefined).write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(connect(target.port, '127.0.0.1').on('error', () => undefined)).pipe(socket);
    });
    const env = { https_proxy: `http://127.0.0.1:${proxy.port}` };
    expect((await post('https://app.test/', { env })).error).toContain('NODE_EXTRA_CA_CERTS');
    expect((await post('https://outside.test/', { env })).error).toBe('the proxy answered 403');
  });

  it.each(['127.0.0.2', 'inner.test', 'both.test'])('is not asked for %s, which is not allowed', async (host) => {
    const proxy = await listening();
    const { error } = await post(`http://${host}:${proxy.port}/`, { env: { HTTP_PROXY: `127.0.0.1:${proxy.port}` } });
    expect([error, proxy.seen]).toEqual([expect.stringContaining('127.0.0.2 is not a public address'), []]);
  });

  it("on another machine is not used for this machine's loopback", async () => {
    const { port, seen } = await listening();
    await post(`http://shop.localhost:${port}/in`, { env: { HTTP_PROXY: 'proxy.invalid:3128' } });
    expect(seen).toEqual(['/in']);
  });

  it('that is no URL fails the attempt, which does not go direct', async () => {
    const { port, seen } = await listening();
    const { error } = await post(`http://app.test:${port}/`, { env: { HTTP_PROXY: 'http://u:hunter2@' } });
    expect([error, seen]).toEqual(['HTTP_PROXY and HTTPS_PROXY must be URLs, such as http://proxy:3128', []]);
  });

  it.each([
    ['*', 'http://a.test', true],
    ['b.test, A.test', 'http://x.a.test', true],
    ['.a.test', 'http://a.test', true],
    ['*.a.test', 'http://x.a.test', true],
    ['a.test', 'http://xa.test', false],
    ['a.test:443', 'https://a.test', true],
    ['a.test:8080', 'http://a.test', false],
    ['10.0.0.0/8', 'http://10.1.2.3', true],
    ['2.3', 'http://10.1.2.3', false],
    ['::1', 'http://[::1]:81', true],
    ['[::1]:80', 'http://[::1]:81', false],
  ])('with NO_PROXY=%s is skipped for %s: %s', (NO_PROXY, url, skipped) => {
    expect(proxyFor(new URL(url), { HTTP_PROXY: 'p', HTTPS_PROXY: 'p', NO_PROXY })).toBe(
      skipped ? undefined : 'http://p',
    );
  });
});
