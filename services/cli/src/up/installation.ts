import { join } from 'node:path';
import {
  drainProxy,
  hasRoom,
  listenerUrl,
  monitorAll,
  openMetricsListener,
  serverDisks,
  type ServerUrls,
  type Service,
  SERVICE_ACCOUNTS,
  serviceUrls,
  type Settings,
  settingsFor,
  stopSignal,
} from '#libs/runtime';
import {
  type Child,
  freePort,
  type PrivateServer,
  startNats,
  startPostgres,
  type Stoppable,
  supervise,
} from '../servers/index.js';
import { note } from '../shared/output.js';
import { brokerUsers, ensureSeed, makeDatabaseRoles } from './accounts.js';
import { ProcessMonitor } from './monitoring.js';
import { type Credentials, environmentOf, PROCESSES } from './processes.js';
import { startServiceProcess } from './service-process.js';

const MIB = 2 ** 20;

/** Everything that `up` has started, and the one signal that ends it. */
export class Installation {
  private readonly failed = new AbortController();
  private readonly asked = stopSignal();
  readonly stopping = AbortSignal.any([this.asked, this.failed.signal]);
  private readonly servers: Stoppable[] = [];
  private readonly processes: Stoppable[] = [];
  private readonly monitors = PROCESSES.map((plan) => new ProcessMonitor(plan.services));
  private metrics?: Stoppable;
  private diskIsFull = false;
  /** The first thing that went wrong, unless the user had asked to stop by then. */
  failure?: Error;

  constructor(private readonly settings: Settings) {}

  fail(error: Error): void {
    if (!this.stopping.aborted) this.failure = error;
    this.failed.abort();
  }

  /** Waits for every step even when one fails, so that nothing is still starting when the rest is stopped. */
  private async together<Result>(steps: Promise<Result>[]): Promise<Result[]> {
    await Promise.all(steps.map((step) => step.catch((error: Error) => this.fail(error))));
    return Promise.all(steps);
  }

  private keep(name: string, child: Child, restart: () => Promise<Child>): Stoppable {
    return supervise(child, { name, restart, diskHasRoom: () => this.diskHasRoom(), note, stopping: this.stopping });
  }

  /** Says so whenever the answer changes. */
  private diskHasRoom(): boolean {
    const { dataDir } = this.settings;
    const isFull = !serverDisks(dataDir).every(hasRoom);
    if (isFull && !this.diskIsFull)
      note(`The disk of ${dataDir} is full. Events are refused until you free some space.`);
    if (!isFull && this.diskIsFull) note('The disk has room again.');
    this.diskIsFull = isFull;
    return !isFull;
  }

  private async keepServer(name: string, start: (port?: number) => Promise<PrivateServer>): Promise<string> {
    const server = await start();
    // The services hold its URL, so it must come back at the same address.
    const url = new URL(server.url);
    const port = url.searchParams.has('host') ? undefined : Number(url.port);
    this.servers.push(this.keep(name, server, () => start(port)));
    return server.url;
  }

  /** On a private server each service has an account of its own. On an outside one, it has what the settings give it. */
  async startServers(): Promise<Pick<Credentials, 'natsUrl' | 'urlsOf'>> {
    const { dataDir, databaseUrl, natsUrl, maxBodyBytes } = this.settings;
    const seed = ensureSeed(dataDir);
    const maxPayloadBytes = Math.max(8 * MIB, maxBodyBytes + 2 * MIB);
    const postgres = (port?: number): Promise<PrivateServer> =>
      startPostgres({ dir: join(dataDir, 'postgres'), port, onProgress: note });
    const nats = (port?: number): Promise<PrivateServer> =>
      startNats({ dir: join(dataDir, 'nats'), port, maxPayloadBytes, users: brokerUsers(dataDir), onProgress: note });
    const [database, broker] = await this.together([
      Promise.resolve(databaseUrl ? undefined : this.keepServer('PostgreSQL', postgres)),
      Promise.resolve(natsUrl ? undefined : this.keepServer('nats-server', nats)),
    ]);
    if (database) await makeDatabaseRoles(database, seed);

    const urlsOf = (service: Service): ServerUrls => {
      const own = serviceUrls(seed, service, { databaseUrl: database, natsUrl: broker });
      const outside = settingsFor(service, this.settings);
      return {
        natsUrl: own.natsUrl ?? outside.natsUrl?.reveal(),
        databaseUrl: own.databaseUrl ?? (SERVICE_ACCOUNTS[service].schema ? outside.databaseUrl?.reveal() : undefined),
      };
    };
    return { natsUrl: broker ?? natsUrl!.reveal(), urlsOf };
  }

  async startProcesses(credentials: Credentials): Promise<void> {
    await this.together(
      PROCESSES.map(async (plan, turn) => {
        const options = {
          dataDir: this.settings.dataDir,
          env: environmentOf(plan, credentials),
          stopping: this.stopping,
        };
        const start = async (): Promise<Child> => {
          const child = await startServiceProcess(plan, options);
          this.monitors[turn]!.child = child.process;
          return child;
        };
        this.processes[turn] = this.keep(`The ${plan.name} process`, await start(), start);
      }),
    );
  }

  /**
   * One port for all the processes. Unless it is set, it is any free one, so that two installations never collide.
   * It opens last and closes first, so a proxy that knows it can hold requests during a restart.
   */
  async serveMetrics(): Promise<string> {
    const { host, metricsPort } = this.settings;
    const at = metricsPort ? { host, metricsPort } : { host: '127.0.0.1', metricsPort: await freePort() };
    const listener = await openMetricsListener({ ...this.settings, ...at }, monitorAll(this.monitors));
    this.metrics = { stop: () => (metricsPort ? drainProxy(listener) : listener.close()) };
    return `${listenerUrl(at.host, at.metricsPort)}/metrics`;
  }

  async stop(): Promise<void> {
    await this.metrics?.stop();
    for (const child of this.processes.filter(Boolean)) await child.stop();
    await Promise.all(this.servers.map((server) => server.stop()));
  }
}
