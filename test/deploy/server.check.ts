import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { chromium } from 'playwright-core';
import { ApiClient } from '#libs/client';
import { expectText, fill, press } from '#test/browser';
import { quietPort, type Running } from '#test/cli';
import { eventually } from '#test/eventually';
import { OIDC_CLIENT, startIdentityProvider } from '#test/identity-provider';
import { findChromium } from '../support/chromium.js';
import { addSourceWithHandler, OneServer, stopUnit } from './one-server.js';
import { routesAstray } from './routes.js';
import { sendDuring } from './senders.js';
import { run } from './tools.js';

jest.setTimeout(600_000);

const server = await OneServer.create();
const { sandbox, kit } = server;
afterAll(() => server.dispose());

(process.platform === 'linux' ? describe : describe.skip)('the units', () => {
  const analyze = (...args: string[]) => run('sh', ['-c', 'systemd-analyze "$@" 2>&1', 'sh', ...args], kit);
  const units = ['./hookwell.service', './hookwell-backup.service', './hookwell-backup.timer'];

  it('get no remark from systemd-analyze verify', async () => {
    const remarks = (await analyze('verify', ...units)).split('\n');
    // It also remarks on the machine's own units that these depend on.
    expect(remarks.filter((line) => line.includes('hookwell'))).toEqual([]);
  });

  it('expose at most 2 of 10, as systemd-analyze security counts', async () => {
    for (const unit of units.slice(0, 2))
      expect(await analyze('security', '--offline=yes', '--threshold=20', unit)).toMatch(/exposure level.* OK/);
  });
});

it('writes its files again, but not over a Caddyfile that is not its own', async () => {
  const out = join(sandbox.dir, 'again');
  const write = (domain: string) => sandbox.run(['service', '--domain', domain, '--out', out]);
  for (const domain of ['a.example', 'b.example']) expect(await write(domain)).toMatchObject({ code: 0 });
  writeFileSync(join(out, 'Caddyfile'), 'mine');
  expect(await write('c.example')).toMatchObject({ code: 2, stderr: expect.stringContaining('Caddyfile') });
  expect(readFileSync(join(out, 'Caddyfile'), 'utf8')).toBe('mine');
  expect(readFileSync(join(out, 'hookwell.service'), 'utf8')).toContain('https://b.example');
});

describe('behind Caddy', () => {
  const notified = join(sandbox.dir, 'notified');
  let env: NodeJS.ProcessEnv, unit: Running, api: ApiClient, provider;
  let made: Awaited<ReturnType<typeof addSourceWithHandler>>;
  const start = async () => (unit = await server.startUnit('hookwell.service', env).printed('Hookwell is ready'));

  beforeAll(async () => {
    const [port, bin] = [await quietPort(), join(sandbox.dir, 'bin')];
    const accounts = { Ada: { name: 'Ada', email: 'ada@example.com', email_verified: true } };
    provider = await startIdentityProvider(Number(port), `${server.url}/api/v1/oidc/callback`, accounts);
    mkdirSync(bin);
    writeFileSync(join(bin, 'systemd-notify'), '#!/bin/sh\necho "$@" >"$NOTIFY_SOCKET"\n', { mode: 0o755 });
    env = {
      PATH: `${bin}:${process.env.PATH}`,
      NOTIFY_SOCKET: notified,
      HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32',
      HOOKWELL_OIDC_ISSUER: `http://127.0.0.1:${port}`,
      HOOKWELL_OIDC_CLIENT_ID: OIDC_CLIENT.client_id,
      HOOKWELL_OIDC_CLIENT_SECRET: OIDC_CLIENT.client_secret,
    };
    await Promise.all([server.serve(), start()]);
    sandbox.env.NODE_EXTRA_CA_CERTS = server.rootCertificate;
    const { api_url, token, workspace_id } = sandbox.local();
    api = new ApiClient({ url: api_url, token, workspaceId: workspace_id });
    made = await addSourceWithHandler(sandbox);
  });
  afterAll(() => provider?.stop());

  it('tells systemd that it is ready, and passes doctor', async () => {
    await eventually(() => expect(readFileSync(notified, 'utf8')).toBe('--ready\n'));
    const { ok, findings } = await sandbox.json(['doctor']);
    expect(ok).toBe(true);
    expect(findings).toContainEqual({ severity: 'ok', name: 'Public URL', detail: `${server.url} is ready` });
    expect(findings).toContainEqual(expect.objectContaining({ name: 'Broker' }));
  });

  it('takes a signed event over HTTPS to a handler, and refuses a forged one', async () => {
    expect(made.source.url).toMatch(`${server.url}/webhooks/`);
    const delivery = await server.deliver(made.source);
    expect(delivery.status).toBe(200);
    await made.untilHandled([delivery]);
    expect((await server.deliver({ ...made.source, secret: 'wrong' })).status).toBe(401);
  });

  it.each(['/hooks/github', '/api/v1/webhooks/github', '/sources/github'])('takes one at the path %s', async (path) => {
    await api.call('changeConnection', { connection_id: made.source.connection_id, body: { path } });
    expect((await server.deliver({ ...made.source, url: path })).status).toBe(200);
  });

  it("sends every route of the API to the process that has it, and keeps the gateway's answers out of the console's origin", async () => {
    expect(await routesAstray((path, method) => server.fetch(path, { method, redirect: 'manual' }))).toEqual([]);
    const { status, headers } = await server.fetch('/metrics');
    expect([status, headers.get('content-security-policy')]).toEqual([404, 'sandbox']);
  });

  it('signs a member in to the console, which shows an event with its body', async () => {
    await api.call('createMember', { body: { email: 'ada@example.com', role: 'admin' } });
    const { id } = await server.deliver(made.source);
    const { receipt_id } = await eventually(async () => {
      const { receipts } = await api.call('listReceipts', { query: { delivery_id: id } });
      expect(receipts).not.toEqual([]);
      return receipts[0];
    });
    const { path, env: libraries } = await findChromium(console.error);
    const args = ['--disable-gpu', '--no-proxy-server'];
    const browser = await chromium.launch({ executablePath: path, env: { ...process.env, ...libraries }, args });
    try {
      const page = await browser.newPage({ ignoreHTTPSErrors: true });
      await page.goto(`${server.url}/receipts/${receipt_id}?workspace=${api.options.workspaceId}`);
      await page.getByRole('link', { name: 'Sign in with your organization' }).click();
      await fill(page, 'Account', 'Ada');
      await press(page, 'Continue');
      await page.waitForURL(`${server.url}/receipts/**`);
      await expectText(page, 'Ada', id, 'padding');
    } finally {
      await browser.close();
    }
  });

  it('refuses no sender during two restarts, and hands every body on whole', async () => {
    const sizes = [100, 100, 100, 100, 200_000, 200_000, 5_000_000, 5_000_000];
    const sent = await sendDuring(server.sendersOf(made.source, sizes), async () => {
      for (let restarts = 0; restarts < 2; restarts++) {
        expect((await stopUnit(unit)).code).toBe(0);
        await start();
      }
    });
    expect(sent.map(({ status }) => status).filter((status) => status !== 200)).toEqual([]);
    await made.untilHandled(sent);
  });

  it("makes a dated backup with the backup unit's command", async () => {
    expect(await server.startUnit('hookwell-backup.service').ended).toMatchObject({ code: 0 });
    const files = readdirSync(join(sandbox.dir, 'hookwell-backups'), { recursive: true });
    expect(files).toContainEqual(expect.stringMatching(/^\d{4}-.*Z\/backup\.json$/));
  });
});
