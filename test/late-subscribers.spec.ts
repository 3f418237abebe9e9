import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterEach, expect, it } from '@jest/globals';
import { type ConsumerMessages, type JsMsg, nanos } from 'nats';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace } from '#test/workspace';

const [RUNS, AUDIT] = ['HOOKWELL_RUNS', 'HOOKWELL_AUDIT'];
const stack = useStack({ HOOKWELL_STREAM_MAX_BYTES: String(2 ** 20), HOOKWELL_UNCLAIMED_AFTER_S: '1' });
const manager = () => stack.nats.jetstreamManager();
const upTo = (count: number) => Array.from({ length: count }, (_, n) => n);
const numbersIn = (messages: JsMsg[]) => messages.map((message) => message.json<any>().n);
const distinct = (numbers: number[]) => [...new Set(numbers)];

const readers: ConsumerMessages[] = [];
afterEach(() => Promise.all(readers.splice(0).map((reader) => reader.close())));

async function setUp() {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const { routine_id } = await source.routine();
  let sent = 0;
  async function send(count: number, bytes = 0) {
    for (let left = count; left > 0; left--) await source.deliver({ extra: { n: sent++, padding: 'x'.repeat(bytes) } });
  }
  async function subscriber(name: string, more = {}) {
    const { subscriber_id: id } = await workspace.api.call('createSubscriber', { body: { name, ...more } });
    const info = async (stream = RUNS) => (await manager()).consumers.info(stream, id);
    async function read(stream = RUNS, handle = (message: JsMsg): unknown => message.ack()) {
      const got: JsMsg[] = [];
      const consumer = await stack.nats.jetstream().consumers.get(stream, id);
      // Any break in the client's flow would end it.
      const messages = await consumer.consume({
        abort_on_missing_resource: true,
        callback: (message) => void (got.push(message), handle(message)),
      });
      readers.push(messages);
      const until = (count: number) => eventually(() => expect(distinct(numbersIn(got))).toHaveLength(count));
      return { got, until };
    }
    const isCatchingUp = (wanted: boolean, stream = RUNS) =>
      eventually(async () => expect((await info(stream)).config.filter_subject!.includes(id)).toBe(wanted));
    return { id, info, read, isCatchingUp };
  }
  return { workspace, source, routine_id, send, subscriber };
}

/** Another workspace's traffic pushes everything out of RUNS. */
async function flood() {
  const lastSeq = (await (await manager()).streams.info(RUNS)).state.last_seq;
  await (await setUp()).send(14, 100_000);
  await eventually(async () =>
    expect((await (await manager()).streams.info(RUNS)).state.first_seq).toBeGreaterThan(lastSeq),
  );
}

it('erases the runs of a deleted routine, and no subscriber skips or repeats another run for it', async () => {
  const { workspace, source, send, subscriber } = await setUp();
  const other = await setUp();
  await other.send(1);
  const { routine_id } = await source.routine({ name: 'doomed' });
  const billing = await subscriber('billing');
  await send(4);
  await runMessages(stack.nats, workspace.id, 8);

  await other.workspace.api.call('deleteRoutine', { routine_id: other.routine_id });
  await workspace.api.call('deleteRoutine', { routine_id });
  await runMessages(stack.nats, other.workspace.id, 0);
  await runMessages(stack.nats, workspace.id, 4);
  await stack.stop('data');
  await stack.start('data');
  await send(6);

  const reader = await billing.read();
  await reader.until(10);
  expect(numbersIn(reader.got)).toEqual(upTo(10));
});

it('gives a late subscriber every run in order, more than RUNS can hold, and one that keeps up no repeat', async () => {
  const { workspace, routine_id, send, subscriber } = await setUp();
  const [late, prompt] = [await subscriber('late'), await subscriber('prompt'), await subscriber('abandoned')];
  const promptReader = await prompt.read();
  await send(50, 50_000);
  await flood();
  await late.isCatchingUp(true);
  await stack.stop('data');
  await stack.start('data');

  const lateReader = await late.read();
  await send(10);
  await lateReader.until(60);
  await late.isCatchingUp(false);
  await send(2);

  await Promise.all([lateReader.until(62), promptReader.until(62)]);
  expect(distinct(numbersIn(lateReader.got))).toEqual(upTo(62));
  expect(lateReader.got.length).toBeLessThanOrEqual(63);
  expect(numbersIn(promptReader.got)).toEqual(upTo(62));
  const [copy, original] = [lateReader.got[0], promptReader.got[0]];
  expect([copy.string(), [...copy.headers!]]).toEqual([original.string(), [...original.headers!]]);
  expect(copy.subject).toBe(`hookwell.runs.${late.id}.${routine_id}`);
  expect(lateReader.got.at(-1)!.subject).toBe(`hookwell.runs.${workspace.id}.${routine_id}`);
});

