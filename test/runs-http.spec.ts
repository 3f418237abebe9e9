import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { verify as verifyGithub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, newRoutine, upTo, useTargets } from '#test/runs';
import { useStack } from '#test/stack';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const deliveryId = '72d3162e-cc78-11e3-81ab-4c9367dc0958';

function sendingTo({ url }: { url: string }, target: object = {}, more: object = {}, profile?: string) {
  return newRoutine(stack, { target: { type: 'http', url, ...target }, ...more }, profile);
}

describe('an attempt', () => {
  it("has the original bytes, the vendor's and the sealed headers, and a Standard Webhooks signature", async () => {
    const target = await newTarget();
    const headers = { Authorization: 'Bearer s3cret' };
    const { source, routine, routine_id, runs, api } = await sendingTo(target, { headers }, {}, 'github_sha256');
    const sent = await source.deliver({ eventType: 'issues', deliveryId });
    const [receipt] = await runs(1, 'succeeded');
    const hit = target.hits[0]!;
    expect(hit.body).toEqual(sent.body);
    expect(hit.headers).toMatchObject({
      authorization: 'Bearer s3cret',
      'content-type': 'application/json',
      'webhook-id': receipt!.run_id,
      'x-github-delivery': deliveryId,
      'x-github-event': 'issues',
    });
    expect(hit.headers).not.toHaveProperty('x-hub-signature-256');
    expect(new Webhook(routine.target_secret!).verify(hit.body, hit.headers as any)).toEqual(hit.json);

    const { secret } = await api.call('renewTargetSecret', { routine_id });
    await source.deliver();
    const next = (await target.got(2))[1]!;
    for (const each of [secret, routine.target_secret!]) new Webhook(each).verify(next.body, next.headers as any);
    expect(stack.logs.join()).not.toContain('s3cret');
  });

  it("passes the vendor's own SDK with sign_as", async () => {
    const target = await newTarget();
    const github = await sendingTo(target, { sign_as: 'github_sha256' }, {}, 'github_sha256');
    await github.source.deliver({ deliveryId });
    const first = (await target.got(1))[0]!;
    const signature = first.headers['x-hub-signature-256'] as string;
    expect(await verifyGithub(github.routine.target_secret!, first.body.toString(), signature)).toBe(true);
    expect(first.headers['x-github-delivery']).toBe(deliveryId);

    const stripe = await sendingTo(target, { sign_as: 'stripe_v1' }, {}, 'stripe_v1');
    await stripe.source.deliver();
    const { body, headers, json } = (await target.got(2))[1]!;
    expect(Stripe.webhooks.constructEvent(body, headers['stripe-signature']!, stripe.routine.target_secret!)).toEqual(
      json,
    );
  });

  it('follows no redirect, times out, reads only the start of a reply, and ends with its delays', async () => {
    const target = await newTarget((_hit, response) => {
      if (target.hits.length === 1) response.writeHead(307, { location: '/elsewhere' }).end();
      if (target.hits.length !== 3) return;
      const pour = () => response.write('sorry '.repeat(9999), (error) => error || pour());
      response.writeHead(500);
      pour();
    });
    const { send, runs, read } = await sendingTo(target, { timeout_s: 2, retry_delays_s: [0, 0.1] });
    await send({});
    const [receipt] = await runs(1, 'failed');
    expect(receipt!.attempts).toBe(3);
    expect((await read(receipt!.run_id)).history).toMatchObject([
      { attempt: 1, http_status: 307 },
      { attempt: 2, http_status: null, error: 'no answer in 2 s' },
      { attempt: 3, http_status: 500, reply: 'sorry '.repeat(400).slice(0, 2048) },
    ]);
    expect(target.hits.map(({ url, headers }) => [url, headers['webhook-id']])).toEqual(
      upTo(3).map(() => ['/hook', receipt!.run_id]),
    );
  });

  it('waits as long as Retry-After says', async () => {
    const target = await newTarget((_hit, response) => {
      response.setHeader('retry-after', '2');
      return target.hits.length === 1 ? 429 : 200;
    });
    const { send, runs } = await sendingTo(target, { retry_delays_s: [0] });
    await send({});
    await runs(1, 'succeeded');
    expect(target.hits[1]!.atMs - target.hits[0]!.atMs).toBeGreaterThan(1990);
  });

  it('shows as running while it lasts, and is broken off by a cancel', async () => {
    let closed = false;
    const target = await newTarget((_hit, response) => void response.on('close', () => (closed = true)));
    const { send, runs, call, routine_id } = await sendingTo(target);
    await send({});
    await runs(1, 'running');
    expect((await call('/runs/cancel', { routine_id })).body.count).toBe(1);
    await runs(1, 'cancelled');
    await eventually(() => expect(closed).toBe(true), 10_000);
  });
});

