import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, cpSync, existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, describe, expect, it, jest } from '@jest/globals';
import { readIfPresent } from '#cli/servers';
import { generateKek } from '#libs/secrets/keyring';
import { CLI, PID_FILES, ROOT, type Running, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { scrape } from '#test/metrics';

jest.setTimeout(120_000);

const NAMES = Object.keys(PID_FILES) as (keyof typeof PID_FILES)[];
const onLinux = process.platform === 'linux' ? it : it.skip;
const asRoot = process.getuid?.() === 0 ? it : it.skip;

function isRunning(pid: number) {
  if (process.platform === 'linux') return /\) [^Z]/.test(readIfPresent(`/proc/${pid}/stat`) ?? '');
  return spawnSync('ps', ['-p', String(pid)]).status === 0;
}

/** Posts a new event, and waits for its receipt. */
async function expectWorking(sandbox: Sandbox) {
  const { delivery_id } = await eventually(() => sandbox.json(['send']));
  await eventually(async () => {
    expect((await sandbox.json(['receipts'])).receipts).toContainEqual(expect.objectContaining({ delivery_id }));
  });
}

const [sandbox, other] = [await Sandbox.create(), await Sandbox.create()];
afterAll(() => Promise.all([sandbox.dispose(), other.dispose()]));

async function expectRefusal(message: RegExp, env?: NodeJS.ProcessEnv) {
  const { code, stderr } = await sandbox.run(['up'], { env });
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(code).toBe(1);
}

