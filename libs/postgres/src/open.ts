import pg from 'pg';
import { DataSource, type EntitySchema, type MigrationInterface } from 'typeorm';
import { type Secret, SetupError } from '#libs/model';
import type { Logger } from '#libs/runtime';
import { Database } from './database.js';
import { probe } from './probe.js';

/** PostgreSQL 14 brought `idle_session_timeout`, by which leadership lapses, and lz4 compression. */
const OLDEST_SERVER = 140_000;
const STATEMENT_TIMEOUT_MS = 10_000;

/** Wrong credentials, no such database, and missing rights: waiting will not mend these. */
const REFUSED = new Set(['28000', '28P01', '3D000', '42501']);

type SessionSettings = Record<string, string | number>;

/** Set on every connection, whatever the defaults of the server, the database, the role or the URL. */
const DURABLE = { synchronous_commit: 'on' };

const SESSION = {
  statement_timeout: STATEMENT_TIMEOUT_MS,
  idle_in_transaction_session_timeout: 5000,
  // A prepared plan outlives the moment when its table was small enough to scan.
  enable_seqscan: 'off',
  jit: 'off',
};

export interface Schema {
  name: string;
  migrations: (new () => MigrationInterface)[];
  entities?: ((new () => object) | EntitySchema)[];
  /** More settings for the service's connections. */
  session?: Record<string, string>;
}

/** Positions and counts are `bigint`, and stay far below 2^53. Select a wider value as text. */
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** By a statement, because a pooler drops the `options` of a new connection, and the URL's own would replace them. */
async function configure(client: pg.ClientBase, settings: SessionSettings): Promise<void> {
  await client.query('SELECT set_config(key, value, false) FROM json_each_text($1)', [{ ...settings, ...DURABLE }]);
}

function dataSourceOf(
  url: string,
  schema: Schema,
  logger: Logger,
  settings: SessionSettings,
  extra: pg.PoolConfig,
): DataSource {
  const onConnect = (client: pg.ClientBase): Promise<void> => configure(client, settings);
  return new DataSource({
    type: 'postgres',
    driver: pg,
    url,
    schema: schema.name,
    migrations: schema.migrations,
    entities: schema.entities,
    applicationName: `hookwell-${schema.name}`,
    connectTimeoutMS: 5000,
    installExtensions: false,
    poolErrorHandler: (err: unknown) => logger.debug({ err }, 'an idle database connection broke'),
    extra: { types, keepAlive: true, onConnect, ...extra },
  });
}

async function assertFit(orm: DataSource, logger: Logger): Promise<void> {
  const [server] = await orm.query<{ version: number; encoding: string; fsync: boolean }[]>(
    `SELECT current_setting('server_version_num')::int AS version, current_setting('server_encoding') AS encoding,
       current_setting('fsync')::boolean AS fsync`,
  );
  if (!server || server.version < OLDEST_SERVER || server.encoding !== 'UTF8') {
    throw new SetupError('HOOKWELL_DATABASE_URL must name a UTF8 database on PostgreSQL 14 or later.');
  }
  if (!server.fsync) logger.warn('PostgreSQL runs with fsync off, so a loss of power can lose acknowledged events');
}

/** On a single connection, which holds a lock, so that replicas which start together migrate one at a time. */
async function migrate(url: string, schema: Schema, logger: Logger): Promise<void> {
  const orm = await dataSourceOf(url, schema, logger, { idle_session_timeout: 10_000 }, { max: 1 }).initialize();
  try {
    await assertFit(orm, logger);
    await orm.query('SELECT pg_advisory_lock(hashtextextended($1, 0))', [`hookwell migrate ${schema.name}`]);
    // CREATE SCHEMA IF NOT EXISTS would need the right to create one even where an administrator has made it.
    const [found] = await orm.query<unknown[]>('SELECT 1 FROM pg_namespace WHERE nspname = $1', [schema.name]);
    if (!found) await orm.query(`CREATE SCHEMA ${pg.escapeIdentifier(schema.name)}`);
    await orm.runMigrations({ transaction: 'each' });
  } finally {
    await orm.destroy();
  }
}

export async function openDatabase(givenUrl: Secret, schema: Schema, logger: Logger): Promise<Database> {
  let url: string;
  try {
    url = await probe(givenUrl.reveal());
    await migrate(url, schema, logger);
  } catch (cause) {
    const { code = '', message } = cause as NodeJS.ErrnoException;
    throw REFUSED.has(code) ? new SetupError(`PostgreSQL refused HOOKWELL_DATABASE_URL: ${message}`, { cause }) : cause;
  }
  const pool = { query_timeout: STATEMENT_TIMEOUT_MS + 2000, idleTimeoutMillis: 30_000 };
  return new Database(await dataSourceOf(url, schema, logger, { ...SESSION, ...schema.session }, pool).initialize());
}