describe('a target', () => {
  it('gets no more than its rate', async () => {
    const target = await newTarget();
    const { sendMany, change } = await sendingTo(target, { rate_per_s: 10 }, { hold: true });
    await sendMany(12);
    expect(target.hits).toEqual([]);
    const releasedAtMs = performance.now();
    await change({ hold: false });
    for (const [n, hit] of (await target.got(12)).entries()) expect(hit.atMs - releasedAtMs).toBeGreaterThan(n * 100);
  });

  it('that fails is probed, not flooded, and gets every event once when it is back', async () => {
    const delivered: number[] = [];
    const target = await newTarget(() => 503);
    const { sendMany, runs } = await sendingTo(target);
    await sendMany(100);
    const [count, sinceMs] = [target.hits.length, performance.now()];
    await target.got(count + 4);
    expect(performance.now() - sinceMs).toBeGreaterThan(700);
    target.close();
    await sleep(600);
    target.respond = ({ json }) => delivered.push(json.n) && 200;
    await target.reopen();
    await runs(100, 'succeeded');
    expect(delivered.sort((a, b) => a - b)).toEqual(upTo(100));
  });

  it('is not left waiting for long delays once it is back, even after a restart', async () => {
    const target = await newTarget(() => 503);
    const { sendMany, runs, routine_id } = await sendingTo(target);
    await sendMany(3);
    await runs(3, 'retrying');
    await stack.stop('data');
    await stack.sql("UPDATE dispatch.queue SET due_at = now() + '12 h' WHERE routine_id = $1", [routine_id]);
    target.respond = () => 200;
    await stack.start('data');
    for (const { attempts } of await runs(3, 'succeeded')) expect(attempts).toBeGreaterThan(1);
  });

  it('that hangs delays no other routine, even at the same address', async () => {
    const target = await newTarget(({ url }) => (url.endsWith('quick') ? 200 : undefined));
    const { sendMany, source, receipts } = await sendingTo(target, { timeout_s: 300 });
    const { routine_id } = await source.routine({ target: { type: 'http', url: `${target.url}?quick` } });
    await sendMany(40);
    await receipts(40, { routine_id, run_status: 'succeeded' });
    expect(target.hits.filter(({ url }) => url === '/hook')).toHaveLength(16);
  });

  it('that refuses some events still gets the others', async () => {
    const target = await newTarget(({ json }) => (json.n < 30 ? 500 : 200));
    const { sendMany, runs } = await sendingTo(target);
    await sendMany(35);
    await runs(5, 'succeeded');
    expect(target.hits.filter(({ json }) => json.n >= 30)).toHaveLength(5);
  });

  it.each([500, 503])('that answers %i for 40 keys still gets the runs of all the others', async (status) => {
    const target = await newTarget(({ json }) => (json.key < 40 ? status : 200));
    const { send, runs, change } = await sendingTo(target, {}, { order_by: '/key', hold: true });
    for (const keys of [upTo(40), upTo(100).map((n) => 40 + n)]) await Promise.all(keys.map((key) => send({ key })));
    await runs(140, 'queued');
    await change({ hold: false });
    await Promise.all([runs(100, 'succeeded'), runs(40, 'retrying')]);
    expect(target.hits.filter(({ json }) => json.key >= 40)).toHaveLength(100);
  });

  it('gets nothing while its routine is paused', async () => {
    const target = await newTarget(() => 400);
    const { send, runs, change, call, routine_id, source } = await sendingTo(target, { retry_delays_s: [3600] });
    await send({});
    await runs(1, 'retrying');
    await change({ active: false });
    target.respond = () => 200;
    expect((await call('/runs/retry', { routine_id })).body.count).toBe(1);
    const other = await newTarget();
    await source.routine({ target: { type: 'http', url: other.url } });
    await send({});
    await other.got(1);
    expect(target.hits).toHaveLength(1);
    await change({ active: true });
    await runs(1, 'succeeded');
  });

  it('that hangs on large bodies keeps them from no other routine', async () => {
    const target = await newTarget(({ url }) => (url.endsWith('quick') ? 200 : undefined));
    const { send, source, api, receipts, call } = await sendingTo(target, { timeout_s: 300 });
    await api.call('changeConnection', { ...source.at, body: { max_body_bytes: 2 ** 23 } });
    const { routine_id } = await source.routine({ target: { type: 'http', url: `${target.url}?quick` } });
    await source.routine({ target: { type: 'pull' } });
    const body = 'x'.repeat(6 * 2 ** 20);
    for (const n of upTo(3)) await send(`${n}${body}`);
    await receipts(3, { routine_id, run_status: 'succeeded' });
    await eventually(() => expect(target.hits.filter(({ url }) => url === '/hook')).toHaveLength(2));
    const { runs } = (await call('/runs/claim', { max: 9, prompt: false })).body;
    expect(runs.map(({ body_b64 }) => atob(body_b64) === `0${body}`)).toEqual([true]);
  });

  it('is refused at connect time where the setting does not allow its address', async () => {
    const target = await newTarget();
    const { send, source, receipts, read } = await sendingTo(target, { retry_delays_s: [] }, { hold: false });
    const named = target.url.replace('127.0.0.1', 'localhost');
    await source.routine({ target: { type: 'http', url: named, retry_delays_s: [] } });
    await send({ n: 1 });
    await receipts(2, { run_status: 'succeeded' });

    await stack.stop('data');
    const strict = await stack.replica(['evidence', 'dispatch'], {
      HOOKWELL_ALLOW_TARGETS: '',
      HOOKWELL_RUNS_PORT: stack.env.HOOKWELL_RUNS_PORT!,
    });
    await send({ n: 2 });
    for (const { run_id } of await receipts(2, { run_status: 'failed' })) {
      expect((await read(run_id)).history).toMatchObject([
        { error: expect.stringContaining('HOOKWELL_ALLOW_TARGETS') },
      ]);
    }
    expect(target.hits).toHaveLength(2);
    await strict.stop();
    await stack.start('data');
  });
});