// These tests are one installation's life, in order.
describe('hookwell up', () => {
  let up: Running;

  it('names a taken port and its setting', async () => {
    const port = Number(sandbox.env.HOOKWELL_API_PORT);
    const squatter = createServer().listen(port, '127.0.0.1');
    await once(squatter, 'listening');
    await expectRefusal(new RegExp(`Port ${port} is taken.*HOOKWELL_API_PORT`)).finally(() => squatter.close());
  });

  it('keeps its folder and its secrets from other users', async () => {
    up = await sandbox.up();
    await sandbox.json(['add', 'github']);
    await expectWorking(sandbox);
    const modeOf = (file: string) => statSync(join(sandbox.dataDir, file)).mode & 0o777;
    expect(['.', 'local.json', 'kek.private.pem'].map(modeOf)).toEqual([0o700, 0o600, 0o600]);
    expect(up.stdout + up.stderr).not.toContain(sandbox.local().token);
  });

  onLinux('withholds the private key from the control plane, and the database from ingest', () => {
    const environment = (name: 'control' | 'gateway') => readFileSync(`/proc/${sandbox.pidOf(name)}/environ`, 'utf8');
    expect(environment('control')).toContain('HOOKWELL_KEK_PRIVATE_FILE=/dev/null\0');
    const usersOf = (name: 'control' | 'gateway') =>
      environment(name).match(/(?<=HOOKWELL_\w+=(nats|postgres):\/\/)[\w-]+/g);
    expect(usersOf('gateway')).toContain('hookwell-ingest');
    expect(environment('gateway')).not.toMatch(/HOOKWELL_\w*DATABASE_URL=[^\0]/);
    expect(usersOf('control')?.sort()).toEqual([
      'hookwell-receipts',
      'hookwell-subscriptions',
      'hookwell_receipts',
      'hookwell_subscriptions',
    ]);
  });

  it('serves the metrics of all its processes on one port, also while one is frozen', async () => {
    const readiness = async () => {
      const { value } = await scrape(sandbox.local().metrics_url!);
      return ['ingest', 'dispatch', 'receipts'].map((name) => value('hookwell_ready', `"${name}"`));
    };
    await eventually(async () => expect(await readiness()).toEqual([1, 1, 1]));
    process.kill(sandbox.pidOf('control'), 'SIGSTOP');
    expect(await readiness().finally(() => process.kill(sandbox.pidOf('control'), 'SIGCONT'))).toEqual([1, 1, 0]);
  });

  it('refuses a second up on the same folder, and leaves the first alone', async () => {
    const pids = NAMES.map((name) => sandbox.pidOf(name));
    await expectRefusal(new RegExp(`in use by process ${up.child.pid}`));
    expect(pids.filter(isRunning)).toEqual(pids);
    expect(sandbox.local().token).toBeDefined();
  });

  it('restarts every process and server that is killed', async () => {
    const pids = NAMES.map((name) => sandbox.pidOf(name));
    for (const pid of pids) process.kill(pid, 'SIGKILL');
    await eventually(() => expect(up.stderr.match(/is running again/g)).toHaveLength(NAMES.length));
    await expectWorking(sandbox);
  });

  it('takes over from the orphans of a killed supervisor', async () => {
    const pids = NAMES.map((name) => sandbox.pidOf(name));
    up.child.kill('SIGKILL');
    // The services share its output, so this also waits for them to notice.
    await up.ended;
    expect(pids.filter(isRunning)).toEqual([sandbox.pidOf('postgres'), sandbox.pidOf('nats')]);
    up = await sandbox.up();
    expect(pids.filter(isRunning)).toEqual([]);
    await expectWorking(sandbox);
  });

  it('starts with every receipt after kill -9 of everything', async () => {
    const { receipts } = await sandbox.json(['receipts']);
    for (const pid of [up.child.pid!, ...NAMES.map((name) => sandbox.pidOf(name))]) process.kill(pid, 'SIGKILL');
    await up.ended;
    up = await sandbox.up();
    expect((await sandbox.json(['receipts'])).receipts).toEqual(expect.arrayContaining(receipts));
    await expectWorking(sandbox);
  });

  it('leaves nothing running after SIGTERM', async () => {
    const pids = NAMES.map((name) => sandbox.pidOf(name));
    up.child.kill('SIGTERM');
    expect((await up.ended).code).toBe(0);
    expect(pids.filter(isRunning)).toEqual([]);
    expect(await sandbox.run(['receipts'])).toMatchObject({ code: 3, stderr: expect.stringContaining('up" running?') });
  });

  it('refuses a missing or wrong KEK, and starts again with the right one', async () => {
    const [privateFile, publicFile] = ['kek.private.pem', 'kek.public.pem'].map((name) => join(sandbox.dataDir, name));
    const original = sandbox.read('kek.private.pem');
    const stranger = generateKek();

    writeFileSync(privateFile!, stranger.privatePem);
    await expectRefusal(/Wrong KEK.*not halves of one key/);
    writeFileSync(publicFile!, stranger.publicPem);
    await expectRefusal(/Wrong KEK/);
    expect(NAMES.map((name) => sandbox.pidOf(name)).filter(isRunning)).toEqual([]);
    for (const file of [privateFile!, publicFile!]) rmSync(file);
    await expectRefusal(/kek\.private\.pem is missing/);
    expect(existsSync(privateFile!)).toBe(false);

    writeFileSync(privateFile!, original);
    up = await sandbox.up();
    await expectWorking(sandbox);
    await up.interrupt();
  });
});

asRoot('runs as an ordinary user', async () => {
  const nobody = { uid: 65534, gid: 65534 };
  chownSync(other.dir, nobody.uid, nobody.gid);
  other.user = { ...other.user, ...nobody };
  other.env.HOME = other.dir;
  other.env.HOOKWELL_CACHE_DIR ??= '/var/cache/hookwell';
  if (spawnSync(process.execPath, [join(ROOT, CLI), '--version'], nobody).status !== 0) {
    // The clone, or Node, is somewhere that only root can reach.
    other.user = { ...nobody, node: join(other.dir, 'node'), cwd: join(other.dir, 'clone') };
    cpSync(process.execPath, other.user.node);
    for (const name of ['package.json', 'dist', 'proto', 'node_modules']) {
      cpSync(join(ROOT, name), join(other.user.cwd, name), { recursive: true });
    }
  }
  await other.up();
  await other.json(['add', 'github']);
  await expectWorking(other);
  expect(statSync(join(other.dataDir, 'postgres/data')).uid).toBe(nobody.uid);
});
