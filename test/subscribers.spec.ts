import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { afterAll, describe, expect, it, jest } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { importPublicKek } from '#libs/secrets';
import { ROOT, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { connectTo, isRefused } from '#test/nats';
import { newWorkspace, type Subscribed, type Workspace } from '#test/workspace';

jest.setTimeout(120_000);

const EXAMPLE = 'examples/durable-subscriber.js';
const sandbox = await Sandbox.create();
afterAll(() => sandbox.dispose());

async function workspaceWithSource() {
  const { api_url: apiUrl, gateway_url: gatewayUrl, token: operatorToken } = sandbox.local();
  const kek = await importPublicKek(sandbox.read('kek.public.pem'));
  const workspace = await newWorkspace({ apiUrl, gatewayUrl, operatorToken, kek });
  const source = await workspace.subscribe();
  await source.routine();
  return [workspace, source] as const;
}

// One subscriber's life, in order.
describe('a subscriber', () => {
  let workspace: Workspace, source: Subscribed, env: Record<string, string>;
  const subscriber = (...args: string[]) => sandbox.run(['subscribers', ...args, '--workspace', workspace.id]);
  const example = () => sandbox.spawn(process.execPath, [EXAMPLE], { env });
  const signIn = () => connectTo(env.NATS_URL, { inboxPrefix: env.NATS_INBOX_PREFIX, reconnect: false });
  const runsWaiting = async () => (await workspace.api.call('listSubscribers', {})).subscribers[0].consumers[0].waiting;

  it("gets its own workspace's runs with the example of the docs, and goes on where it left off", async () => {
    expect(readFileSync(join(ROOT, 'docs/subscribers.md'), 'utf8')).toContain(`node --env-file=billing.env ${EXAMPLE}`);
    await sandbox.up();
    [workspace, source] = await workspaceWithSource();
    const foreign = await (await workspaceWithSource())[1].deliver();
    const first = await source.deliver();
    env = parseEnv((await subscriber('add', 'billing')).stdout) as typeof env;

    const reader = await example().printed(first.body.toString());
    await eventually(async () => expect(await runsWaiting()).toBe(0));
    await reader.interrupt();
    const second = await source.deliver();
    const again = await (await example().printed(second.body.toString())).interrupt();
    expect(again.stdout).not.toContain(first.body.toString());
    expect(reader.stdout + again.stdout).not.toContain(foreign.body.toString());
  });

  it('reads its ledger, and can reach nothing else', async () => {
    const other = await sandbox.json(['subscriber', 'add', 'other']);
    const nats = await signIn();
    const entry = await (await nats.jetstream().consumers.get('HOOKWELL_AUDIT', env.NATS_CONSUMER)).next();
    expect(entry?.json()).toMatchObject({ source: `/workspaces/${workspace.id}`, sequence: '0000000000000001' });

    for (const subject of [
      `$JS.API.CONSUMER.MSG.NEXT.HOOKWELL_RUNS.${other.subscriber_id}`,
      `$JS.API.CONSUMER.DURABLE.CREATE.HOOKWELL_RUNS.${env.NATS_CONSUMER}`,
      `$JS.API.CONSUMER.CREATE.HOOKWELL_RUNS.${env.NATS_CONSUMER}.hookwell.runs.ws_default.x`,
      '$JS.API.STREAM.MSG.GET.HOOKWELL_RUNS',
      '$JS.API.STREAM.INFO.HOOKWELL_RUNS',
      'hookwell.ledger.read',
      'hookwell.intake',
    ])
      expect([subject, await isRefused(nats, subject)]).toEqual([subject, true]);
    for (const subject of ['hookwell.runs.>', '_INBOX.>', `${other.inbox_prefix}.>`])
      await expect(nats.subscribe(subject)[Symbol.asyncIterator]().next()).rejects.toThrow(/Permissions Violation/);
    await nats.close();
  });

  it('is refused a name that is taken, a routine that is not there, and to a viewer', async () => {
    expect(await subscriber('add', 'billing')).toMatchObject({ code: 1, stderr: expect.stringContaining('already') });
    expect((await subscriber('add', 'new', '--routine', 'rtn_none')).stderr).toContain('stream target');
    const { token } = await workspace.api.call('createToken', { body: { name: 'viewer', role: 'viewer' } });
    const viewer = new ApiClient({ ...workspace.api.options, token });
    await expect(viewer.call('listSubscribers', {})).rejects.toMatchObject({ status: 403 });
  });

  it('can be held to one routine', async () => {
    await source.routine({ name: 'second' });
    await source.deliver();
    const narrow = JSON.parse((await subscriber('add', 'narrow', '--routine', 'second', '--json')).stdout);
    await eventually(async () => {
      const { subscribers } = await workspace.api.call('listSubscribers', {});
      expect(subscribers[1]).toMatchObject({ subscriber_id: narrow.subscriber_id, consumers: [{ waiting: 1 }, {}] });
    });
  });

  it('misses nothing when the broker loses all its files', async () => {
    const unread = await source.deliver();
    const pid = sandbox.pidOf('nats');
    process.kill(pid, 'SIGSTOP');
    rmSync(join(sandbox.dataDir, 'nats/jetstream'), { recursive: true });
    process.kill(pid, 'SIGKILL');
    await eventually(async () => expect(await runsWaiting()).toBe(6));
    await (await example().printed(unread.body.toString())).interrupt();
  });

  it('is disconnected when it is removed', async () => {
    const nats = await signIn();
    expect(await subscriber('remove', 'billing')).toMatchObject({ code: 2, stderr: expect.stringContaining('--yes') });
    expect(await subscriber('remove', 'billing', '--yes')).toMatchObject({ code: 0 });
    await nats.closed();
    await expect(signIn()).rejects.toThrow(/Authorization/i);
    const { stdout } = await subscriber();
    expect(stdout).toContain('narrow');
    expect(stdout).not.toContain('billing');
    const admin = await connectTo(sandbox.local().nats_url);
    const consumers = await (await admin.jetstreamManager()).consumers.list('HOOKWELL_RUNS').next();
    await admin.close();
    expect(consumers.map(({ name }) => name)).not.toContain(env.NATS_CONSUMER);
  });
});
