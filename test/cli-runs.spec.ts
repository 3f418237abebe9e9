import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { verify } from '@octokit/webhooks-methods';
import { ApiClient } from '#libs/client';
import type { RunStatus } from '#libs/model';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { routineHeaders } from '#test/routines';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { post } from '#test/workspace';

const newTarget = useTargets();
let sandbox: Sandbox;
let api: ApiClient;

beforeAll(async () => {
  sandbox = await Sandbox.create();
  await sandbox.up({ env: ALLOW_LOOPBACK });
  const { api_url, token, workspace_id } = sandbox.local();
  api = new ApiClient({ url: api_url!, token: token!, workspaceId: workspace_id! });
}, 120_000);
afterAll(() => sandbox.dispose());

async function webhookRoutine(more: object = { instruction: 'Check the deployment.' }) {
  const body = { name: randomUUID(), trigger: { type: 'webhook' as const }, ...more };
  const { routine_id, url, secret } = await api.call('createRoutine', { body });
  const send = async () => {
    const event = Buffer.from(JSON.stringify({ type: 'deployment.completed', data: { environment: 'production' } }));
    const headers = routineHeaders(secret!, event);
    expect((await post({ url: url!, headers, body: event })).status).toBe(202);
  };
  const runs = (count: number, run_status: RunStatus) =>
    eventually(async () => {
      const { receipts } = await api.call('listReceipts', { query: { routine_id, run_status } });
      expect(receipts).toHaveLength(count);
      return Promise.all(receipts.map(({ run_id }) => api.call('readRun', { run_id: run_id! })));
    });
  return { routine_id, send, runs };
}

function isAlive(pid: number): boolean {
  return existsSync(`/proc/${pid}`) && !/^\d+ \(.*\) Z/.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
}

describe('work', () => {
  it("pipes a sender's event to a command that gets no token, and the history shows the result", async () => {
    const { routine_id, send, runs } = await webhookRoutine();
    const { token } = await api.call('createToken', { body: { name: 'worker', role: 'worker' } });
    const script = 'cat > "$1"; env >> "$1"; echo "checked $2"';
    const file = join(sandbox.dir, 'prompt');
    const worker = sandbox.start(['work', '--routine', routine_id, '--', 'sh', '-c', script, 'sh', file, '$(id)'], {
      env: { HOOKWELL_TOKEN: token },
    });
    await send();
    const [run] = await runs(1, 'succeeded');
    expect(run!.history).toMatchObject([{ status: 'succeeded', reply: 'exit status 0\nchecked $(id)' }]);
    const seen = readFileSync(file, 'utf8');
    expect(seen).toMatch(/^Check the deployment\.\n[^]*"type":"deployment\.completed".*"environment":"production"/);
    expect(seen).toContain(`HOOKWELL_RUN_ID=${run!.run_id}`);
    expect(seen).not.toContain(token);
    expect(await worker.interrupt()).toMatchObject({ code: 0, stdout: 'checked $(id)\n' });
  });

  it("pipes the event's own bytes with --input body", async () => {
    const { routine_id, send, runs } = await webhookRoutine();
    const script = 'echo "$HOOKWELL_EVENT_TYPE $HOOKWELL_CONTENT_TYPE"; cat';
    const worker = sandbox.start(['work', '--routine', routine_id, '--input', 'body', '--', 'sh', '-c', script]);
    await send();
    await runs(1, 'succeeded');
    expect((await worker.interrupt()).stdout).toBe(
      'deployment.completed application/json\n{"type":"deployment.completed","data":{"environment":"production"}}',
    );
  });

  it('fails a run by its exit status, and stops a command and its children at the time-out', async () => {
    const owner = { type: 'agent', id: 'ada' };
    const { send, runs } = await webhookRoutine({ instruction: 'Go.', owner });
    const script = 'if mkdir "$1" 2>/dev/null; then exit 3; fi; sleep 100 & echo $!; wait';
    const worker = sandbox.start([
      'work',
      '--agent',
      'ada',
      '--timeout',
      '2',
      '--',
      'sh',
      '-c',
      script,
      'sh',
      join(sandbox.dir, 'once'),
    ]);
    await send();
    await send();
    const [second, first] = (await runs(2, 'failed')).map(({ history }) => history[0]!.reply!.split('\n'));
    expect([first![0], second![0]]).toEqual(['exit status 3', 'timed out after 2 s']);
    expect(isAlive(Number(second![1]))).toBe(false);
    await worker.interrupt();
  });

  it('claims nothing for a missing command, gives a run back when it is stopped, and drops one that is cancelled', async () => {
    const { routine_id, send, runs } = await webhookRoutine({ name: 'By name', target: { type: 'pull' } });
    const work = (...command: string[]) => sandbox.start(['work', '--routine', 'by name', '--', ...command]);
    await send();
    expect(await work('no-such-program').ended).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('not found'),
    });
    const waiting = ['sh', '-c', 'echo attempt $HOOKWELL_ATTEMPT; exec sleep 100'];
    for (const attempt of [1, 2, 3, 4, 5]) await (await work(...waiting).printed(`attempt ${attempt}`)).interrupt();
    const worker = await work(...waiting).printed('attempt 6');
    await api.call('cancelRuns', { body: { routine_id } });
    await worker.printed('stopped');
    await runs(1, 'cancelled');
    await api.call('deleteRoutine', { routine_id });
    expect(await worker.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('routine not found') });
  });
});

