import { once } from 'node:events';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { createLogger, readSettings } from '#libs/runtime';
import { eventually } from '#test/eventually';
import { scratchNats } from '#test/nats';
import { Broker } from './broker.js';
import { Bucket } from './bucket.js';
import { consume } from './consumers.js';
import { ensureDurables } from './durables.js';
import { Overtaking } from './overtaking.js';
import { Stream } from './stream.js';
import { consumerNames, listDurables, surveyConsumers } from './survey.js';
import { addTemporary, temporary } from './temporaries.js';

// One server stands in for a cluster here. The chaos test strikes a real one.
const permissions = { publish: { allow: ['>'], deny: ['$JS.API.CONSUMER.NAMES.>'] }, subscribe: { allow: ['>'] } };
const users = [
  { user: 'all', password: 'secret' },
  { user: 'older', password: 'secret', permissions },
];
const brokers: Broker[] = [];
let server: Awaited<ReturnType<typeof scratchNats>>;

beforeAll(async () => {
  server = await scratchNats(users);
});
afterAll(async () => {
  await Promise.all(brokers.map((broker) => broker.close()));
  await server.stop();
});

async function streamOf(name: string, user = 'all') {
  const env = { HOOKWELL_NATS_URL: `nats://${user}:secret@${server.host}`, HOOKWELL_STREAM_REPLICAS: '3' };
  const broker = await Broker.connect(readSettings(env), 'test', await createLogger('silent'));
  brokers.push(broker);
  const stream = new Stream(broker, { name, subjects: name, kind: 'log', replicas: 1 });
  await stream.ensure('owner');
  return stream;
}

/** The first request of this kind is never answered, and with `arrives` it still takes effect. */
function loseFirst({ broker }: Stream, call: string, arrives: boolean) {
  const { connection } = broker;
  const publish = (connection as any).publish.bind(connection);
  const lost: string[] = [];
  connection.publish = (subject, data, options) => {
    if (lost.length > 0 || !subject.startsWith(`$JS.API.${call}`)) return publish(subject, data, options);
    lost.push(subject);
    if (arrives) publish(subject, data, { reply: broker.newInbox() });
  };
  return lost;
}

it('asks again when a read gets no answer', async () => {
  const stream = await streamOf('READ');
  const lost = loseFirst(stream, 'STREAM.INFO', false);
  expect(await stream.state()).toMatchObject({ messages: 0 });
  expect(lost).toHaveLength(1);
});

it('makes another temporary consumer when the first does not answer, and removes the first', async () => {
  const stream = await streamOf('MAKE');
  const lost = loseFirst(stream, 'CONSUMER.CREATE', true);
  const name = await addTemporary(stream, temporary({ inactive_threshold: 600e9 }));
  expect(lost).toEqual([expect.not.stringContaining(name)]);
  await eventually(async () => expect(await consumerNames(stream)).toEqual([name]));
});

it('asks each consumer when their list does not come, and removes a stopped reader', async () => {
  const stream = await streamOf('LIST');
  await ensureDurables(stream, [{ name: 'durable', filter: 'LIST' }]);
  const options = { prefetch: 1, signal: new AbortController().signal };
  const reader = await consume(stream, temporary({ inactive_threshold: 600e9 }), options, () => undefined);
  loseFirst(stream, 'CONSUMER.LIST', false);
  expect(await surveyConsumers(stream)).toMatchObject({ consumers: [{}, {}], unreachable: [] });
  loseFirst(stream, 'CONSUMER.LIST', false);
  expect(await listDurables(stream)).toMatchObject([{ name: 'durable' }]);

  loseFirst(stream, 'CONSUMER.DELETE', false);
  await reader.stop();
  await eventually(async () => expect(await consumerNames(stream)).toEqual(['durable']));
});

it("waits for a slow list where the user, as an earlier version made it, may not list consumers' names", async () => {
  const stream = await streamOf('SLOW', 'older');
  const { connection } = stream.broker;
  const request = connection.request.bind(connection);
  const refusal = new AbortController();
  connection.request = (subject, ...rest) =>
    subject.includes('.LIST.')
      ? once(refusal.signal, 'abort').then(() => request(subject, ...rest))
      : request(subject, ...rest).finally(() => refusal.abort());
  expect(await surveyConsumers(stream)).toEqual({ consumers: [], unreachable: [] });
});

it('fences the writes to a replicated bucket by sequence alone, since a wrong last id would stop it', async () => {
  const { broker } = await streamOf('OTHER');
  await new Bucket(broker, 'FENCED', 1).stream.ensure('owner');
  const bucket = new Bucket(broker, 'FENCED', 3);
  const entries = ['a', 'b', 'c'].map((key) => [key, key] as const);
  expect(await bucket.putAll(entries, 0)).toBe(3);
  await expect(bucket.putAll(entries, 0)).rejects.toThrow('did not confirm');
  for (const seq of [1, 2, 3]) expect((await bucket.stream.find({ seq }))!.header('Nats-Msg-Id')).toBe('');
});

it('fails the writes that a confirmed one has overtaken, and no others', async () => {
  const overtaking = new Overtaking();
  const ends: ((outcome: unknown) => void)[] = [];
  const writes = [0, 1, 2, 3, 4].map(() =>
    overtaking.watch(new Promise((resolve) => ends.push(resolve))).catch(String),
  );
  const end = (index: number, outcome: unknown) => (ends[index](outcome), writes[index]);
  await end(0, 'first');
  await end(4, Promise.reject(new Error('full')));
  await end(2, 'third');
  await end(1, 'late');
  await end(3, 'fourth');
  expect(await Promise.all(writes)).toEqual([
    'first',
    expect.stringContaining('a later message'),
    'third',
    'fourth',
    'Error: full',
  ]);
});
