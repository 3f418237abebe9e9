import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, jest } from '@jest/globals';
import { findNats } from '#cli/servers';
import { formatNatsUser, withLogin } from '#libs/runtime';
import { importPublicKek } from '#libs/secrets';
import { eventually } from '#test/eventually';
import { connectTo } from '#test/nats';
import { runMessages } from '#test/streams';
import { newWorkspace, post } from '#test/workspace';
import { buildImage, kustomize, podsOf, readCompose } from './read.js';
import { routesAstray } from './routes.js';
import { sendDuring } from './senders.js';
import { run } from './tools.js';
import { type Container, filesIn, Topology } from './topology.js';

jest.setTimeout(600_000);

const scratch = mkdtempSync(join(tmpdir(), 'hookwell-image-'));
let image: Awaited<ReturnType<typeof buildImage>>;
beforeAll(async () => {
  image = await buildImage(scratch);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

async function startTogether(topology: Topology, containers: Container[]) {
  for (const container of containers) await topology.start(container);
  for (const container of containers) await eventually(() => topology.assertHealthy(container), 90_000);
}

/** Through the proxy: an event reaches a stream and a worker, and its receipts say so. */
async function expectWorking(topology: Topology, adminDir: string) {
  const [gatewayUrl, apiUrl] = [8470, 8471].map((port) => `http://${topology.address('proxy', port)}`);
  const admin = filesIn(adminDir);
  const kek = await importPublicKek(admin['kek.public.pem']);
  const workspace = await newWorkspace({ gatewayUrl, apiUrl, operatorToken: admin['operator.token'], kek });
  const source = await workspace.subscribe();
  await source.routine();
  const { routine_id } = await source.routine({ target: { type: 'pull' } });
  const { body } = await source.deliver();

  const [claimed] = (await workspace.api.call('claimRuns', { body: { routine_id, wait_s: 20 } })).runs;
  expect(Buffer.from(claimed.body_b64, 'base64').toString()).toBe(body.toString());
  const outcome = { lease: claimed.lease, status: 'succeeded', detail: 'stored under a body key' } as const;
  await workspace.api.call('reportOutcome', { run_id: claimed.run_id, body: outcome });
  await workspace.receipts(1, { run_status: 'succeeded' });
  const nats = await connectTo(admin['nats-url'].split(',')[0]);
  const [published] = await runMessages(nats, workspace.id, 1).finally(() => nats.close());
  expect(published.string()).toBe(body.toString());
  expect(await (await fetch(apiUrl)).text()).toMatch(/<title>.*Hookwell/);
  return { workspace, source, gatewayUrl, apiUrl };
}

function holdersOfAPrivateKey(containers: Container[]): string[] {
  const holds = ([target, source]: [string, unknown]) =>
    target.includes('secrets') && JSON.stringify(filesIn(source as string)).includes('PRIVATE KEY');
  const holders = containers.filter(({ mounts }) => Object.entries(mounts).some(holds));
  return [...new Set(holders.map(({ command }) => command[1]))].sort((a, b) => a.localeCompare(b));
}

describe('docker-compose.yml, as plain processes', () => {
  let topology: Topology, compose: Record<string, Container>, adminDir: string;
  let made: Awaited<ReturnType<typeof expectWorking>>;
  const writeSecrets = async () => (await topology.start(compose.secrets)).ended;
  afterAll(() => topology.dispose());

  it('runs the main job behind the proxy', async () => {
    topology = new Topology(image);
    compose = readCompose(join(topology.dir, 'volumes'));
    const { secrets, postgres, ...rest } = compose;
    adminDir = secrets.mounts['/secrets/admin'] as string;
    await topology.reserve(Object.values(compose));
    expect(await writeSecrets()).toMatchObject({ code: 0 });
    await topology.startPostgres(postgres.env.POSTGRES_DB, postgres.mounts['/docker-entrypoint-initdb.d'] as string);
    await startTogether(topology, Object.values(rest));
    made = await expectWorking(topology, adminDir);
    expect(holdersOfAPrivateKey(Object.values(rest))).toEqual(['dispatch', 'evidence', 'ingest']);
  });

  it('sends every route of the API to the service that has it, and none from the public port', async () => {
    const astray = await routesAstray(async (path, method) => {
      expect((await fetch(made.gatewayUrl + path, { method })).status).toBe(404);
      return fetch(made.apiUrl + path, { method });
    });
    expect(astray).toEqual([]);
    for (const url of [made.gatewayUrl, made.apiUrl]) expect((await fetch(`${url}/metrics`)).status).toBe(404);
  });

  it("takes a subscriber's entry into nats.conf at a reload", async () => {
    const { nats_user, password, inbox_prefix } = await made.workspace.api.call('createSubscriber', {
      body: { name: 'billing' },
    });
    const conf = compose.nats.mounts['/etc/nats/conf'] as Record<string, string>;
    conf['nats.conf'] = conf['nats.conf'].replace('go here.', () => `go here.\n${formatNatsUser(nats_user)}`);
    topology.mount(compose.nats);
    // As the docs' "docker compose exec", where the server is process 1.
    const { path, env } = await findNats();
    await run(path, ['--signal', `reload=${topology.running.get('nats')!.child.pid}`], undefined, env);
    const url = withLogin(`nats://${topology.address('nats', 4222)}`, { user: nats_user.user, password });
    const nats = await eventually(() => connectTo(url, { inboxPrefix: inbox_prefix }));
    const message = await (await nats.jetstream().consumers.get('HOOKWELL_RUNS', nats_user.user)).next();
    await nats.close();
    expect(message?.subject).toContain(made.workspace.id);
  });

  it('refuses no sender while ingest restarts', async () => {
    const restart = async () => {
      await topology.running.get('ingest')!.interrupt();
      await startTogether(topology, [compose.ingest]);
    };
    const sent = await sendDuring(
      Array.from({ length: 4 }, () => () => post(made.source.sample())),
      restart,
    );
    expect(sent.filter(({ status }) => status !== 200)).toEqual([]);
  });

  it('keeps its secrets at the next start, and makes no new ones over a lost volume', async () => {
    const all = () => Object.values(compose.secrets.mounts).map((dir) => filesIn(dir as string));
    const before = all();
    expect(await writeSecrets()).toMatchObject({ code: 0 });
    expect(all()).toEqual(before);
    rmSync(adminDir, { recursive: true });
    expect(await writeSecrets()).toMatchObject({ code: 1, stderr: expect.stringContaining('Restore them') });
    expect(all().slice(1)).toEqual(before.slice(1));
  });
});

describe('the Kustomize base, as plain processes', () => {
  let topology: Topology, adminDir: string;
  let made: Awaited<ReturnType<typeof expectWorking>>;
  afterAll(() => topology.dispose());

  it('runs the main job when all replicas and three brokers start together', async () => {
    topology = new Topology(image);
    const secretsDir = join(topology.dir, 'secrets');
    adminDir = join(secretsDir, 'admin');
    const writeSecrets = (nats: string, postgres: string) =>
      run(image.cli, [
        'secrets',
        secretsDir,
        `--nats-url=nats://${nats}`,
        `--database-url=postgres://${postgres}/hookwell`,
      ]);
    await writeSecrets('nats:4222', 'postgres:5432');
    const pods = podsOf(await kustomize(), secretsDir);
    await topology.reserve([...pods, { hosts: ['postgres'] }]);
    const brokers = [0, 1, 2].map((index) => topology.address(`nats-${index}`, 4222));
    await writeSecrets(brokers.join(',nats://'), topology.address('postgres', 5432));
    await topology.startPostgres('hookwell', join(secretsDir, 'postgres'));
    await startTogether(topology, pods);
    made = await expectWorking(topology, adminDir);
    expect(holdersOfAPrivateKey(pods)).toEqual(['dispatch', 'evidence', 'ingest']);
  });

  it('goes on when the broker that leads INTAKE is killed', async () => {
    const urls = readFileSync(join(adminDir, 'nats-url'), 'utf8').split(',');
    const first = await connectTo(urls[0]);
    const { cluster } = await (await first.jetstreamManager()).streams.info('HOOKWELL_INTAKE');
    await first.close();
    expect(cluster?.replicas).toHaveLength(2);
    topology.running.get(cluster!.leader!)!.child.kill('SIGKILL');

    const sample = made.source.sample();
    await eventually(async () => expect((await post(sample)).status).toBe(200), 90_000);
    await made.workspace.receipts(4);
    await eventually(() => made.workspace.api.call('createToken', { body: { name: 'later', role: 'viewer' } }));
    const survivor = await connectTo(urls[cluster!.leader === 'nats-0' ? 1 : 0]);
    // Not through a new consumer, which nats-server 2.9 may place on the server that is down.
    const { streams } = await survivor.jetstreamManager();
    const expectPublished = async () => expect((await streams.info('HOOKWELL_RUNS')).state.messages).toBe(2);
    await eventually(expectPublished, 90_000).finally(() => survivor.close());
  });
});
