import { once } from 'node:events';
import { readdir, readFile, rm, stat, truncate } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { AckPolicy } from 'nats';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { Bodies, BodyKeyRow, BodyKeys } from '#libs/bodies';
import { decodeFrame, encodeFrame, INTAKE_SUBJECT, NO_BODY } from '#libs/messages';
import { newStem } from '#libs/model';
import { Database } from '#libs/postgres';
import { Keyring } from '#libs/secrets/keyring';
import { eventually } from '#test/eventually';
import { deliveryFact, submitBatch } from '#test/facts';
import { useStack } from '#test/stack';
import { auditMessages, runMessages, stored } from '#test/streams';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();
const manager = () => stack.nats.jetstreamManager();
const waitingInIntake = async () => (await (await manager()).streams.info('HOOKWELL_INTAKE')).state.messages;
const ready = () =>
  eventually(async () => {
    for (const url of [stack.gatewayUrl, stack.apiUrl]) expect((await fetch(`${url}/readyz`)).status).toBe(200);
  });

async function setUp() {
  await ready();
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine();
  return { workspace, source };
}

async function restartBroker(damage: (streamsDir: string) => Promise<void>) {
  await stack.broker.stop();
  const [file] = (await readdir(stack.brokerDir, { recursive: true })).filter((path) => path.endsWith('/streams'));
  await damage(join(stack.brokerDir, file));
  await stack.startBroker();
  await eventually(() => manager());
}

it('has everything after a restart of every service, publishes nothing twice, and still knows a repeat', async () => {
  const { workspace, source } = await setUp();
  const delivery = await source.deliver();
  await runMessages(stack.nats, workspace.id, 1);

  await stack.stop('gateway', 'data', 'control');
  await stack.start('gateway', 'data', 'control');

  expect((await post(delivery)).status).toBe(200);
  const next = await source.deliver();
  expect((await workspace.receipts(2)).map(({ delivery_id }) => delivery_id)).toEqual([
    next.deliveryId,
    delivery.deliveryId,
  ]);
  expect((await runMessages(stack.nats, workspace.id, 2)).map((run) => run.string())).toEqual(
    [delivery, next].map(({ body }) => body.toString()),
  );
  await auditMessages(stack.nats, workspace.id, 'evidence.*', 2);
});

it('admits a batch once when it comes again because its ack was lost in a crash', async () => {
  const { workspace, source } = await setUp();
  const copies = stack.nats.subscribe('hookwell.intake');
  await source.deliver();
  let frame;
  for await (frame of copies) if (decodeFrame(frame.data)!.facts[0]!.kind === 'delivery') break;
  await stack.stop('data');

  // What evidence finds after dying between its commit and its ack.
  await stack.nats.jetstream().publish('hookwell.intake', frame.data);
  const verdicts = stack.nats.subscribe(decodeFrame(frame.data)!.replyTo, { max: 1 });
  await stack.start('data');

  for await (const reply of verdicts) expect(reply.json()).toMatchObject({ verdicts: [{ outcome: 'admitted' }] });
  await source.deliver();
  await workspace.receipts(2);
  await runMessages(stack.nats, workspace.id, 2);
  await eventually(async () => expect(await waitingInIntake()).toBe(0));
});

it('answers 503 while the database is down, and admits those deliveries when it returns', async () => {
  const { workspace, source } = await setUp();
  await stack.database.setReachable(false);
  const [neverRetried, retried] = [source.sample(), source.sample()];
  const answers = await Promise.all([post(neverRetried), post(retried)]).finally(() =>
    stack.database.setReachable(true),
  );

  expect(answers.map(({ status, headers }) => [status, headers.get('retry-after')])).toEqual([
    [503, '1'],
    [503, '1'],
  ]);
  await eventually(async () => expect((await post(retried)).status).toBe(200));
  await workspace.receipts(2);
  await runMessages(stack.nats, workspace.id, 2);
});

it('keeps a burst at the very start of an outage, a large body, and a burst while they drain', async () => {
  const { workspace, source } = await setUp();
  const postOf = (bytes: number) => post(source.sample({ extra: { padding: 'x'.repeat(bytes) } }));
  const burst = () => Promise.all(Array.from({ length: 150 }, () => postOf(200_000)));
  await stack.database.setReachable(false);
  const large = postOf(3_000_000);
  const during = await burst().finally(() => stack.database.setReachable(true));
  await Promise.all([burst(), large]);

  expect(new Set(during.map(({ status }) => status))).toEqual(new Set([503]));
  await workspace.receipts(301);
});

it('admits while the control plane is down, and receipts then reclaim what AUDIT no longer holds', async () => {
  const { workspace, source } = await setUp();
  await stack.stop('control', 'gateway');
  await stack.start('gateway');
  await source.deliver();
  for (let batch = 0; batch < 6; batch++)
    await submitBatch(
      stack.nats,
      Array.from({ length: 400 }, () => deliveryFact(workspace.id)),
    );
  await auditMessages(stack.nats, workspace.id, 'evidence.*', 2401);
  await (await manager()).streams.purge('HOOKWELL_AUDIT', { keep: 1 });

  await stack.start('control');

  expect(new Set((await workspace.receipts(2401)).map(({ delivery_id }) => delivery_id)).size).toBe(2401);
});