describe('order', () => {
  it.each([
    [{ concurrency: 1 }, 1],
    [{ concurrency: 3, order_by: '/key' }, 4],
  ])('holds under %j across retries and a change of replica', async (limits, keys) => {
    const [failed, accepted] = [new Set<number>(), [] as number[]];
    let [inFlight, most] = [0, 0];
    const target = await newTarget(async ({ json: { n } }) => {
      most = Math.max(most, ++inFlight);
      await sleep(15);
      inFlight--;
      if (n % 7 === 0 && !failed.has(n)) return failed.add(n) && 500;
      return accepted.push(n) && 200;
    });
    const { sendMany, runs, change } = await sendingTo(target, { retry_delays_s: [0.1] }, { ...limits, hold: true });
    await sendMany(24, (n) => ({ key: n % keys }));
    const other = await stack.replica(['evidence', 'dispatch']);
    await change({ hold: false });
    await target.got(8);
    await stack.stop('data');
    await runs(24, 'succeeded');
    await Promise.all([stack.start('data'), other.stop()]);
    expect(most).toBeLessThanOrEqual(limits.concurrency);
    for (const key of upTo(keys)) {
      expect(accepted.filter((n) => n % keys === key)).toEqual(upTo(24).filter((n) => n % keys === key));
    }
  });
});
