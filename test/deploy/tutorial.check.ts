import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it, jest } from '@jest/globals';
import { sign } from '@octokit/webhooks-methods';
import { quietPort, type Running, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { shellBlocksOf } from '#test/pages';
import { OneServer } from './one-server.js';

jest.setTimeout(600_000);

const [start, add, receipts, listen, pack, install, addOnServer, nest, ...untested] = shellBlocksOf('docs/tutorial.md');

const laptop = await Sandbox.create();
const server = await OneServer.create();
/** Stands for the server's `/`. */
const root = mkdtempSync(join(tmpdir(), 'hookwell-root-'));
afterAll(async () => {
  await Promise.all([laptop.dispose(), server.dispose()]);
  rmSync(root, { recursive: true, force: true });
});

async function outputOf(command: Running): Promise<string> {
  const { code, stdout, stderr } = await command.ended;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

async function sourceFrom(command: Running) {
  const [, url, secret] = /^URL: +(\S+)\nSecret: +(\S+)\n$/.exec(await outputOf(command))!;
  return { url, secret };
}

/** A request in GitHub's default encoding, which is a form. */
async function fromGitHub(secret: string, type: string, event: object) {
  const body = new URLSearchParams({ payload: JSON.stringify(event) }).toString();
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'x-github-event': type,
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': await sign(secret, body),
  };
  return { method: 'POST', headers, body };
}

let sourceOnServer: { url: string; secret: string };

const OPENED = { action: 'opened', issue: { title: 'Crème + brûlée' } };

it("takes GitHub's events to a handler on a laptop", async () => {
  const PORT = await quietPort();
  const tunnel = `http://localhost:${laptop.env.HOOKWELL_GATEWAY_PORT}`;
  const shell = (block: string) =>
    laptop.spawn('sh', ['-ec', block.replace('https://tunnel.example.com', tunnel).replace(':3000', `:${PORT}`)], {
      env: { PORT },
    });

  const up = await shell(start).printed('Hookwell is ready');
  const { url, secret } = await sourceFrom(shell(add));
  expect(url).toContain(tunnel);
  expect((await fetch(url, await fromGitHub(secret, 'ping', { zen: 'Hello', hook_id: 1 }))).status).toBe(200);
  await eventually(async () => expect(await outputOf(shell(receipts))).toMatch(/ping +started/));

  const handler = await shell(listen).printed('Forwarding');
  expect((await fetch(url, await fromGitHub(secret, 'issues', OPENED))).status).toBe(200);
  await handler.printed('issues "Crème + brûlée"');
  await eventually(async () => expect(await outputOf(shell(receipts))).toMatch(/issues +started +succeeded/));
  await Promise.all([handler.interrupt(), up.interrupt()]);
});

it('takes a signed event through HTTPS on one server to the Nest handler', async () => {
  for (const folder of ['srv', 'usr/local/bin', 'etc/systemd']) mkdirSync(join(root, folder), { recursive: true });
  // OneServer then runs only what the page's commands have installed.
  rmSync(server.kit, { recursive: true });
  mkdirSync(server.kit);
  for (const folder of ['etc/systemd/system', 'etc/caddy']) symlinkSync(server.kit, join(root, folder));

  // What needs root or another machine is stood in for. OneServer does the part of systemd.
  const standIns = `
    apt-get() { :; }; useradd() { :; }; systemctl() { :; }
    sudo() { shift 2; "$@"; }
    scp() { cp -r "$2" "\${3#*:}"; }`;
  const env = {
    PATH: `${root}/usr/local/bin:${process.env.PATH}`,
    HOOKWELL_METRICS_PORT: await quietPort(),
    npm_config_prefer_offline: 'true',
    npm_config_audit: 'false',
  };
  function shell(block: string) {
    const moved = block
      .replace(/(?<=[ =:])\/(?=(tmp|srv|opt|usr|etc|var)\/)/g, `${root}/`)
      .replace('--domain hooks.example.com', `--domain ${server.url}`);
    return server.sandbox.spawn('bash', ['-ec', `${standIns}\n${moved}`], { env });
  }

  await outputOf(shell(pack));
  await outputOf(shell(install));
  await Promise.all([server.serve(), server.startUnit('hookwell.service').printed('Hookwell is ready')]);
  sourceOnServer = await sourceFrom(shell(addOnServer));
  const { url, secret } = sourceOnServer;
  expect(url).toContain(`${server.url}/webhooks/`);

  expect((await server.fetch(url, await fromGitHub('forged', 'issues', OPENED))).status).toBe(401);
  expect((await server.fetch(url, await fromGitHub(secret, 'issues', OPENED))).status).toBe(200);
  const app = shell(nest);
  // The install and the build come first.
  await eventually(() => expect(app.code !== undefined || app.stdout.includes('Issue')).toBe(true), 400_000);
  await app.printed('Issue opened: "Crème + brûlée"');
  expect(untested).toEqual([]);
});

it('reaches a target under a private authority, given NODE_EXTRA_CA_CERTS', async () => {
  const env = { NODE_EXTRA_CA_CERTS: server.rootCertificate, HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32,::1/128' };
  await laptop.up({ env });
  const target = ['--target', sourceOnServer.url, '--sign-as', 'github_sha256', '--signing-secret', 'SECRET'];
  await laptop.json(['routines', 'add', 'Server', '--source', 'github', ...target], {
    env: { SECRET: sourceOnServer.secret },
  });
  await laptop.json(['send']);
  await eventually(async () =>
    expect((await laptop.json(['receipts', '--routine', 'Server'])).receipts).toMatchObject([
      { run_status: 'succeeded' },
    ]),
  );
});
