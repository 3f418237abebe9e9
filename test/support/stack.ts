import { randomBytes } from 'node:crypto';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import type { NatsConnection } from 'nats';
import { freePort, type PrivateServer, startNats } from '#cli/servers';
import { generateLedgerKey } from '#libs/ledger';
import { runServices, type ServiceDefinition } from '#libs/nest';
import {
  createLogger,
  databaseRoles,
  natsUsers,
  ownEnvironment,
  readSettings,
  SERVICES as ACCOUNTS,
  serviceUrls,
} from '#libs/runtime';
import { importPublicKek, type PublicKek } from '#libs/secrets';
import { generateKek } from '#libs/secrets/keyring';
import { service as dispatch } from '#services/dispatch';
import { service as evidence } from '#services/evidence';
import { service as ingest } from '#services/ingest';
import { service as receipts } from '#services/receipts';
import { service as subscriptions } from '#services/subscriptions';
import { createDatabase, query } from './database.js';
import { connectTo } from './nats.js';

const SERVICES = { subscriptions, receipts, evidence, dispatch, ingest } satisfies Record<string, ServiceDefinition>;

/** The groups that share a process under `hookwell up`. Each stops and starts as one. */
const GROUPS = {
  control: ['subscriptions', 'receipts'],
  data: ['evidence', 'dispatch'],
  gateway: ['ingest'],
} satisfies Record<string, ServiceName[]>;

type ServiceName = keyof typeof SERVICES;
type Group = keyof typeof GROUPS;
type Env = Record<string, string>;

async function freePorts(): Promise<Env> {
  const names = ['HOOKWELL_GATEWAY_PORT', 'HOOKWELL_API_PORT', 'HOOKWELL_RUNS_PORT'];
  return Object.fromEntries(await Promise.all(names.map(async (name) => [name, String(await freePort())])));
}

function urlsOf(env: Env) {
  const at = (port?: string) => `http://127.0.0.1:${port}`;
  return {
    gatewayUrl: at(env.HOOKWELL_GATEWAY_PORT),
    apiUrl: at(env.HOOKWELL_API_PORT),
    runsUrl: at(env.HOOKWELL_RUNS_PORT),
  };
}

/** Every service, in the test's own process, on a real database and a broker of its own. `TEST_LOG=1` prints the logs. */
export class Stack {
  readonly operatorToken = randomBytes(24).toString('hex');
  /** Each service runs under its own NATS user and PostgreSQL role, as in `up`. Their passwords come from this. */
  readonly seed = randomBytes(24).toString('hex');
  /** Every line that any service has logged, at every level. */
  readonly logs: string[] = [];
  env: Env = {};
  dir = '';
  gatewayUrl = '';
  apiUrl = '';
  runsUrl = '';
  kek!: PublicKek;
  database!: Awaited<ReturnType<typeof createDatabase>>;
  broker!: PrivateServer;
  /** A plain client, as a user's program would have. */
  nats!: NatsConnection;
  private readonly running = new Map<Group | symbol, { stop(): Promise<void> }>();

  /** `prepare` may fill the database and replace the keys before any service starts. */
  async open(env: Env = {}, prepare?: (stack: Stack) => Promise<void>): Promise<void> {
    this.dir = await mkdtemp(join(tmpdir(), 'hookwell-stack-'));
    const { publicPem, privatePem } = generateKek();
    await writeFile(join(this.dir, 'kek.public.pem'), publicPem);
    await writeFile(join(this.dir, 'kek.private.pem'), privatePem);
    await writeFile(join(this.dir, 'ledger.private.pem'), generateLedgerKey());
    [this.database] = await Promise.all([createDatabase(), this.startBroker()]);
    await prepare?.(this);
    this.kek = await importPublicKek(await readFile(join(this.dir, 'kek.public.pem'), 'utf8'));
    await this.sql(databaseRoles(this.seed, this.database.name));
    this.nats = await connectTo(this.broker.url, { maxReconnectAttempts: -1, reconnectTimeWait: 100 });
    this.env = {
      HOOKWELL_DATA_DIR: this.dir,
      HOOKWELL_DATABASE_URL: this.database.url,
      HOOKWELL_NATS_URL: this.broker.url,
      HOOKWELL_OPERATOR_TOKEN: this.operatorToken,
      ...(await freePorts()),
      ...env,
    };
    Object.assign(this, urlsOf(this.env));
    await this.start(...(Object.keys(GROUPS) as Group[]));
  }

  async close(): Promise<void> {
    await Promise.all([...this.running.values()].map((services) => services.stop()));
    await this.nats?.close();
    await this.broker?.stop();
    await rm(this.dir, { recursive: true, force: true });
  }

  async start(...groups: Group[]): Promise<void> {
    await Promise.all(groups.map(async (group) => this.running.set(group, await this.run(GROUPS[group], this.env))));
  }

  async stop(...groups: Group[]): Promise<void> {
    await Promise.all(groups.map((group) => this.running.get(group)!.stop()));
  }

  /** More replicas, on ports of their own. */
  async replica(names: ServiceName[], env: Env = {}) {
    const own = { ...this.env, ...(await freePorts()), ...env };
    const services = await this.run(names, own);
    this.running.set(Symbol(), services);
    return { ...urlsOf(own), stop: () => services.stop() };
  }

  get brokerDir(): string {
    return join(this.dir, 'nats');
  }

  /** Again after `broker.stop()`, it keeps its port and credentials. */
  async startBroker(): Promise<void> {
    this.broker = await startNats({ dir: this.brokerDir, users: Object.values(natsUsers(this.seed)) });
  }

  sql(text: string, values?: unknown[]): Promise<any[]> {
    return query(this.database.url, text, values);
  }

  /** On the stack's servers unless `env` names others, or a proxy in front of them. */
  urlsOf(service: (typeof ACCOUNTS)[number], env = this.env) {
    const servers = { natsUrl: env.HOOKWELL_NATS_URL, databaseUrl: env.HOOKWELL_DATABASE_URL };
    return serviceUrls(this.seed, service, servers, this.database.name);
  }

  private async run(names: ServiceName[], env: Env) {
    const write = (line: string) => {
      this.logs.push(line);
      if (process.env.TEST_LOG) process.stderr.write(line);
    };
    return runServices(
      names.map((name) => SERVICES[name]),
      readSettings(Object.assign({}, ...ACCOUNTS.map((name) => ownEnvironment(name, this.urlsOf(name, env))), env)),
      await createLogger('debug', { write }),
    );
  }
}

/** One stack for the whole spec file. Tests keep apart by each making a workspace. */
export function useStack(env?: Env, prepare?: (stack: Stack) => Promise<void>): Stack {
  const stack = new Stack();
  beforeAll(() => stack.open(env, prepare));
  afterAll(() => stack.close());
  return stack;
}
