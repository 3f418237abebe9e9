import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isPortFree, stopOrphan } from '#cli/servers';
import { ensureBuilt } from '../../scripts/ready.js';
import { eventually } from './eventually.js';

export const ROOT = join(import.meta.dirname, '../..');
export const CLI = 'dist/services/cli/src/main.js';

/** The file that records each process of `up`, in the data folder. */
export const PID_FILES = {
  gateway: 'gateway.pid',
  data: 'data-plane.pid',
  control: 'control-plane.pid',
  postgres: 'postgres/server.pid',
  nats: 'nats/server.pid',
};

export interface RunOptions {
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer;
  /** Leaves stdin open, to be written later. */
  interactive?: boolean;
}

/** Below the range that the system hands out, so that no other test's connection takes it during a restart. */
export async function quietPort(): Promise<string> {
  const port = randomInt(10_000, 30_000);
  return (await isPortFree(port)) ? String(port) : quietPort();
}

/** A command at work, in a process group of its own as in a shell. */
export class Running {
  stdout = '';
  stderr = '';
  code?: number | null;
  /** Resolves when it has ended, and so has every process that shares its output. */
  readonly ended: Promise<this>;

  constructor(readonly child: ChildProcessWithoutNullStreams) {
    child.stdout.setEncoding('utf8').on('data', (text: string) => (this.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (this.stderr += text));
    child.stdin.on('error', () => {});
    child.once('exit', (code) => (this.code = code));
    this.ended = once(child, 'close').then(() => this);
  }

  async printed(text: string): Promise<this> {
    const seen = () => (this.stdout + this.stderr).includes(text);
    const missing = () => new Error(`Never printed "${text}":\n${this.stdout}\n${this.stderr}`);
    await eventually(() => {
      if (!seen() && this.code === undefined) throw missing();
    }, 90_000);
    if (!seen()) await this.ended;
    if (!seen()) throw missing();
    return this;
  }

  /** What Ctrl-C does. */
  interrupt(): Promise<this> {
    if (this.code === undefined) process.kill(-(this.child.pid as number), 'SIGINT');
    return this.ended;
  }
}

/** The built CLI with a data folder and ports of its own. The folder has a space in its path, and a closed parent. */
export class Sandbox {
  readonly dir = mkdtempSync(join(tmpdir(), 'hookwell cli '));
  readonly dataDir = join(this.dir, 'my data');
  readonly env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^HOOKWELL_(?!CACHE_DIR)/.test(name))),
    HOOKWELL_DATA_DIR: this.dataDir,
  };
  /** Who runs the commands, with which Node, and from where. */
  user: { uid?: number; gid?: number; node: string; cwd: string } = { node: process.execPath, cwd: ROOT };
  private readonly started: Running[] = [];

  static async create(): Promise<Sandbox> {
    ensureBuilt();
    const sandbox = new Sandbox();
    for (const name of ['GATEWAY', 'API', 'RUNS']) sandbox.env[`HOOKWELL_${name}_PORT`] = await quietPort();
    return sandbox;
  }

  spawn(command: string, args: string[], { env, input, interactive }: RunOptions = {}): Running {
    const { uid, gid, cwd } = this.user;
    const running = new Running(spawn(command, args, { uid, gid, cwd, env: { ...this.env, ...env }, detached: true }));
    if (!interactive) running.child.stdin.end(input);
    this.started.push(running);
    return running;
  }

  start(args: string[], options?: RunOptions): Running {
    return this.spawn(this.user.node, [CLI, ...args], options);
  }

  run(args: string[], options?: RunOptions): Promise<Running> {
    return this.start(args, options).ended;
  }

  /** Runs a command that must succeed, with `--json`. */
  async json(args: string[], options?: RunOptions): Promise<any> {
    const { code, stdout, stderr } = await this.run([...args, '--json'], options);
    if (code !== 0) throw new Error(`hookwell ${args.join(' ')} exited with ${code}: ${stderr}`);
    return JSON.parse(stdout);
  }

  up(options?: RunOptions): Promise<Running> {
    return this.start(['up'], options).printed('Hookwell is ready');
  }

  read(file: string): string {
    return readFileSync(join(this.dataDir, file), 'utf8');
  }

  local(): Record<string, string> {
    return JSON.parse(this.read('local.json'));
  }

  pidOf(name: keyof typeof PID_FILES): number {
    return Number.parseInt(this.read(PID_FILES[name]));
  }

  async dispose(): Promise<void> {
    await Promise.all(this.started.filter(({ code }) => code === undefined).map((running) => running.interrupt()));
    for (const file of Object.values(PID_FILES)) await stopOrphan(join(this.dataDir, file), 'SIGINT');
    rmSync(this.dir, { recursive: true, force: true });
  }
}
