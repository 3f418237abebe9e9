import { randomUUID } from 'node:crypto';
import { readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { nanos } from 'nats';
import { DAY_MS } from '#libs/model';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { deliveryFact, submitBatch } from '#test/facts';
import { verifyLedger } from '#test/ledger';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages, stored } from '#test/streams';
import { newTerminal } from '#test/terminal';
import { newWorkspace, post, type Subscribed, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const newEmail = () => `${randomUUID()}@example.com`;
const gone = { status: 410 };

async function brokerFilesHave(text: string): Promise<boolean> {
  for (const path of await readdir(stack.brokerDir, { recursive: true })) {
    // A folder, or a file that the broker has just removed.
    if ((await readFile(join(stack.brokerDir, path)).catch(() => '')).includes(text)) return true;
  }
  return false;
}

async function eventWith({ api }: Workspace, text: string) {
  const { matches } = await api.call('searchBodies', { body: { text } });
  expect(matches).toHaveLength(1);
  return { evidence_id: matches[0]!.evidence_id };
}

async function expireKey(workspace: Workspace, source: Subscribed) {
  const current_key = await workspace.key(source.secret, 'k0', Date.now() - 31 * DAY_MS);
  await workspace.api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
}

describe('an erasure', () => {
  it("takes a body from the store, the runs and the broker's files for good, and leaves the others", async () => {
    const workspace = await newTerminal(stack);
    const { api } = workspace;
    const [ada, bob] = [newEmail(), newEmail()];
    const source = await workspace.subscribe();
    const target = await newTarget(({ body }, response) => void response.writeHead(500).end(body));
    const stream = await source.routine();
    const transform = 'export default (event) => ({ body: event.data.email })';
    const http = await source.routine({ name: 'http', transform, target: { type: 'http', url: target.url } });
    const { subscriber_id } = await api.call('createSubscriber', { body: { name: 'idle' } });
    for (const email of [bob, ada]) await source.deliver({ extra: { email } });
    await workspace.receipts(2, { run_status: 'retrying' });
    await api.call('replayRuns', { body: { routine_id: stream.routine_id } });
    await runMessages(stack.nats, workspace.id, 4);
    const [adas, bobs] = [await eventWith(workspace, ada), await eventWith(workspace, bob)];
    expect(await brokerFilesHave(ada)).toBe(true);

    const unasked = await workspace.run(['erase', '--text', ada]);
    expect(unasked.stderr).toContain('1 event would be erased for good. Add --yes');
    expect(await workspace.json(['erase', '--text', ada, '--yes'])).toEqual({ count: 1, dry_run: false });

    expect([await brokerFilesHave(ada), await brokerFilesHave(bob)]).toEqual([false, true]);
    for (const read of ['readBody', 'readBodyData'] as const)
      await expect(api.fetch(read, adas)).rejects.toMatchObject(gone);
    expect(await (await api.fetch('readBody', bobs)).text()).toContain(bob);
    const consumer = await (await stack.nats.jetstreamManager()).consumers.info('HOOKWELL_RUNS', subscriber_id);
    expect(consumer.num_pending).toBe(2);
    const [cancelled] = await workspace.receipts(1, { run_status: 'cancelled' });
    const run = await api.call('readRun', { run_id: cancelled!.run_id! });
    expect(run.history[0]).toMatchObject({ attempt: 1, http_status: 500, reply: null, sent: null });
    for (const again of ['retryRuns', 'replayRuns'] as const)
      expect(await api.call(again, { body: { run_ids: [run.run_id!] } })).toMatchObject({ count: 0 });
    expect(await api.call('replayRuns', { body: { routine_id: http.routine_id, dry_run: true } })).toMatchObject({
      count: 1,
    });
    expect(await api.call('eraseBodies', { body: { text: ada } })).toEqual({ count: 0, next_cursor: null });

    const ledger = await eventually(async () => {
      const text = await (await api.fetch('exportLedger', {})).text();
      expect(text).toContain('bodies.erase');
      return text;
    });
    const entry = JSON.parse(ledger.split('\n').find((line) => line.includes('bodies.erase'))!);
    expect(entry.data).toMatchObject({ actor: { name: 'operator' }, evidence_ids: [adas.evidence_id] });
    expect(ledger).not.toContain(ada);
    expect(stack.logs.join()).not.toContain(ada);
    expect(await verifyLedger(workspace)).toMatchObject({ intact: true });

    await stack.broker.stop();
    await rm(join(stack.brokerDir, 'jetstream'), { recursive: true });
    await stack.startBroker();
    const republished = await runMessages(stack.nats, workspace.id, 2);
    expect(republished.map((message) => message.json<any>().email)).toEqual([bob, bob]);
  });

  it('finds a query, a kept header, a large body and a held delivery, on every replica', async () => {
    const workspace = await newWorkspace(stack);
    const ada = newEmail();
    const replica = await stack.replica(['dispatch']);
    const source = await workspace.subscribe('github_sha256', { keep_headers: ['x-customer'] });
    await source.routine();
    await post(source.sample(), `${source.url}?who=${encodeURIComponent(ada)}`);
    const withHeader = source.sample();
    await post({ ...withHeader, headers: { ...withHeader.headers, 'x-customer': ada } });
    await source.deliver({ extra: { ada, padding: 'x'.repeat(8 * 2 ** 20) } });
    const [, , large] = await runMessages(stack.nats, workspace.id, 3);
    const dataref = large!.headers!.get('ce-dataref').replace(stack.runsUrl, replica.runsUrl);
    expect(await (await fetch(dataref)).text()).toContain(ada);
    await expireKey(workspace, source);
    const held = await source.deliver({ extra: { ada } });
    await source.deliver();

    expect(await workspace.api.call('eraseBodies', { body: { text: ada } })).toEqual({ count: 4, next_cursor: null });

    expect(await fetch(dataref)).toMatchObject(gone);
    await runMessages(stack.nats, workspace.id, 0);
    expect(await brokerFilesHave(ada.split('@')[0]!)).toBe(false);
    expect(await post(held)).toMatchObject({ status: 200 });
    expect((await workspace.api.call('countHeld', {})).held).toMatchObject([{ count: 1 }]);
    await replica.stop();
  });

  it("leaves a shared frame's other deliveries, also where the frame was set aside", async () => {
    const [own, other] = [await newWorkspace(stack), await newWorkspace(stack)];
    const query = `who=${randomUUID()}`;
    const facts = [deliveryFact(own.id, { query }), deliveryFact(own.id), deliveryFact(other.id, { query })];
    await submitBatch(stack.nats, [...facts, deliveryFact(own.id, { query, body_bytes: -1 })]);
    const [theirs] = await other.receipts(1);
    const erase = ({ api }: Workspace, body: object) => api.call('eraseBodies', { body });

    expect(await erase(own, { evidence_ids: [theirs!.evidence_id] })).toMatchObject({ count: 0 });
    expect(await erase(own, { text: query })).toMatchObject({ count: 2 });

    expect(await erase(own, { text: query, dry_run: true })).toMatchObject({ count: 0 });
    expect(await erase(own, { text: '{}', dry_run: true })).toMatchObject({ count: 1 });
    expect(await other.api.call('readBodyData', theirs!)).toMatchObject({ json: '{}', query });
    for (const body of [{}, { since: '2020-01-01T00:00:00Z' }, { text: '' }, { text: null }])
      await expect(erase(own, body)).rejects.toMatchObject({ status: 400 });
  });

  it('is finished after a crash, and stays so when the broker restarts', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    await source.routine();
    await source.routine({ name: 'pull', target: { type: 'pull' } });
    const [bob, ada] = [newEmail(), newEmail()];
    for (const email of [bob, ada]) await source.deliver({ extra: { email } });
    await runMessages(stack.nats, workspace.id, 2);
    const event = await eventWith(workspace, ada);
    await stack.stop('data');
    await stack.sql('INSERT INTO dispatch.erasures (workspace_id, ids, expired) VALUES ($1, $2, false)', [
      workspace.id,
      [event.evidence_id],
    ]);
    await stack.start('data');

    await workspace.receipts(1, { run_status: 'cancelled' });
    await eventually(async () => expect(await brokerFilesHave(ada)).toBe(false));
    await stack.broker.stop();
    await stack.startBroker();
    await eventually(() => source.deliver({ extra: { email: 'next' } }));
    await eventually(async () => {
      const messages = await stored(stack.nats, 'HOOKWELL_RUNS', `hookwell.runs.${workspace.id}.*`);
      expect(new Set(messages.map((message) => message.json<any>().email))).toEqual(new Set([bob, 'next']));
    });
  });
});

