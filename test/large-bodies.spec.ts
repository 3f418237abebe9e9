import { randomBytes, randomUUID } from 'node:crypto';
import { expect, it } from '@jest/globals';
import pg from 'pg';
import { startNats } from '#cli/servers';
import { Broker, storeChunked, Stream, workThroughChunked } from '#libs/jetstream';
import { createLogger, natsUsers, readSettings } from '#libs/runtime';
import { sign } from '#libs/signatures';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK } from '#test/runs';
import { useStack } from '#test/stack';
import { postChunks } from '#test/vendor';
import { newWorkspace, post, type Subscribed } from '#test/workspace';

const MIB = 2 ** 20;

const stack = useStack(ALLOW_LOOPBACK, async (opening) => {
  await opening.broker.stop();
  const users = Object.values(natsUsers(opening.seed));
  opening.broker = await startNats({ dir: opening.brokerDir, users, maxPayloadBytes: MIB });
});
const queued = async (name: string) => (await (await stack.nats.jetstreamManager()).streams.info(name)).state.messages;

function push({ profile, secret, url }: Subscribed, bytes: number) {
  const after = randomUUID();
  const body = Buffer.from(JSON.stringify({ padding: randomBytes(bytes / 2).toString('hex'), after }));
  return { ...sign(profile, secret, { url, body, eventType: 'push', nowMs: Date.now() }), after };
}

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
  const reading = workThroughChunked(stream, done.signal, handle, 100);
  try {
    await eventually(async () => expect(await queued('CHUNKS')).toBe(0));
  } finally {
    done.abort();
    await reading.finally(() => broker.close());
  }

  expect(handled).toEqual([MIB + 1]);
});