it('gives runs and ledger entries that expired while Hookwell was stopped, though the subscriber is back first', async () => {
  const { source, send, subscriber } = await setUp();
  const { routine_id } = await source.routine({ name: 'second' });
  const narrow = await subscriber('narrow', { routine_id });
  await send(3);
  await eventually(async () => expect((await narrow.info()).num_pending).toBe(3));
  await stack.stop('data');
  const { streams } = await manager();
  for (const stream of [RUNS, AUDIT]) {
    const { max_age, duplicate_window } = (await streams.info(stream)).config;
    await streams.update(stream, { max_age: nanos(100), duplicate_window: nanos(100) });
    await eventually(async () => expect((await streams.info(stream)).state.messages).toBe(0));
    await streams.update(stream, { max_age, duplicate_window });
  }
  const [runs, audit] = [await narrow.read(), await narrow.read(AUDIT)];

  await stack.start('data');

  await runs.until(3);
  expect(runs.got.every(({ subject }) => subject.endsWith(routine_id))).toBe(true);
  await eventually(() => {
    const positions = distinct(audit.got.map((entry) => Number(entry.json<any>().sequence)));
    expect(positions.toSorted((a, b) => a - b)).toEqual(upTo(9).map((n) => n + 1));
  });
});

it('keeps offering a run that its subscriber refuses, holds no later one back, and repeats none once it is taken', async () => {
  const { send, subscriber } = await setUp();
  const picky = await subscriber('picky');
  let isRefusing = true;
  const reader = await picky.read(RUNS, (run) =>
    isRefusing && run.json<any>().n === 0 ? run.nak(600_000) : run.ack(),
  );
  const timesGiven = (n: number) => numbersIn(reader.got).filter((each) => each === n).length;
  await send(8, 100_000);
  await reader.until(8);

  for (const times of [2, 3]) {
    await (await setUp()).send(times === 2 ? 3 : 11, 100_000);
    await eventually(() => expect(timesGiven(0)).toBeGreaterThanOrEqual(times));
  }
  await send(1);
  await reader.until(9);

  // The broker tells only up to where all is acked, so until now the later runs may have come again too.
  isRefusing = false;
  for (const run of reader.got) stack.nats.publish((run as any).reply, '+ACK');
  const saved = 'SELECT progress FROM evidence.subscribers WHERE stream = $1 AND subscriber_id = $2';
  await eventually(async () =>
    expect(await stack.sql(saved, [RUNS, picky.id])).toMatchObject([{ progress: { owed: [], copies: [] } }]),
  );
  const given = reader.got.length;
  await flood();
  await send(1);
  await reader.until(10);
  expect(numbersIn(reader.got.slice(given))).toEqual([9]);
});

it('alerts while a subscriber takes nothing, says when RUNS has overtaken it, and resolves that once it has read', async () => {
  const { workspace, send, subscriber } = await setUp();
  const { routine_id } = await workspace.api.call('createRoutine', {
    body: { name: 'alerts', trigger: { type: 'alert' } },
  });
  const billing = await subscriber('billing');
  const concerns = async () =>
    (await workspace.api.call('listConcerns', {})).concerns.filter(({ subject }) => subject === billing.id);
  const alerted = (kind: string) =>
    eventually(async () =>
      expect(await workspace.allReceipts({ routine_id, event_type: `hookwell.alert.${kind}` })).not.toEqual([]),
    );
  await send(1);
  await alerted('subscriber_behind');
  expect(await concerns()).toMatchObject([{ name: 'billing', detail: expect.stringContaining('have waited') }]);

  await flood();
  await eventually(async () => expect(await concerns()).toMatchObject([{ detail: expect.stringContaining('ledger') }]));
  await billing.isCatchingUp(true);
  expect((await workspace.api.call('listSubscribers', {})).subscribers[0].consumers[0].catching_up).toBe(true);

  await billing.read();
  await alerted('resolved');
  await eventually(async () => expect(await concerns()).toEqual([]));
});

it.each(['restarts', 'loses its files'])(
  'catches a subscriber up although the broker %s while it is behind',
  async (fate) => {
    const { source, send, subscriber } = await setUp();
    const late = await subscriber('late');
    await send(3);
    await flood();
    await late.isCatchingUp(true);

    await stack.broker.stop();
    if (fate === 'loses its files') await rm(join(stack.brokerDir, 'jetstream'), { recursive: true });
    await stack.startBroker();
    await eventually(() => stack.nats.rtt());

    const reader = await eventually(() => late.read());
    await reader.until(3);
    await late.isCatchingUp(false);
    await eventually(() => source.deliver({ extra: { n: 3 } }));
    await reader.until(4);
    expect(distinct(numbersIn(reader.got))).toEqual(upTo(4));
  },
);
