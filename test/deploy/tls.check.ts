import { chmodSync, chownSync, copyFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { nkeys } from 'nats';
import { findNats, type PrivateServer, startPostgres } from '#cli/servers';
import { Secret } from '#libs/model';
import { openDatabase } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { quietPort, Sandbox } from '#test/cli';
import { query } from '#test/database';
import { eventually } from '#test/eventually';
import { run } from './tools.js';

jest.setTimeout(180_000);

const sandbox = await Sandbox.create();
const at = (name: string) => join(sandbox.dir, name);
let postgres: PrivateServer, databaseUrl: string, env: Record<string, string>;

function makeCertificate(name: string) {
  const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', at(`${name}.key`)];
  const names = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=DNS:localhost'];
  return run('openssl', ['req', '-x509', '-days', '1', ...key, ...names, '-out', at(`${name}.crt`)]);
}

async function startPostgresWithTls(): Promise<string> {
  postgres = await startPostgres({ dir: at('postgres'), port: Number(await quietPort()) });
  const { uid, gid } = statSync(at('postgres/data'));
  for (const name of ['server.crt', 'server.key']) {
    copyFileSync(at(name), at(`postgres/data/${name}`));
    chownSync(at(`postgres/data/${name}`), uid, gid);
    chmodSync(at(`postgres/data/${name}`), 0o600);
  }
  await query(postgres.url, 'ALTER SYSTEM SET ssl = on');
  writeFileSync(at('postgres/data/pg_hba.conf'), 'hostssl all all 127.0.0.1/32 scram-sha-256\n');
  process.kill(postgres.pid, 'SIGHUP');
  await eventually(() => expect(query(postgres.url, 'SELECT 1')).rejects.toThrow('no encryption'));
  return `${postgres.url.replace('127.0.0.1', 'localhost')}?sslmode=verify-full`;
}

// Both servers refuse a connection without TLS. NATS also wants a client certificate, and an nkey.
beforeAll(async () => {
  for (const name of ['server', 'client']) await makeCertificate(name);
  const [user, port, nats] = [nkeys.createUser(), await quietPort(), await findNats()];
  writeFileSync(at('user.nk'), `${Buffer.from(user.getSeed()).toString()}\n`);
  writeFileSync(
    at('nats.conf'),
    `listen: "127.0.0.1:${port}"
     jetstream { store_dir: "${at('nats')}", max_file_store: 8GB }
     tls { cert_file: "${at('server.crt')}", key_file: "${at('server.key')}", ca_file: "${at('client.crt')}", verify: true }
     authorization { users: [{ nkey: "${user.getPublicKey()}" }] }`,
  );
  await sandbox.spawn(nats.path, ['--config', at('nats.conf')], { env: nats.env }).printed('Server is ready');
  databaseUrl = await startPostgresWithTls();
  writeFileSync(at('database-url'), `${databaseUrl}&sslrootcert=${encodeURIComponent(at('server.crt'))}`);
  env = {
    HOOKWELL_DATABASE_URL_FILE: at('database-url'),
    HOOKWELL_NATS_URL: `tls://localhost:${port}`,
    HOOKWELL_NATS_CA_FILE: at('server.crt'),
    HOOKWELL_NATS_CERT_FILE: at('client.crt'),
    HOOKWELL_NATS_KEY_FILE: at('client.key'),
    HOOKWELL_NATS_CREDS_FILE: at('user.nk'),
  };
});
afterAll(async () => {
  await postgres?.stop();
  await sandbox.dispose();
});

it('runs over TLS to both servers', async () => {
  const up = await sandbox.up({ env });
  await sandbox.json(['add', 'github']);
  const { delivery_id } = await sandbox.json(['send']);
  await eventually(async () => expect((await sandbox.json(['receipts'])).receipts).toMatchObject([{ delivery_id }]));
  await up.interrupt();
});

it.each(['NATS', 'PostgreSQL'])('does not talk to a %s whose certificate it has no reason to trust', async (server) => {
  const distrust =
    server === 'NATS'
      ? { HOOKWELL_NATS_CA_FILE: '' }
      : { HOOKWELL_DATABASE_URL_FILE: '', HOOKWELL_DATABASE_URL: databaseUrl };
  const serving = await sandbox.start(['serve', 'receipts'], { env: { ...env, ...distrust } }).printed('tried again');
  expect((await serving.interrupt()).stdout).toMatch(new RegExp(`connecting to ${server} failed.*certificate`));
});

// The certificate names localhost, not this address, and `client.crt` did not sign it.
it.each([
  ['allow', '', true],
  ['prefer', '', true],
  ['require', '', true],
  ['require', 'server.crt', true],
  ['require', 'client.crt', false],
  ['verify-ca', 'server.crt', true],
  ['verify-ca', 'client.crt', false],
  ['verify-ca', '', false],
  ['verify-full', 'server.crt', false],
  ['disable', '', false],
])('with sslmode=%s and the authority "%s", connects as libpq would: %s', async (mode, authority, connects) => {
  const url = `${postgres.url}?sslmode=${mode}${authority && `&sslrootcert=${encodeURIComponent(at(authority))}`}`;
  const opening = openDatabase(new Secret(url), { name: 'modes', migrations: [] }, await createLogger('silent'));
  const outcome = await opening.then(
    ({ orm }) => orm.destroy().then(() => 'connected'),
    (error: Error) => error.message,
  );
  expect(outcome).toMatch(connects ? /^connected$/ : /certificate|sslrootcert|no encryption/);
});
