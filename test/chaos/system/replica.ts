import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import type { Service } from '#libs/runtime';
import { until } from '../../../bench/harness/scope.js';

export interface Launch {
  command: string;
  env: NodeJS.ProcessEnv;
  logFile: string;
  /** Where it answers HTTP, if it does. */
  url: string;
}

/** One `hookwell serve` process, which can be struck and started again. */
export class Replica {
  state: 'down' | 'starting' | 'up' | 'paused' = 'down';
  /** How often it ended without being told to. */
  crashes = 0;
  private child?: ChildProcess;
  private unfrozen = new AbortController();

  constructor(
    readonly service: Service,
    readonly launch: Launch,
  ) {}

  get url(): string {
    return this.launch.url;
  }

  get pid(): number {
    return this.child!.pid!;
  }

  /** For a request to it, which a load balancer would not leave waiting on a frozen replica. */
  patience(ms: number): AbortSignal {
    return AbortSignal.any([AbortSignal.timeout(ms), this.unfrozen.signal]);
  }

  async start(): Promise<void> {
    const { command, env, logFile } = this.launch;
    const log = openSync(logFile, 'a');
    // `serve` says on the channel when it has started, and ends if the channel closes.
    const child = spawn(process.execPath, [command, 'serve', this.service], {
      env,
      // Ctrl-C then reaches only the test, which ends everything in order.
      detached: true,
      stdio: ['ignore', log, log, 'ipc'],
    });
    closeSync(log);
    this.child = child;
    this.state = 'starting';
    let failure: unknown = 'it ended';
    child.once('message', (report: { started?: true }) => (report.started ? (this.state = 'up') : (failure = report)));
    child.once('close', () => {
      if (this.child !== child) return;
      this.crashes++;
      this.child = undefined;
      this.state = 'down';
    });
    await until(`${this.service} has started`, () => this.state !== 'starting', 50);
    if (!this.child) throw new Error(`${this.service} did not start: ${JSON.stringify(failure)}`);
  }

  /** Gives the exit code. */
  async end(signal: 'SIGKILL' | 'SIGTERM' = 'SIGKILL'): Promise<number | null> {
    const { child } = this;
    this.child = undefined;
    this.state = 'down';
    if (!child?.kill(signal)) return null;
    const [code] = (await once(child, 'exit')) as [number | null];
    return code;
  }

  pause(): void {
    this.child?.kill('SIGSTOP');
    this.state = 'paused';
    this.unfrozen.abort();
    this.unfrozen = new AbortController();
  }

  resume(): void {
    this.child?.kill('SIGCONT');
    this.state = 'up';
  }
}