it('publishes a lost tail again, and a subscriber that had passed it misses none of what follows', async () => {
  const { workspace, source } = await setUp();
  const filter_subject = `hookwell.runs.${workspace.id}.*`;
  await (
    await manager()
  ).consumers.add('HOOKWELL_RUNS', { durable_name: 'mine', filter_subject, ack_policy: AckPolicy.Explicit });
  const seen = new Set();
  const receive = (count) =>
    eventually(async () => {
      const consumer = await stack.nats.jetstream().consumers.get('HOOKWELL_RUNS', 'mine');
      const { num_pending } = await consumer.info();
      if (num_pending > 0) {
        for await (const run of await consumer.fetch({ max_messages: num_pending, expires: 1000 }))
          if (await run.ackAck()) seen.add(run.headers!.get('ce-id'));
      }
      expect(seen.size).toBe(count);
    });
  for (let n = 0; n < 10; n++) await source.deliver({ extra: { padding: 'x'.repeat(2000) } });
  await receive(10);

  await restartBroker(async (streams) => {
    const folder = join(streams, 'HOOKWELL_RUNS', 'msgs');
    const block = join(
      folder,
      (await readdir(folder))
        .filter((name) => name.endsWith('.blk'))
        .sort()
        .at(-1)!,
    );
    await truncate(block, (await stat(block)).size - 9000);
  });
  await ready();
  await source.deliver();

  await receive(11);
  expect(new Set((await runMessages(stack.nats, workspace.id, 11)).map((run) => run.headers!.get('ce-id')))).toEqual(
    seen,
  );
});

it('rebuilds the snapshot and both streams after the broker has lost its whole store', async () => {
  const { workspace, source } = await setUp();
  const delivery = await source.deliver();
  const before = await auditMessages(stack.nats, workspace.id, '>', 5);

  await restartBroker((streams) => rm(streams, { recursive: true }));

  await eventually(async () => expect((await post(delivery)).status).toBe(200));
  expect((await auditMessages(stack.nats, workspace.id, '>', 5)).map((message) => message.string())).toEqual(
    before.map((message) => message.string()),
  );
  expect((await runMessages(stack.nats, workspace.id, 1))[0].string()).toBe(delivery.body.toString());
  await eventually(async () =>
    expect(await stored(stack.nats, 'KV_HOOKWELL_CONFIG', '$KV.HOOKWELL_CONFIG.head')).toHaveLength(1),
  );
  await stack.stop('gateway');
  await stack.start('gateway');
  await source.deliver();
  await workspace.receipts(2);
});

it('publishes the runs behind one whose stored body is damaged', async () => {
  const { workspace, source } = await setUp();
  await source.deliver();
  const batchId = newStem(Date.now());
  await stack.sql(
    `INSERT INTO evidence.bodies (batch_id, workspace_ids, key_id, sealed)
     SELECT $1, workspace_ids, key_id, sealed FROM evidence.bodies LIMIT 1`,
    [batchId],
  );
  const matches = [{ routine_id: 'rtn_a', result: 'started', reason: null, run_status: 'published' } as const];
  const fact = JSON.stringify(deliveryFact(workspace.id, { matches, keep_body: false }));
  await stack.nats.jetstream().publish(INTAKE_SUBJECT, encodeFrame(batchId, '_INBOX.nobody', [fact], [NO_BODY]));
  await auditMessages(stack.nats, workspace.id, 'evidence.*', 2);

  await source.deliver();

  await runMessages(stack.nats, workspace.id, 2);
  expect(stack.logs.join('')).toContain('its body is gone or damaged');
});

it('admits a frame that an earlier version set aside as unreadable, and keeps one that is damaged', async () => {
  const { workspace } = await setUp();
  await stack.stop('data');
  const orm = await new DataSource({
    type: 'postgres',
    driver: pg,
    url: stack.database.url,
    entities: [BodyKeyRow],
  }).initialize();
  const keyring = await Keyring.fromPem(await readFile(join(stack.dir, 'kek.private.pem'), 'utf8'));
  const bodies = new Bodies(new Database(orm), new BodyKeys(new Database(orm), keyring));
  const fact = deliveryFact(workspace.id);
  const frame = encodeFrame(newStem(Date.now()), '_INBOX.nobody', [JSON.stringify(fact)], [Buffer.from('{}')]);
  for (const [id, bytes] of Object.entries({ damaged: frame.subarray(0, -1), whole: frame })) {
    const { keyId, parts } = await bodies.sealBytes(id, bytes);
    await stack.sql('INSERT INTO evidence.set_aside VALUES ($1, now(), $2, $3)', [id, keyId, Buffer.concat(parts)]);
  }
  await orm.destroy();

  await stack.start('data');

  expect(await workspace.receipts(1)).toMatchObject([{ delivery_id: fact.delivery_id }]);
  await eventually(async () =>
    expect(await stack.sql('SELECT sha256 FROM evidence.set_aside')).toEqual([{ sha256: 'damaged' }]),
  );
});

it('finishes a request that it has accepted when it is told to stop', async () => {
  const { workspace, source } = await setUp();
  const { url, headers, body } = source.sample();
  const slow = request(url, { method: 'POST', headers: { ...headers, expect: '100-continue' } });
  await once(slow, 'continue');

  const stopped = stack.stop('gateway');
  slow.end(body);

  const [response] = await once(slow, 'response');
  expect(response.resume().statusCode).toBe(200);
  await stopped;
  await workspace.receipts(1);
  await stack.start('gateway');
});
