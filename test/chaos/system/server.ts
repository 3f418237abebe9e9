import { execFileSync } from 'node:child_process';
import { type PrivateServer, type Stoppable, supervise } from '#cli/servers';
import { diskSpace, hasRoom } from '#libs/runtime';
import { print } from '../../../bench/harness/report.js';

function childrenOf(parent: number): number[] {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
  return rows.map((row) => row.trim().split(/\s+/).map(Number)).flatMap(([pid, ppid]) => (ppid === parent ? pid! : []));
}

function send(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}

/** A PostgreSQL or nats-server that this test has started, and that can be struck and started again. */
export class Server {
  url = '';
  starts = 0;
  private running?: PrivateServer;

  constructor(
    readonly dir: string,
    private readonly launch: () => Promise<PrivateServer>,
  ) {}

  async start(): Promise<PrivateServer> {
    const server = (this.running = await this.launch());
    this.url = server.url;
    void server.exited.then(() => (this.running = undefined));
    this.starts++;
    return server;
  }

  /** Leaves it to the supervisor of `up` from now on. */
  supervise(name: string): Stoppable {
    const stopping = new AbortController();
    const supervisor = supervise(this.running!, {
      name,
      restart: () => this.start(),
      diskHasRoom: () => hasRoom(diskSpace(this.dir)),
      note: (message) => (process.env.TEST_LOG ? print(`        ${message}`) : undefined),
      stopping: stopping.signal,
    });
    return {
      stop() {
        stopping.abort();
        return supervisor.stop();
      },
    };
  }

  async kill(): Promise<void> {
    this.signal('SIGKILL');
    await this.running?.exited;
  }

  /** Reaches its children too. It is stopped first, so that it neither starts nor reaps one meanwhile. */
  signal(signal: 'SIGKILL' | 'SIGSTOP' | 'SIGCONT'): void {
    if (!this.running) return;
    const { pid } = this.running;
    send(pid, 'SIGSTOP');
    for (const each of [...childrenOf(pid), pid]) send(each, signal);
  }

  async stop(): Promise<void> {
    this.signal('SIGCONT');
    await this.running?.stop();
  }
}
