import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { findNats, type PrivateServer, startPostgres } from '#cli/servers';
import { Secret, SetupError } from '#libs/model';
import { openDatabase } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { quietPort, Sandbox } from '#test/cli';
import { query } from '#test/database';
import { eventually } from '#test/eventually';
import { connectTo } from '#test/nats';
import { findTool } from './tools.js';

jest.setTimeout(180_000);

const sandbox = await Sandbox.create();
const at = (name: string) => join(sandbox.dir, name);
let postgres: PrivateServer;

/** The URL of a PgBouncer that, as hosted ones do, drops a client's startup options. */
async function startPooler(mode: string, more = ''): Promise<string> {
  const [port, { path, env }, url] = [await quietPort(), await findTool('pgbouncer'), new URL(postgres.url)];
  writeFileSync(
    at(`${port}.ini`),
    `[databases]\n* = host=127.0.0.1 port=${url.port} user=${url.username} password=${url.password}\n` +
      `[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = ${port}\nunix_socket_dir =\nauth_type = any\n` +
      `pool_mode = ${mode}\ndefault_pool_size = 50\nignore_startup_parameters = options\n${more}\n` +
      // It refuses to run as root.
      (process.getuid?.() === 0 ? 'user = nobody\n' : ''),
  );
  await sandbox.spawn(path, [at(`${port}.ini`)], { env }).printed('process up');
  url.port = port;
  return url.href;
}

const open = async (url: string) =>
  openDatabase(new Secret(url), { name: 'probe', migrations: [] }, await createLogger('silent'));

beforeAll(async () => {
  postgres = await startPostgres({ dir: at('postgres'), port: Number(await quietPort()) });
  await query(postgres.url, 'ALTER DATABASE postgres SET synchronous_commit = off');
});
afterAll(async () => {
  await postgres?.stop();
  await sandbox.dispose();
});

it.each([
  ['a session pooler', () => startPooler('session')],
  ['a URL with options', () => `${postgres.url}?options=-c%20synchronous_commit%3Doff%20-c%20work_mem%3D5MB`],
  ['sslmode=prefer to a server without TLS', () => `${postgres.url}?sslmode=prefer`],
])('commits durably through %s, on a server that by default does not', async (_through, urlOf) => {
  const database = await open(await urlOf());
  const settings = await database
    .query(`SELECT current_setting('synchronous_commit') AS sync, current_setting('statement_timeout') AS timeout`)
    .finally(() => database.orm.destroy());
  expect(settings).toEqual([{ sync: 'on', timeout: '10s' }]);
});

it.each([
  ['transaction', ''],
  ['transaction', 'server_round_robin = 1\nmin_pool_size = 2'],
  ['statement', ''],
])('refuses a pooler in %s mode by name %j', async (mode, more) => {
  const opening = open(await startPooler(mode, more));
  await expect(opening).rejects.toThrow(SetupError);
  await expect(opening).rejects.toThrow('PgBouncer');
});

it('runs through a session pooler, on a NATS account with limits below its defaults', async () => {
  const [port, nats] = [await quietPort(), await findNats()];
  writeFileSync(
    at('nats.conf'),
    `listen: "127.0.0.1:${port}"
     jetstream { store_dir: "${at('nats')}", max_file_store: 8GB }
     accounts { tenant {
       users: [{ user: tenant, password: secret }]
       jetstream { max_mem: 0, max_file: 512MB, max_streams: 10, max_consumers: 50, max_bytes_required: true, max_ack_pending: 200 }
     } }`,
  );
  await sandbox.spawn(nats.path, ['--config', at('nats.conf')], { env: nats.env }).printed('Server is ready');
  const env = {
    HOOKWELL_DATABASE_URL: await startPooler('session'),
    HOOKWELL_NATS_URL: `nats://tenant:secret@127.0.0.1:${port}`,
  };
  const up = await sandbox.up({ env });
  await sandbox.json(['add', 'github']);
  await sandbox.json(['subscribers', 'add', 'billing']);
  const { delivery_id } = await sandbox.json(['send']);
  await eventually(async () => expect((await sandbox.json(['receipts'])).receipts).toMatchObject([{ delivery_id }]));
  const client = await connectTo(env.HOOKWELL_NATS_URL);
  const { config } = await (
    await client.jetstreamManager()
  ).streams
    .info('HOOKWELL_RUNS')
    .finally(() => client.close());
  expect(config.max_bytes).toBeLessThan(256 * 2 ** 20);
  await up.interrupt();
});