it('listen works straight after add, signs afresh, and waits for a local server that is down', async () => {
  const target = await newTarget();
  const { url, secret } = await sandbox.json(['add', 'github']);
  const args = ['listen', 'github', '--forward', target.url.replace('http://127.0.0.1', ''), '--sign-as', 'github'];
  const listen = () => sandbox.start(args, { env: { HOOKWELL_SECRET: 'local' } }).printed('Forwarding');
  const first = await listen();
  target.close();
  const { delivery_id } = await sandbox.json(['send', 'github']);
  await first.printed('Nothing listens');
  await target.reopen();
  const { body, headers } = (await target.got(1))[0]!;
  expect(headers['x-github-delivery']).toBe(delivery_id);
  expect(await verify('local', body.toString(), headers['x-hub-signature-256'] as string)).toBe(true);
  await eventually(async () =>
    expect((await api.call('listReceipts', { query: { delivery_id, run_status: 'succeeded' } })).receipts).toHaveLength(
      1,
    ),
  );
  expect((await first.interrupt()).stdout).toMatch(/^\S+ {2}run_\w+ {2}\w+ {2}HTTP 204 {2}\d+ ms\n$/);

  await post(sampleDelivery(findProfile('github_sha256')!, secret, { url: `${url}?shop=7`, nowMs: Date.now() }));
  const second = await listen();
  await second.printed('HTTP 204');
  expect(target.hits[1]!.url).toBe('/hook?shop=7');
  expect((await second.interrupt()).stderr).not.toContain('Made');
});

it('listen gives each machine its own queue and the request that a target gets, and stays out of the file', async () => {
  const [direct, here, there] = [await newTarget(), await newTarget(), await newTarget()];
  const { connection_id, subscription_id } = await sandbox.json(['add', 'stripe'], {
    env: { HOOKWELL_SECRET: 'whsec_a' },
  });
  const trigger = { type: 'subscription', connection_id, subscription_id } as const;
  await webhookRoutine({ trigger, target: { type: 'http', url: direct.url } });
  const owner = { type: 'channel', id: `listen:${hostname()}:${connection_id}/${subscription_id}` };
  const ofVersion01 = await webhookRoutine({ trigger, owner, target: { type: 'pull' } });
  const listen = ({ url }: { url: string }, env = {}) =>
    sandbox.start(['listen', 'stripe', '--forward', url], { env }).printed('Forwarding');
  const { url: HOOKWELL_URL, token: HOOKWELL_TOKEN } = api.options;
  const listeners = [
    await listen(here),
    await listen(there, { HOOKWELL_URL, HOOKWELL_TOKEN, HOOKWELL_DATA_DIR: join(sandbox.dir, 'another machine') }),
  ];
  await sandbox.json(['send', 'stripe']);
  const [[expected], ...forwarded] = await Promise.all([direct.got(1), here.got(1), there.got(1)]);
  const names = Object.keys(expected!.headers).filter((name) => name !== 'webhook-signature');
  for (const [hit] of forwarded) {
    expect(Object.keys(hit!.headers).sort()).toEqual(names.sort());
    expect([hit!.body, hit!.headers['user-agent']]).toEqual([expected!.body, 'Hookwell']);
  }
  await ofVersion01.runs(1, 'succeeded');
  await Promise.all(listeners.map((each) => each.interrupt()));

  const { stdout: file } = await sandbox.run(['export']);
  expect(file).not.toMatch(/listen/i);
  expect((await sandbox.json(['apply', '-', '--prune', '--dry-run'], { input: file })).changes).toEqual([]);
});

it('loses no run and no worker when the data plane is killed in mid-attempt', async () => {
  const target = await newTarget(() => (target.hits.length > 1 ? 200 : undefined));
  const posted = await webhookRoutine({
    target: { type: 'http', url: target.url, retry_delays_s: [] },
    concurrency: 1,
  });
  const pulled = await webhookRoutine();
  const gate = join(sandbox.dir, 'gate');
  const script = 'echo begun; until [ -e "$1" ]; do sleep 0.1; done';
  const worker = sandbox.start(['work', '--routine', pulled.routine_id, '--', 'sh', '-c', script, 'sh', gate]);
  await Promise.all([posted.send().then(posted.send), pulled.send(), worker.printed('begun'), target.got(1)]);

  process.kill(sandbox.pidOf('data'), 'SIGKILL');
  await sandbox.spawn('touch', [gate]).ended;
  expect(await pulled.runs(1, 'succeeded')).toMatchObject([{ attempts: 1 }]);
  const [second, first] = await posted.runs(2, 'succeeded');
  expect(first!.history.map(({ status }) => status)).toEqual(['expired', 'succeeded']);
  expect(target.hits.map(({ headers }) => headers['webhook-id'])).toEqual([
    first!.run_id,
    first!.run_id,
    second!.run_id,
  ]);
  await pulled.send();
  await pulled.runs(2, 'succeeded');
  await worker.interrupt();
});

it('takes a run again after sleeping past its lease', async () => {
  const { routine_id, send, runs } = await webhookRoutine();
  const script = 'echo begun; [ $HOOKWELL_ATTEMPT = 2 ] || exec sleep 100';
  const worker = sandbox.start(['work', '--routine', routine_id, '--lease', '3', '--', 'sh', '-c', script]);
  await Promise.all([send(), worker.printed('begun')]);
  worker.child.kill('SIGSTOP');
  try {
    await runs(1, 'retrying');
  } finally {
    worker.child.kill('SIGCONT');
  }
  expect(await runs(1, 'succeeded')).toMatchObject([{ attempts: 2 }]);
  await worker.interrupt();
});
