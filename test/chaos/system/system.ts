import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NatsConnection } from 'nats';
import type pg from 'pg';
import { freePort, isPortFree, startNats, startPostgres } from '#cli/servers';
import { ApiClient } from '#libs/client';
import { connect } from '#libs/dial';
import { generateLedgerKey } from '#libs/ledger';
import { databaseRoles, natsUsers, type Service, SERVICES, serviceUrls } from '#libs/runtime';
import { generateKek } from '#libs/secrets/keyring';
import { connectTo } from '../../../bench/harness/postgres.js';
import type { Scope } from '../../../bench/harness/scope.js';
import { copyBuild, type Patch } from './build.js';
import { Cutter } from './cutter.js';
import { FakeClock } from './fake-clock.js';
import { Replica } from './replica.js';
import { Server } from './server.js';
import { SmallDisk } from './small-disk.js';

export interface Setup {
  brokers: 1 | 3;
  /** The services reach PostgreSQL through the cutter. */
  cuttable?: true;
  /** The servers are started again as under `up`. */
  supervised?: true;
  /** The data folder is on a disk that the test may fill. */
  smallDisk?: true;
  /** The services and PostgreSQL have a clock that the test may set. */
  fakeClock?: true;
  env?: NodeJS.ProcessEnv;
}

let nextPort = 20_000 + (process.pid % 100) * 100;

/** Below the range that the system hands out, so that nothing takes it while its owner is down. */
async function lastingPort(): Promise<number> {
  for (let tries = 0; tries < 1000; tries++) if (await isPortFree(++nextPort)) return nextPort;
  return freePort();
}

/** Two replicas of every service, each a process with its own accounts, on servers of their own. */
export class System {
  readonly replicas: Replica[] = [];
  readonly brokers: Server[] = [];
  postgres!: Server;
  cutter!: Cutter;
  disk!: SmallDisk;
  clock!: FakeClock;
  /** A superuser's and an administrator's, for looking on. */
  database!: pg.Pool;
  nats!: NatsConnection;
  private readonly seed = randomBytes(24).toString('hex');
  private readonly token = randomBytes(24).toString('hex');

  static async start(scope: Scope, setup: Setup, patch?: Patch): Promise<System> {
    const system = new System();
    const scratch = scope.folder();
    const command = copyBuild(join(scratch, 'build'), patch);
    if (setup.smallDisk) system.disk = await SmallDisk.mount(scope);
    if (setup.fakeClock) system.clock = await FakeClock.make(scope);
    const dir = setup.smallDisk ? system.disk.dir : scratch;
    const databaseUrl = await system.startDatabase(scope, dir, setup);
    const natsUrl = await system.startBrokers(scope, dir, setup.brokers);
    if (setup.supervised) {
      const supervisors = [system.postgres.supervise('PostgreSQL'), system.brokers[0]!.supervise('nats-server')];
      for (const supervisor of supervisors) scope.defer(() => supervisor.stop());
    }
    const { publicPem, privatePem } = generateKek();
    writeFileSync(join(dir, 'kek.public.pem'), publicPem);
    writeFileSync(join(dir, 'kek.private.pem'), privatePem);
    writeFileSync(join(dir, 'ledger.private.pem'), generateLedgerKey());
    // The control plane names the first dispatch as the place for runs.
    const runsPort = await lastingPort();
    for (const service of SERVICES) {
      const urls = serviceUrls(system.seed, service, { databaseUrl, natsUrl });
      for (const number of [1, 2]) {
        const port = String(service === 'dispatch' && number === 1 ? runsPort : await lastingPort());
        const env = {
          HOOKWELL_DATA_DIR: dir,
          HOOKWELL_DATABASE_URL: urls.databaseUrl,
          HOOKWELL_NATS_URL: urls.natsUrl,
          HOOKWELL_OPERATOR_TOKEN: system.token,
          HOOKWELL_STREAM_REPLICAS: String(setup.brokers),
          HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32',
          HOOKWELL_GATEWAY_PORT: port,
          HOOKWELL_API_PORT: port,
          HOOKWELL_RUNS_PORT: service === 'dispatch' ? port : String(runsPort),
          ...system.clock?.env,
          ...setup.env,
        };
        const logFile = join(scratch, `${service}-${number}.log`);
        const replica = new Replica(service, { command, env, logFile, url: `http://127.0.0.1:${port}` });
        system.replicas.push(replica);
        scope.defer(() => replica.end());
      }
    }
    await Promise.all(system.replicas.map((replica) => replica.start()));
    return system;
  }

  of(...services: Service[]): Replica[] {
    return this.replicas.filter(({ service }) => services.includes(service));
  }

  live(service: Service): Replica[] {
    return this.of(service).filter(({ state }) => state === 'up');
  }

  api(replica: Replica, workspaceId: string): ApiClient {
    return new ApiClient({ url: replica.url, token: this.token, workspaceId });
  }

  private async startDatabase(scope: Scope, dir: string, { cuttable }: Setup): Promise<string> {
    const options = { dir: join(dir, 'postgres'), port: await lastingPort(), env: this.clock?.env };
    this.postgres = new Server(options.dir, () => startPostgres(options));
    scope.defer(() => this.postgres.stop());
    await this.postgres.start();
    this.database = connectTo(scope, { connectionString: this.postgres.url });
    await this.database.query(databaseRoles(this.seed));
    if (!cuttable) return this.postgres.url;
    this.cutter = new Cutter(options.port);
    scope.defer(() => this.cutter.close());
    return Object.assign(new URL(this.postgres.url), { port: await this.cutter.open() }).href;
  }

  private async startBrokers(scope: Scope, dir: string, count: number): Promise<string> {
    const routes: string[] = [];
    while (routes.length < count) routes.push(`127.0.0.1:${await lastingPort()}`);
    const users = natsUsers(this.seed);
    for (const [index, route] of routes.entries()) {
      const cluster = `cluster { name: chaos, listen: "${route}", routes: ${JSON.stringify(routes.map((each) => `nats://${each}`))} }`;
      const options = {
        dir: join(dir, `nats-${index}`),
        port: await lastingPort(),
        users: Object.values(users),
        maxPayloadBytes: 2 ** 20,
        moreConfig: count > 1 ? [`server_name: "${index}"`, cluster] : [],
      };
      const broker = new Server(options.dir, () => startNats(options));
      this.brokers.push(broker);
      scope.defer(() => broker.kill());
      await broker.start();
    }
    const { user, password: pass } = users.admin;
    const servers = this.brokers.map(({ url }) => new URL(url).host);
    this.nats = await connect({
      servers,
      user,
      pass,
      maxReconnectAttempts: -1,
      reconnectTimeWait: 250,
      // By default the client would wait 20 s for a frozen node, which it dials again first.
      ...(count > 1 ? { pingInterval: 1000, maxPingOut: 3, timeout: 1500 } : { pingInterval: 2000 }),
    });
    scope.defer(() => this.nats.close());
    return this.brokers.map(({ url }) => url).join(',');
  }
}
