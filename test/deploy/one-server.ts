import { createHash, createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@jest/globals';
import { split } from 'shlex';
import { Agent, fetch, type RequestInit } from 'undici';
import { ApiClient } from '#libs/client';
import { quietPort, type Running, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { findTool, run } from './tools.js';

/** What `hookwell service` writes, at work: the real Caddy, and the units' commands as plain processes. */
export class OneServer {
  readonly kit: string;
  readonly url: string;
  private readonly caddyfile: string;
  private caddy?: Running;
  private isReloading = false;
  private agents: Agent[] = [];

  private constructor(
    readonly sandbox: Sandbox,
    private readonly ports: { https: string; http: string; admin: string },
  ) {
    this.kit = join(sandbox.dir, 'kit');
    this.url = `https://localhost:${ports.https}`;
    this.caddyfile = join(sandbox.dir, 'Caddyfile');
  }

  static async create(): Promise<OneServer> {
    const ports = { https: await quietPort(), http: await quietPort(), admin: await quietPort() };
    const server = new OneServer(await Sandbox.create(), ports);
    const env = { HOOKWELL_METRICS_PORT: await quietPort() };
    const { code, stderr } = await server.sandbox.run(['service', '--domain', server.url, '--out', server.kit], {
      env,
    });
    if (code !== 0) throw new Error(stderr);
    return server;
  }

  get rootCertificate(): string {
    return join(this.sandbox.dir, 'caddy/pki/authorities/local/root.crt');
  }

  /** Starts Caddy or reloads it. It stays on loopback, with an authority of its own that the machine does not trust. */
  async serve(sites = readFileSync(join(this.kit, 'Caddyfile'), 'utf8')): Promise<void> {
    const options = [
      `admin 127.0.0.1:${this.ports.admin}`,
      `http_port ${this.ports.http}`,
      'default_bind 127.0.0.1',
      'auto_https disable_redirects',
      'local_certs',
      'skip_install_trust',
    ];
    writeFileSync(this.caddyfile, `{\n${options.join('\n')}\n}\n${sites}`);
    const { path, env: libraries } = await findTool('caddy');
    const env = { ...libraries, XDG_DATA_HOME: this.sandbox.dir, XDG_CONFIG_HOME: this.sandbox.dir };
    if (this.caddy) {
      this.isReloading = true;
      await run(path, ['reload', '--config', this.caddyfile], this.sandbox.dir, env);
      this.isReloading = false;
      return;
    }
    this.caddy = this.sandbox.spawn(path, ['run', '--config', this.caddyfile], { env });
    await this.caddy.printed('certificate obtained successfully');
    const connect = { ca: readFileSync(this.rootCertificate) };
    this.agents = [false, true].map((allowH2) => new Agent({ connect, allowH2 }));
  }

  /** Runs a unit's command with its variables. The sandbox's data folder stands in for the one in the unit's home. */
  startUnit(name: string, env: NodeJS.ProcessEnv = {}): Running {
    const unit = readFileSync(join(this.kit, name), 'utf8');
    const given = [...unit.matchAll(/^Environment=(HOOKWELL_\w+)=(.*)/gm)].map(([, key, value]) => [key, value]);
    const [command, ...args] = split(/^ExecStart=(.*)/m.exec(unit)![1]);
    const moved = args.map((word) => word.replace(/^\/var\/lib/, () => this.sandbox.dir));
    return this.sandbox.spawn(command, moved, { env: { ...Object.fromEntries(given), ...env } });
  }

  /** Checks Caddy's certificate. An even `turn` uses HTTP/1.1, and an odd one HTTP/2. */
  fetch(url: string, init: RequestInit = {}, turn = 0) {
    return fetch(new URL(url, this.url), { ...init, dispatcher: this.agents[turn % 2] });
  }

  /** Posts as GitHub does: once. Gives the status, or why there was none. */
  async deliver({ url, secret }: { url: string; secret: string }, bytes = 100, turn = 0) {
    const id = randomUUID();
    const body = JSON.stringify({ id, padding: 'x'.repeat(bytes) });
    const headers = {
      'content-type': 'application/json',
      'x-github-event': 'push',
      'x-github-delivery': id,
      'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
    };
    const post = async () => {
      const response = await this.fetch(url, { method: 'POST', headers, body }, turn);
      await response.text();
      return response.status;
    };
    const status = await post()
      // Caddy's own reload closes its clients' connections, and undici fails the requests that are on them.
      .catch((error) => (this.isReloading ? post() : Promise.reject(error)))
      .catch((error) => String(error.cause ?? error));
    return { id, body, status };
  }

  /** One sender for each size of body, which rests longer after a larger one. */
  sendersOf(source: { url: string; secret: string }, sizes: number[]) {
    return sizes.map((bytes, turn) => () => this.deliver(source, bytes, turn).finally(() => sleep(bytes / 10_000)));
  }

  async dispose(): Promise<void> {
    await Promise.all(this.agents.map((agent) => agent.destroy()));
    if (process.env.TEST_LOG) process.stderr.write(this.caddy?.stderr ?? '');
    await this.sandbox.dispose();
  }
}

/** As `KillMode=mixed` does: the signal goes to the main process alone. */
export function stopUnit(unit: Running): Promise<Running> {
  unit.child.kill('SIGTERM');
  return unit.ended;
}

/** Adds a GitHub source, and a routine that posts its events to a server on loopback, which notes each body's digest. */
export async function addSourceWithHandler(sandbox: Sandbox) {
  const handler = { isUp: true, digests: new Set<string>() };
  const handle = async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (handler.isUp && body) handler.digests.add(digestOf(body));
    response.writeHead(handler.isUp ? 200 : 500).end();
  };
  const server = createServer((request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const source = await sandbox.json(['add', 'github']);
  const { api_url, token, workspace_id } = sandbox.local();
  const { connection_id, subscription_id } = source;
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
  await new ApiClient({ url: api_url, token, workspaceId: workspace_id }).call('createRoutine', {
    body: {
      name: 'handler',
      trigger: { type: 'subscription', connection_id, subscription_id },
      target: { type: 'http', url, retry_delays_s: Array.from({ length: 10 }, (_, n) => 5 + 2 * n) },
    },
  });
  const untilHandled = (deliveries: { id: string; body: string }[]) => {
    const wanted = deliveries.map(({ id, body }) => ({ id, digest: digestOf(body) }));
    return eventually(() => expect(wanted.filter(({ digest }) => !handler.digests.has(digest))).toEqual([]), 120_000);
  };
  return { source, handler, untilHandled };
}

function digestOf(body: string): string {
  return createHash('sha256').update(body).digest('hex');
}
