import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseEnv } from 'node:util';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { Injectable, Module, Scope } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { sign } from '@octokit/webhooks-methods';
import { throwError } from 'rxjs';
import { importPublicKek } from '#libs/secrets';
import { Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { connectTo } from '#test/nats';
import { upTo } from '#test/runs';
import { tcpProxy } from '#test/tcp-proxy';
import { newWorkspace, post } from '#test/workspace';
import { HookwellModule, OnWebhook } from '../libs/client/src/nest/index.js';
import { clientFromEnv, type Handle, subscribe, type WebhookEvent, work } from '../libs/client/src/package.js';

const sandbox = await Sandbox.create();
beforeAll(() => sandbox.up());
afterAll(() => sandbox.dispose());

const handles: Handle[] = [];
const logs: string[] = [];
const log = (message: string) => void logs.push(message);
afterEach(async () => {
  await Promise.all(handles.splice(0).map((handle) => handle.stop()));
  logs.length = 0;
});

const count = (items: unknown[], length: number) => eventually(() => expect(items).toHaveLength(length));
const logged = (text: string) => eventually(() => expect(logs.join('\n')).toContain(text));
const numberOf = (event: WebhookEvent) => event.json<{ n: number }>().n;

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

async function newRoutine(target: object) {
  const { api_url: apiUrl, gateway_url: gatewayUrl, token: operatorToken } = sandbox.local();
  const kek = await importPublicKek(sandbox.read('kek.public.pem'));
  const workspace = await newWorkspace({ apiUrl, gatewayUrl, operatorToken, kek });
  const source = await workspace.subscribe();
  const { routine_id } = await source.routine({ target });
  async function send(data: object, type = 'invoice.paid', isForm = false) {
    const payload = JSON.stringify(data);
    const body = Buffer.from(isForm ? new URLSearchParams({ payload }).toString() : payload);
    const headers = {
      'x-hub-signature-256': await sign(source.secret, body.toString()),
      'x-github-event': type,
      'x-github-delivery': randomUUID(),
      'content-type': isForm ? 'application/x-www-form-urlencoded' : 'application/json',
    };
    expect(await post({ url: `${source.url}?shop=7`, headers, body })).toMatchObject({ status: 200 });
    return body;
  }
  return { ...workspace, routine_id, send };
}

async function withConsumers<Value>(use: (consumers: any) => Promise<Value>) {
  const admin = await connectTo(sandbox.local().nats_url);
  return use((await admin.jetstreamManager()).consumers).finally(() => admin.close());
}

async function newSubscriber() {
  const routine = await newRoutine({ type: 'stream' });
  const env = parseEnv((await sandbox.run(['subscribers', 'add', 'app', '--workspace', routine.id])).stdout);
  const info = () => withConsumers<any>((consumers) => consumers.info('HOOKWELL_RUNS', env.NATS_CONSUMER));
  return {
    ...routine,
    env,
    info,
    start: async (handler: (event: WebhookEvent) => unknown, options = {}) => {
      handles.push(await subscribe(handler, { env, log, ...options }));
      return handles.at(-1)!;
    },
    allAcked: () => eventually(async () => expect(await info()).toMatchObject({ num_pending: 0, num_ack_pending: 0 })),
  };
}

/** Another address of the broker. Once frozen, it still takes connections, and says nothing on any. */
async function freezableNode() {
  let isFrozen = false;
  const proxy = await tcpProxy(Number(new URL(sandbox.local().nats_url).port), () => isFrozen);
  return {
    ...proxy,
    freeze() {
      isFrozen = true;
      for (const socket of proxy.pairs.flat()) socket.unpipe();
    },
  };
}

describe('subscribe', () => {
  let app: Awaited<ReturnType<typeof newSubscriber>>;
  beforeAll(async () => void (app = await newSubscriber()));

  it('gives each event whole, also a form and one that comes by reference, and acks it', async () => {
    const events: WebhookEvent[] = [];
    const env = Object.fromEntries(Object.entries(app.env).map(([name, value]) => [name, `${value}\r`]));
    await app.start((event) => events.push(event), { env });
    await app.send({ n: 1, text: 'é + ü' }, 'release', true);
    const large = await app.send({ n: 2, text: 'x'.repeat(9 * 2 ** 20) });
    await count(events, 2);
    const [first] = (await app.receipts(2)).reverse();
    expect(events[0]).toMatchObject({
      id: first.run_id,
      type: 'release',
      headers: { 'x-github-event': 'release' },
      query: 'shop=7',
      routineId: app.routine_id,
      receivedAt: first.occurred_at,
      attempt: 1,
    });
    expect(events[0].json()).toEqual({ n: 1, text: 'é + ü' });
    expect(events[1].body.equals(large)).toBe(true);
    expect(events[1].headers).not.toHaveProperty('ce-dataref');
    await app.allAcked();
    expect(logs).toEqual([]);
  });

  it('brings an event again a second after its handler threw, and goes on with the others', async () => {
    const seen: { n: number; attempt: number; atMs: number }[] = [];
    await app.start((event) => {
      seen.push({ n: numberOf(event), attempt: event.attempt, atMs: performance.now() });
      if (seen.length === 1) throw new Error('not now');
    });
    await app.send({ n: 3 });
    await app.send({ n: 4 });
    await count(seen, 3);
    const [first, second] = seen.filter(({ n }) => n === 3);
    expect([first.attempt, second.attempt]).toEqual([1, 2]);
    expect(second.atMs - first.atMs).toBeGreaterThan(900);
    await logged('failed, and comes again');
    await app.allAcked();
  });

  it('lets the running handlers finish when it stops, and gives the rest to the next program at once', async () => {
    const [seen, { opened, open }] = [[] as number[], gate()];
    for (const n of upTo(20)) await app.send({ n, round: 'stop' });
    const first = await app.start((event) => seen.push(numberOf(event)) === 5 && opened);
    await count(seen, 5);
    const stopped = first.stop();
    await app.start((event) => seen.push(numberOf(event)));
    await count(seen, 20);
    open();
    await stopped;
    await app.allAcked();
    expect(seen.toSorted((a, b) => a - b)).toEqual(upTo(20));
  });

  it('aborts a handler that outlasts the grace, and does not ack its event', async () => {
    const ids: string[] = [];
    const aborted = ({ signal }: WebhookEvent) => new Promise((resolve) => signal.addEventListener('abort', resolve));
    const first = await app.start((event) => ids.push(event.id) && aborted(event), { graceMs: 10 });
    await app.send({ n: 5 });
    await count(ids, 1);
    await first.stop();
    await app.start(({ id }) => ids.push(id));
    await eventually(() => expect(ids).toEqual([ids[0], ids[0]]));
    await app.allAcked();
  });

  it.each([
    [{ NATS_URL: undefined, NATS_CONSUMER: ' ' }, 'Set NATS_URL, NATS_CONSUMER.'],
    [{ NATS_URL: 'nats://a:b@HOST:4222' }, 'in place of HOST'],
    [{ NATS_PASSWORD: 'wrong' }, 'does not accept NATS_USER and NATS_PASSWORD'],
    [{ NATS_CONSUMER: 'sbr_other' }, "NATS_CONSUMER is not this subscriber's"],
    [{ NATS_INBOX_PREFIX: '_INBOX' }, "NATS_INBOX_PREFIX is not this subscriber's"],
  ])('names what is wrong with %j', async (wrong, message) => {
    await expect(app.start(() => {}, { env: { ...app.env, ...wrong } })).rejects.toThrow(message);
  });

  it('gives a Nest application its events by type, and again after an Observable fails', async () => {
    const calls: string[] = [];
    @Injectable()
    class Billing {
      @OnWebhook('invoice.*')
      @OnWebhook('invoice.paid', 'refund')
      onInvoice({ type, attempt }: WebhookEvent) {
        calls.push(`${type} ${attempt}`);
        return type === 'refund' && attempt === 1 && throwError(() => new Error('not now'));
      }
    }
    @Module({
      imports: [HookwellModule.forRoot({ env: app.env, retryDelayMs: () => 0 })],
      providers: [Billing, { provide: 'alias', useExisting: Billing }],
    })
    class App {}
    const nest = await NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
    handles.push({ stop: () => nest.close() });
    for (const type of ['invoice.paid', 'invoices', 'refund']) await app.send({ type }, type);
    await eventually(() => expect(calls).toEqual(['invoice.paid 1', 'refund 1', 'refund 2']));
    await app.allAcked();
  });

  it('refuses a Nest handler that would never be called', async () => {
    @Injectable({ scope: Scope.REQUEST })
    class PerRequest {
      @OnWebhook()
      onAny() {}
    }
    @Module({ imports: [HookwellModule], providers: [PerRequest] })
    class App {}
    const started = NestFactory.createApplicationContext(App, { logger: false, abortOnError: false });
    await expect(started).rejects.toThrow('PerRequest has @OnWebhook');
    expect(() => OnWebhook('push, issues')).toThrow('Give each type by itself');
  });

  it('keeps an event from coming again while its handler outlasts the ack wait', async () => {
    const slow = await newSubscriber();
    await withConsumers((consumers) => consumers.update('HOOKWELL_RUNS', slow.env.NATS_CONSUMER, { ack_wait: 2e9 }));
    await slow.start(() => setTimeout(3000), { concurrency: 2 });
    await slow.send({ n: 1 });
    await eventually(async () =>
      expect(await slow.info()).toMatchObject({ ack_floor: { consumer_seq: 1 }, delivered: { consumer_seq: 1 } }),
    );
  });

  it('goes on with the next server in NATS_URL when its own freezes', async () => {
    const [node, seen] = [await freezableNode(), [] as number[]];
    try {
      const env = { ...app.env, NATS_URL: `${node.address},${app.env.NATS_URL}` };
      await app.start((event) => seen.push(numberOf(event)), { env, nats: { noRandomize: true } });
      node.freeze();
      await logged('Out of touch with the broker');
      await logged('In touch with the broker again');
      await app.send({ n: 1 });
      await eventually(() => expect(seen).toEqual([1]));
    } finally {
      node.close();
    }
  });

  it.each([
    ['restarts', false],
    ['loses its files', true],
  ])('handles each event once when the broker %s under a handler', async (_name, isWiped) => {
    const [own, seen, { opened, open }] = [await newSubscriber(), [] as number[], gate()];
    await own.start((event) => seen.push(numberOf(event)) && opened);
    await own.send({ n: 1 });
    await own.send({ n: 2 });
    await count(seen, 1);
    const pid = sandbox.pidOf('nats');
    if (isWiped) {
      process.kill(pid, 'SIGSTOP');
      rmSync(join(sandbox.dataDir, 'nats/jetstream'), { recursive: true });
    }
    process.kill(pid, isWiped ? 'SIGKILL' : 'SIGINT');
    await logged('Out of touch with the broker');
    open();
    await count(seen, 2);
    await own.allAcked();
    expect(seen).toEqual([1, 2]);
    await logged('In touch with the broker again');
    await eventually(() => own.send({ n: 3 }));
    await count(seen, 3);
  });
});

describe('work', () => {
  async function newWorker() {
    const routine = await newRoutine({ type: 'pull' });
    const { token } = await routine.api.call('createToken', { body: { name: 'worker', role: 'worker' } });
    const env = { HOOKWELL_URL: sandbox.local().api_url, HOOKWELL_TOKEN: token, HOOKWELL_WORKSPACE: routine.id };
    function start(handler: (event: WebhookEvent) => unknown, options = {}) {
      const worker = work(handler, { client: clientFromEnv(env), routineId: routine.routine_id, log, ...options });
      handles.push(worker);
      return worker;
    }
    const runs = async (length: number, run_status: any) => {
      const receipts = await routine.receipts(length, { run_status });
      return Promise.all(receipts.map(({ run_id }) => routine.api.call('readRun', { run_id: run_id! })));
    };
    return { ...routine, start, runs };
  }

  it('runs up to its concurrency at once, and reports what each handler returned or threw', async () => {
    const [app, seen, { opened, open }] = [await newWorker(), [] as number[], gate()];
    await Promise.all(upTo(12).map((n) => app.send({ n }, 'push', n % 2 === 0)));
    const handler = async (event: WebhookEvent) => {
      seen.push(numberOf(event));
      await opened;
      if (numberOf(event) === 7) throw new Error('no such order');
      return 'done';
    };
    app.start(handler, { concurrency: 5 });
    await app.runs(5, 'running');
    await app.runs(7, 'queued');
    open();
    expect(await app.runs(1, 'failed')).toMatchObject([{ history: [{ reply: 'no such order' }] }]);
    expect(await app.runs(11, 'succeeded')).toMatchObject(upTo(11).map(() => ({ history: [{ reply: 'done' }] })));
    expect(seen.toSorted((a, b) => a - b)).toEqual(upTo(12));
  });

  it('keeps the lease of a long handler, also while it stops', async () => {
    const [app, seen] = [await newWorker(), [] as string[]];
    const worker = app.start(({ id }) => seen.push(id) && setTimeout(4000), { leaseS: 3 });
    await app.send({ n: 1 });
    await count(seen, 1);
    app.start(({ id }) => seen.push(id));
    await worker.stop();
    expect(await app.runs(1, 'succeeded')).toMatchObject([{ attempts: 1 }]);
    expect(seen).toHaveLength(1);
  });

  it('leaves no run under a lease when it stops in the middle of a backlog', async () => {
    const [app, seen] = [await newWorker(), [] as number[]];
    await Promise.all(upTo(20).map((n) => app.send({ n })));
    await app.runs(20, 'queued');
    const { opened, open } = gate();
    const options = { concurrency: 4, leaseS: 3600 };
    const first = app.start((event) => seen.push(numberOf(event)) === 4 && open(), options);
    // By then its next claim is on its way.
    await opened.then(() => setTimeout(3));
    await first.stop();
    app.start((event) => seen.push(numberOf(event)), options);
    await app.runs(20, 'succeeded');
    expect(seen.toSorted((a, b) => a - b)).toEqual(upTo(20));
  });

  it('ends with the reason when the server refuses it', async () => {
    const app = await newWorker();
    await expect(app.start(() => {}, { routineId: 'rtn_none' }).done).rejects.toThrow('routine not found');
    expect(() => work(() => {}, { concurrency: NaN })).toThrow('concurrency must be');
    expect(() => clientFromEnv({ HOOKWELL_URL: 'localhost:8471', HOOKWELL_TOKEN: 't' })).toThrow('must be a URL');
  });
});
