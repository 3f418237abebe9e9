import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { findNats, type PrivateServer, startPostgres } from '#cli/servers';
import { quietPort, type Running, Sandbox } from '#test/cli';
import { query } from '#test/database';
import { findTool } from './tools.js';

const SERVER_PORTS = [4222, 5432, 6222, 8222];
const LISTENERS = { GATEWAY: 8470, API: 8471, RUNS: 8472, METRICS: 8473 };

/** A container, as a Compose file or a manifest describes it. */
export interface Container {
  /** The names that reach it. The first is its own; a shared one reaches the first container that has it. */
  hosts: string[];
  image: string;
  command: string[];
  env: Record<string, string>;
  /** By target: a volume's folder, or files that are given by their text. */
  mounts: Record<string, string | Record<string, string>>;
  /** The URL of its health check. */
  health?: string;
}

export function filesIn(dir: string): Record<string, string> {
  return Object.fromEntries(readdirSync(dir).map((name) => [name, readFileSync(join(dir, name), 'utf8')]));
}

/** Runs containers as plain processes. Each gets a folder for a root and its own ports on loopback; no more changes. */
export class Topology {
  readonly dir = mkdtempSync(join(tmpdir(), 'hookwell-topology-'));
  readonly running = new Map<string, Running>();
  private readonly ports = new Map<string, string>();
  private sandbox!: Sandbox;
  private postgres?: PrivateServer;

  constructor(private readonly image: { cli: string; env: Record<string, string> }) {}

  async reserve(containers: Pick<Container, 'hosts'>[]): Promise<void> {
    this.sandbox = await Sandbox.create();
    for (const { hosts } of containers) {
      for (const port of [...SERVER_PORTS, ...Object.values(LISTENERS)]) {
        let free;
        do free = await quietPort();
        while ([...this.ports.values()].includes(free));
        for (const host of hosts) if (!this.ports.has(`${host}:${port}`)) this.ports.set(`${host}:${port}`, free);
      }
    }
  }

  address(host: string, port: number | string): string {
    return `127.0.0.1:${this.ports.get(`${host}:${port}`)}`;
  }

  /** 127.0.0.1 stands for the published ports, which are the proxy's. */
  private localize({ hosts: [own], mounts }: Container, text: string): string {
    const addressed = text.replace(/([\w.-]*):(\d{4})\b/g, (all, host: string, port: string) => {
      const mapped = this.ports.get(`${{ '': own, '0.0.0.0': own, '127.0.0.1': 'proxy' }[host] ?? host}:${port}`);
      return mapped ? `${host && '127.0.0.1'}:${mapped}` : all;
    });
    const tops = Object.keys(mounts).map((target) => target.split('/')[1]);
    return addressed
      .replace(/(?<![\w/.)])\/([\w.-]+)/g, (all, top: string) => (tops.includes(top) ? join(this.dir, own, top) : all))
      .replace('admin off', 'admin off\n\tdefault_bind 127.0.0.1');
  }

  mount(container: Container): void {
    for (const [target, source] of Object.entries(container.mounts)) {
      const at = join(this.dir, container.hosts[0], target);
      rmSync(at, { recursive: true, force: true });
      mkdirSync(typeof source === 'string' ? dirname(at) : at, { recursive: true });
      if (typeof source === 'string') {
        mkdirSync(source, { recursive: true });
        symlinkSync(source, at);
      } else {
        for (const [name, text] of Object.entries(source))
          writeFileSync(join(at, name), this.localize(container, text));
      }
    }
  }

  async start(container: Container): Promise<Running> {
    const [own] = container.hosts;
    this.mount(container);
    const args = container.command.map((text) => this.localize(container, text));
    const given = Object.entries(container.env).map(([name, text]) => [name, this.localize(container, text)]);
    // The metrics port has no default, so it is the image's setting that opens it.
    const ports = Object.entries({ ...LISTENERS, METRICS: this.image.env.HOOKWELL_METRICS_PORT }).map(
      ([name, port]) => [`HOOKWELL_${name}_PORT`, this.ports.get(`${own}:${port}`)],
    );
    const root = { HOME: join(this.dir, own), HOOKWELL_HOST: '127.0.0.1' };
    const env = { ...this.image.env, ...root, ...Object.fromEntries([...ports, ...given]) };
    const program =
      container.image === 'hookwell'
        ? { path: this.image.cli, env: {} }
        : await (args.shift() === 'caddy' ? findTool('caddy') : findNats());
    const running = this.sandbox.spawn(program.path, args, { env: { ...env, ...program.env } });
    this.running.set(own, running);
    return running;
  }

  /** Makes the database and runs the scripts in a folder, as the official image does at its first start. */
  async startPostgres(database: string, scriptsDir: string): Promise<void> {
    const port = Number(this.ports.get('postgres:5432'));
    this.postgres = await startPostgres({ dir: join(this.dir, 'postgres'), port });
    await query(this.postgres.url, `CREATE DATABASE ${database}`);
    for (const [name, text] of Object.entries(filesIn(scriptsDir)))
      if (name.endsWith('.sql')) await query(this.postgres.url.replace(/postgres$/, database), text);
  }

  async assertHealthy({ hosts: [own], health }: Container): Promise<void> {
    if (!health) return;
    const { port, pathname } = new URL(health);
    const response = await fetch(`http://${this.address(own, port)}${pathname}`).catch(() => undefined);
    const { stdout, stderr } = this.running.get(own)!;
    if (!response?.ok) throw new Error(`${own} is not healthy: ${await response?.text()}\n${stdout}${stderr}`);
  }

  async dispose(): Promise<void> {
    if (process.env.TEST_LOG)
      for (const [name, { stdout, stderr }] of this.running) process.stderr.write(`${name}\n${stdout}${stderr}`);
    await this.sandbox?.dispose();
    await this.postgres?.stop();
    rmSync(this.dir, { recursive: true, force: true });
  }
}
