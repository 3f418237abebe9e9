import { randomBytes, randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import pg from 'pg';
import { startNats } from '#cli/servers';
import { Broker, storeChunked, Stream, workThroughChunked } from '#libs/jetstream';
import { frameBytes } from '#libs/messages';
import { DAY_MS } from '#libs/model';
import { createLogger, natsUsers, readSettings } from '#libs/runtime';
import { sign } from '#libs/signatures';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { postChunks } from '#test/vendor';
import { newWorkspace, post, type Subscribed } from '#test/workspace';

const MIB = 2 ** 20;

const stack = useStack(ALLOW_LOOPBACK, async (opening) => {
  await opening.broker.stop();
  const users = Object.values(natsUsers(opening.seed));
  opening.broker = await startNats({ dir: opening.brokerDir, users, maxPayloadBytes: MIB });
});
const newTarget = useTargets();
const queued = async (name: string) => (await (await stack.nats.jetstreamManager()).streams.info(name)).state.messages;

function push({ profile, secret, url }: Subscribed, bytes: number) {
  const after = randomUUID();
  const body = Buffer.from(JSON.stringify({ padding: randomBytes(bytes / 2).toString('hex'), after }));
  return { ...sign(profile, secret, { url, body, eventType: 'push', nowMs: Date.now() }), after };
}

it('takes a push that is larger than a message to every kind of target, to search, and to a replay', async () => {
  const workspace = await newWorkspace(stack);
  const [source, target] = [await workspace.subscribe(), await newTarget()];
  await source.routine();
  const http = await source.routine({ name: 'http', target: { type: 'http', url: target.url } });
  await source.routine({ name: 'pull', target: { type: 'pull' } });
  const delivery = push(source, 3 * MIB);
  const isIt = (bytes: Uint8Array | ArrayBuffer) => delivery.body.equals(new Uint8Array(bytes));

  expect(await post(delivery)).toMatchObject({ status: 200 });
  expect((await post(delivery)).headers.has('hookwell-repeat-of')).toBe(true);

  const [run] = await runMessages(stack.nats, workspace.id, 1);
  expect([run.data.length, run.headers!.get('X-GitHub-Event')]).toEqual([0, 'push']);
  expect(isIt(await (await fetch(run.headers!.get('ce-dataref'))).arrayBuffer())).toBe(true);
  const { runs } = await workspace.api.call('claimRuns', { body: { wait_s: 20 } });
  expect(isIt(Buffer.from(runs[0].body_b64, 'base64'))).toBe(true);
  const { matches } = await workspace.api.call('searchBodies', { body: { text: delivery.after } });
  expect(matches.map(({ evidence_id }) => evidence_id)).toEqual([runs[0].evidence_id]);
  await workspace.receipts(1, { routine_id: http.routine_id, run_status: 'succeeded' });
  await workspace.api.call('replayRuns', { body: { routine_id: http.routine_id } });
  expect((await target.got(2)).map(({ body }) => isIt(body))).toEqual([true, true]);
  await eventually(async () => expect(await queued('HOOKWELL_INTAKE_BULK')).toBe(0));
});

it('opens no other body with a reference', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine();
  await source.deliver();
  await post(push(source, MIB));
  const [small, large] = await runMessages(stack.nats, workspace.id, 2);
  const url = large.headers!.get('ce-dataref');

  const others = [
    url.replace(large.headers!.get('ce-evidenceid'), small.headers!.get('ce-evidenceid')),
    url.replace(workspace.id, 'ws_default'),
    url.replace(/key_\w{3}/, 'key_000'),
    url.slice(0, -1),
  ];

  expect(small.headers!.has('ce-dataref')).toBe(false);
  expect(await Promise.all(others.map(async (other) => (await fetch(other)).status))).toEqual([403, 403, 403, 403]);
});