describe('a deletion', () => {
  it("erases a source's bodies, but not another's, nor what it holds for release", async () => {
    const workspace = await newWorkspace(stack);
    const [source, other] = [await workspace.subscribe(), await workspace.subscribe()];
    const [ada, bob, held] = [newEmail(), newEmail(), newEmail()];
    await source.routine();
    await source.deliver({ extra: { ada } });
    await other.deliver({ extra: { bob } });
    await expireKey(workspace, source);
    await source.deliver({ extra: { held } });
    const event = await eventWith(workspace, ada);

    await workspace.api.call('deleteConnection', source.at);
    expect(await workspace.api.call('releaseHeld', { ...source.at, body: {} })).toMatchObject({ count: 1 });

    await eventually(() => expect(workspace.api.fetch('readBody', event)).rejects.toMatchObject(gone));
    await eventually(async () => expect(await brokerFilesHave(ada)).toBe(false));
    for (const kept of [bob, held]) await eventWith(workspace, kept);
  });

  it('of a workspace ends its tokens and URLs, erases all its bodies, and keeps its id from reuse', async () => {
    const workspace = await newTerminal(stack);
    const { api, request, id } = workspace;
    const source = await workspace.subscribe();
    await source.routine();
    const ada = newEmail();
    await source.deliver({ extra: { ada } });
    await runMessages(stack.nats, id, 1);
    const { evidence_id } = await eventWith(workspace, ada);
    const stored = 'SELECT octet_length(sealed) AS bytes FROM evidence.bodies WHERE batch_id = $1';
    const storedBytes = async () => (await stack.sql(stored, [evidence_id.slice(4, -3)]))[0].bytes;
    const bytesBefore = await storedBytes();
    await expireKey(workspace, source);
    await source.deliver();
    const { token } = await api.call('createToken', { body: { name: 'admin', role: 'admin' } });
    expect(await request('DELETE', '', undefined, token)).toMatchObject({ status: 403 });

    await workspace.text(['workspaces', 'remove', id, '--yes']);

    expect(await request('GET', '/connections')).toMatchObject({ status: 404 });
    expect(await request('GET', '/api/v1/workspaces', undefined, token)).toMatchObject({ status: 401 });
    expect((await post(source.sample())).status).toBeGreaterThanOrEqual(400);
    expect(await request('POST', '/api/v1/workspaces', { workspace_id: id })).toMatchObject({ status: 409 });
    expect(await request('DELETE', '/api/v1/workspaces/ws_default')).toMatchObject({ status: 409 });
    await eventually(async () => {
      expect(await brokerFilesHave(ada)).toBe(false);
      expect(await stack.sql('SELECT FROM evidence.held WHERE workspace_id = $1', [id])).toEqual([]);
      expect(await storedBytes()).toBeLessThan(bytesBefore - 100);
    });
    expect(await stack.sql('SELECT FROM subscriptions.secrets WHERE strpos(owner, $1) > 0', [id])).toEqual([]);
  });
});