it("follows a source's max_body_bytes, declared or chunked, and the vendor's maximum without one", async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const limit = (max_body_bytes: unknown) =>
    workspace.request('PATCH', `/connections/${source.at.connection_id}`, { max_body_bytes });
  const delivery = push(source, 600_000);
  const declaring = (bytes: number) =>
    postChunks({ ...delivery, headers: { ...delivery.headers, 'content-length': String(bytes) } }, [], false);

  expect(await declaring(25 * MIB + 1)).toBe(413);
  await limit(delivery.body.length - 1);
  expect([await declaring(delivery.body.length), await postChunks(delivery, [delivery.body])]).toEqual([413, 413]);
  await limit(delivery.body.length);
  expect(await postChunks(delivery, [delivery.body])).toBe(200);
  for (const bad of [0, 1.5, '1000', 32 * MIB + 1]) expect((await limit(bad)).status).toBe(400);
});

it('holds a large body under an expired key, and releases it whole', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine();
  const endMs = Date.now() + 1000;
  const current_key = await workspace.key(`${source.secret}2`, 'k2', endMs - DAY_MS, endMs);
  await workspace.api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
  await eventually(() => expect(Date.now()).toBeGreaterThan(endMs));
  const delivery = push({ ...source, secret: `${source.secret}2` }, 2 * MIB);

  expect(await post(delivery)).toMatchObject({ status: 200 });
  await workspace.refusal('key_expired');
  await workspace.api.call('changeConnection', { ...source.at, body: { key_policy: 'renew' } });
  expect(await workspace.api.call('releaseHeld', { ...source.at, body: {} })).toMatchObject({ count: 1 });

  const [run] = await runMessages(stack.nats, workspace.id, 1);
  const response = await fetch(run.headers!.get('ce-dataref'));
  expect(delivery.body.equals(new Uint8Array(await response.arrayBuffer()))).toBe(true);
});

it("admits another workspace's deliveries while a large batch is still being admitted", async () => {
  const [busy, quiet] = [await newWorkspace(stack), await newWorkspace(stack)];
  const [hubspot, github] = [await busy.subscribe('hubspot_v3'), await quiet.subscribe()];
  await hubspot.deliver();
  const items = Array.from({ length: 1000 }, (_, eventId) => ({ eventId, subscriptionType: 'contact.creation' }));
  const unsigned = { url: hubspot.document.notification_url!, body: Buffer.from(JSON.stringify(items)) };
  // With its ledger locked, the batch takes as long as the test needs it to.
  const locker = new pg.Client(stack.database.url);
  await locker.connect();
  await locker.query(`BEGIN; SELECT FROM evidence.heads WHERE workspace_id = '${busy.id}' FOR UPDATE`);

  const batch = post(sign(hubspot.profile, hubspot.secret, { ...unsigned, nowMs: Date.now() }), hubspot.url);
  try {
    await eventually(async () => expect(await queued('HOOKWELL_INTAKE_BULK')).toBeGreaterThan(0));
    await github.deliver();
  } finally {
    await locker.end();
  }

  expect(await batch).toMatchObject({ status: 200 });
  await busy.receipts(1001);
});

it('clears from the broker the chunks of a body whose gateway died, and hands on the whole ones', async () => {
  const settings = readSettings({ HOOKWELL_NATS_URL: stack.broker.url });
  const broker = await Broker.connect(settings, 'test', await createLogger('silent'));
  const stream = new Stream(broker, { name: 'CHUNKS', subjects: 'chunks', kind: 'queue', replicas: 1 });
  const [done, handled] = [new AbortController(), [] as number[]];
  await stream.ensure('owner');
  await storeChunked(stream, 'chunks', 'cut', Buffer.alloc(MIB));
  await (await stream.manager()).streams.deleteMessage('CHUNKS', 2);
  await storeChunked(stream, 'chunks', 'whole', Buffer.alloc(MIB + 1));

  const handle = async (payloads: Uint8Array[]) => handled.push(...payloads.map(({ length }) => length));
  const reading = workThroughChunked(stream, done.signal, frameBytes, handle, 100);
  try {
    await eventually(async () => expect(await queued('CHUNKS')).toBe(0));
  } finally {
    done.abort();
    await reading.finally(() => broker.close());
  }

  expect(handled).toEqual([MIB + 1]);
});