it('overwrites a run before the stream drops it for its age, and still gives it to a late subscriber', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine();
  const { subscriber_id } = await workspace.api.call('createSubscriber', { body: { name: 'late' } });
  const ada = newEmail();
  await source.deliver({ extra: { ada } });
  await runMessages(stack.nats, workspace.id, 1);

  // Runs are overwritten ten minutes before they expire.
  const { streams } = await stack.nats.jetstreamManager();
  const { max_age } = (await streams.info('HOOKWELL_RUNS')).config;
  await streams.update('HOOKWELL_RUNS', { max_age: nanos(600_100) });
  await eventually(async () =>
    expect(await stored(stack.nats, 'HOOKWELL_RUNS', `hookwell.runs.${workspace.id}.*`)).toEqual([]),
  );
  await streams.update('HOOKWELL_RUNS', { max_age });

  const [copy] = await runMessages(stack.nats, subscriber_id, 1);
  expect(copy!.string()).toContain(ada);
  await workspace.api.call('eraseBodies', { body: { text: ada } });
  expect(await brokerFilesHave(ada)).toBe(false);
  await source.deliver({ extra: { email: 'next' } });
  const consumer = await stack.nats.jetstream().consumers.get('HOOKWELL_RUNS', subscriber_id);
  expect((await consumer.next({ expires: 30_000 }))!.json()).toMatchObject({ email: 'next' });
  expect(stack.logs.filter((line) => line.includes('stalled'))).toEqual([]);
});

it("erases a source's bodies after its retention_days of running time, and fails their unfinished runs", async () => {
  const workspace = await newWorkspace(stack);
  const [short, usual] = [
    await workspace.subscribe('github_sha256', { retention_days: 2 }),
    await workspace.subscribe(),
  ];
  await expect(workspace.api.call('changeConnection', { ...short.at, body: { retention_days: 31 } })).rejects.toThrow(
    'at most',
  );
  await short.routine({ target: { type: 'pull' } });
  const [old, young, other] = [newEmail(), newEmail(), newEmail()];
  await short.deliver({ extra: { old } });
  await usual.deliver({ extra: { other } });
  const event = await eventWith(workspace, old);
  await clock.run(stack, 1.5 * DAY_MS);
  await short.deliver({ extra: { young } });

  await clock.run(stack, DAY_MS);

  expect(await workspace.receipts(1, { run_status: 'failed' })).toMatchObject([{ ...event, reason: 'expired' }]);
  await expect(workspace.api.fetch('readBody', event)).rejects.toMatchObject(gone);
  for (const kept of [young, other]) await eventWith(workspace, kept);
});
