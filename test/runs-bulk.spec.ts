import { describe, expect, it } from '@jest/globals';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, eventOf, newRoutine, upTo, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const PULL = { target: { type: 'pull' } };
const since = new Date(Date.now() - 60_000).toISOString();

async function managed(settings: object) {
  const made = await newRoutine(stack, settings);
  const count = async (verb: string, body: object) => {
    const answer = await made.call(`/runs/${verb}`, body);
    expect(answer).toMatchObject({ status: 200, body: { next_cursor: null } });
    return answer.body.count;
  };
  return { ...made, count };
}

describe('retry and cancel', () => {
  it('retries failed runs under their ids, singly or by filter, after a dry run', async () => {
    const target = await newTarget(({ json }) => (json.n < 4 ? 400 : 200));
    const { sendMany, runs, count, routine_id, receipts } = await managed({
      target: { type: 'http', url: target.url, retry_delays_s: [] },
    });
    await sendMany(6, (n) => ({ type: n === 1 ? 'refund' : 'order' }));
    const failed = await runs(4, 'failed');
    target.respond = () => 200;
    expect(await count('retry', { routine_id, dry_run: true })).toBe(4);
    expect(await count('retry', { run_ids: [failed[0]!.run_id] })).toBe(1);
    expect(await count('retry', { event_type: 'refund', run_status: 'failed' })).toBe(1);
    expect(await count('retry', { before: since })).toBe(0);
    expect(await count('retry', { since })).toBe(2);
    expect((await runs(6, 'succeeded')).slice(0, 4)).toMatchObject(
      failed.map(({ run_id }) => ({ run_id, attempts: 2 })),
    );
    await receipts(6);
  });

  it('brings a waiting retry forward', async () => {
    const target = await newTarget(() => (target.hits.length === 1 ? 500 : 200));
    const { send, runs, count, read } = await managed({
      target: { type: 'http', url: target.url, retry_delays_s: [3600] },
    });
    await send({});
    const { run_id } = (await runs(1, 'retrying'))[0]!;
    expect(Date.parse((await read(run_id)).next_attempt_at!) - Date.now()).toBeGreaterThan(3_500_000);
    expect(await count('retry', { run_ids: [run_id] })).toBe(1);
    await runs(1, 'succeeded');
  });

  it('takes the lease from a cancelled run, and lets the next of its key go', async () => {
    const { sendMany, call, count, runs } = await managed({ ...PULL, order_by: '/type' });
    await sendMany(2);
    const claim = async () => (await call('/runs/claim', { wait_s: 30 })).body.runs[0];
    const { run_id, lease } = await claim();
    const next = claim();
    expect(await count('cancel', { run_ids: [run_id] })).toBe(1);
    expect(eventOf(await next).n).toBe(1);
    expect((await call(`/runs/${run_id}/outcome`, { lease, status: 'succeeded' })).status).toBe(409);
    await runs(1, 'cancelled');
  });
});

describe('replay', () => {
  it('makes a new run with its own receipt, once for each event', async () => {
    const target = await newTarget();
    const { sendMany, runs, count, routine_id, read } = await managed({ target: { type: 'http', url: target.url } });
    await sendMany(2);
    const { run_id, evidence_id, occurred_at } = (await runs(2, 'succeeded'))[0]!;
    expect(await count('replay', { run_ids: [run_id] })).toBe(1);
    const replay = (await runs(3, 'succeeded'))[1]!;
    expect(await read(replay.run_id)).toMatchObject({ replay_of: run_id, evidence_id, occurred_at });
    expect(target.hits[2]).toMatchObject({ json: { n: 0 }, headers: { 'webhook-id': replay.run_id } });
    expect(await count('replay', { routine_id, dry_run: true })).toBe(2);
    expect(await count('replay', { run_status: 'succeeded' })).toBe(2);
    await runs(5, 'succeeded');
  });

  it('does not replay its own replays, across the edges of pages', async () => {
    const { id, send, runs, count, routine_id } = await managed({ ...PULL, hold: true });
    await send({});
    await runs(1, 'queued');
    await eventually(async () => expect(await count('cancel', { routine_id, dry_run: true })).toBe(1));
    await stack.sql(
      `INSERT INTO dispatch.queue (run_id, workspace_id, routine_id, body_bytes, evidence)
       SELECT 'run_' || digits || '000', workspace_id, routine_id, body_bytes, replace(evidence, substr(run_id, 5, 25), digits)
       FROM dispatch.queue, generate_series(1, 2100) n, concat(substr(run_id, 5, 21), lpad(n::text, 4, '0')) digits
       WHERE workspace_id = $1 ON CONFLICT DO NOTHING`,
      [id],
    );
    const queued = await stack.sql('SELECT FROM dispatch.queue WHERE workspace_id = $1', [id]);
    expect(await count('replay', { routine_id, run_status: 'queued' })).toBe(queued.length);
  });

  it('publishes a stream run again, though dispatch had no row for it', async () => {
    const { id, sendMany, runs, count, routine_id, read } = await managed({});
    await sendMany(3);
    const { run_id } = (await runs(3, 'published'))[0]!;
    expect(await read(run_id)).toMatchObject({ run_status: 'published', history: [] });
    expect(await stack.sql('SELECT FROM dispatch.all_runs WHERE workspace_id = $1', [id])).toEqual([]);
    expect(await count('replay', { run_ids: [run_id] })).toBe(1);
    await runs(4, 'published');
    expect(await count('replay', { routine_id })).toBe(3);
    const messages = await runMessages(stack.nats, id, 7);
    expect(messages.map((message) => message.json<any>().n)).toEqual([0, 1, 2, 0, 0, 1, 2]);
    expect(new Set(messages.map((message) => message.headers!.get('ce-id'))).size).toBe(7);
  });
});

it('releases held stream runs in order', async () => {
  const { id, sendMany, runs, change } = await managed({ hold: true });
  await sendMany(10);
  await runs(10, 'queued');
  await runMessages(stack.nats, id, 0);
  await change({ hold: false });
  expect((await runMessages(stack.nats, id, 10)).map((message) => message.json<any>().n)).toEqual(upTo(10));
  await runs(10, 'published');
});

it('backfills a mended routine and a new one with what they missed, once', async () => {
  const { id, sendMany, count, routine_id, change, source, runs, receipts, call } = await managed({
    ...PULL,
    filters: [{ pointer: '/n', value: 0 }],
  });
  await sendMany(6, (n) => ({ even: n % 2 === 0 }));
  await runs(1, 'queued');
  await change({ filters: [{ pointer: '/even', value: true }] });
  expect(await count('backfill', { routine_id, since, dry_run: true })).toBe(2);
  const racing = await Promise.all(upTo(3).map(() => count('backfill', { routine_id, since })));
  expect(racing.reduce((sum, each) => sum + each)).toBe(2);
  await runs(3, 'queued');
  expect((await call('/runs/claim', { max: 9 })).body.runs.map((run) => eventOf(run).n)).toEqual([0, 2, 4]);

  const late = await source.routine();
  expect(await count('backfill', { routine_id: late.routine_id, since })).toBe(6);
  await runMessages(stack.nats, id, 6);
  await receipts(6, { routine_id: late.routine_id, run_status: 'published' });
  expect(await count('backfill', { routine_id: late.routine_id, since })).toBe(0);
});

describe('bodies', () => {
  it('says whether an order arrived and what became of it, page by page', async () => {
    const { send, sendMany, api, runs, call, routine_id } = await managed({ ...PULL, event_type: 'order' });
    await (await managed({})).send({ order: '#1234' });
    await sendMany(5, (n) => ({ order: `#${1232 + n}` }));
    await send('{"type":"note","text":"#1234 is for M\\u00fcller"}');
    await runs(5, 'queued');
    await eventually(async () => {
      await call('/runs/cancel', { routine_id });
      await runs(5, 'cancelled');
    });
    const search = (body: any) => api.call('searchBodies', { body: { since, ...body } });
    expect(await search({ text: '#1234' })).toMatchObject({
      matches: [
        { event_type: 'note', receipts: [{ result: 'ignored', reason: 'event_type' }] },
        { excerpt: '{"type":"order","n":2,"order":"#1234"}', receipts: [{ run_status: 'cancelled' }] },
      ],
      next_cursor: null,
    });
    expect((await search({ text: 'Müller' })).matches).toHaveLength(1);
    expect((await search({ text: '#1234', result: 'started' })).matches).toHaveLength(1);
    const found: string[] = [];
    for (let cursor: string | null | undefined; cursor !== null;) {
      const page = await search({ text: '"order"', limit: 2, cursor });
      found.push(...page.matches.map(({ excerpt }) => JSON.parse(excerpt).n));
      cursor = page.next_cursor;
    }
    expect(found).toEqual([4, 3, 2, 1, 0]);
  });

  it('serves the exact bytes so that no browser renders them', async () => {
    const { send, api, receipts } = await managed({});
    await send('<script>alert(1)</script>');
    const response = await api.fetch('readBody', (await receipts(1))[0]!);
    expect(await response.text()).toBe('<script>alert(1)</script>');
    expect(Object.fromEntries(response.headers)).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': 'attachment',
      'x-content-type-options': 'nosniff',
      'x-hookwell-content-type': 'application/json',
    });
  });
});

it("ends a deleted routine's runs for good, also when dispatch starts again from nothing", async () => {
  const { id, sendMany, call, api, routine_id, read, source } = await managed(PULL);
  const kept = await source.routine(PULL);
  await sendMany(3);
  const { run_id, lease } = (await call('/runs/claim', { routine_id, wait_s: 30 })).body.runs[0];
  await api.call('deleteRoutine', { routine_id });
  await expect(read(run_id)).rejects.toMatchObject({ status: 404 });
  expect((await call('/runs/replay', { run_ids: [run_id] })).body.count).toBe(0);
  const onlyKept = () =>
    eventually(async () => {
      const sql = 'SELECT routine_id, count(*)::int FROM dispatch.all_runs WHERE workspace_id = $1 GROUP BY 1';
      expect(await stack.sql(sql, [id])).toEqual([{ routine_id: kept.routine_id, count: 3 }]);
    });
  await onlyKept();
  expect((await call(`/runs/${run_id}/outcome`, { lease, status: 'succeeded' })).status).toBe(409);

  await stack.stop('data');
  for (const table of ['positions', 'runs', 'queue', 'deleted_routines']) {
    await stack.sql(`DELETE FROM dispatch.${table} WHERE workspace_id = $1`, [id]);
  }
  await stack.start('data');
  await onlyKept();
});

it('fires a schedule once for each tick, across replicas and a restart, until it is changed', async () => {
  const { api, allReceipts, call } = await managed({});
  const trigger = { type: 'schedule', cron: '* * * * * *', timezone: 'Asia/Kolkata' } as const;
  const { routine_id } = await api.call('createRoutine', {
    body: { name: 'tick', trigger, instruction: 'Look.', event_type: 'other' },
  });
  const ticks = async () =>
    (await allReceipts({ routine_id })).map(({ delivery_id }) => Date.parse(delivery_id!.slice(5)));
  const tickAfter = (ms: number) => eventually(async () => expect(Math.max(...(await ticks()))).toBeGreaterThan(ms));
  await tickAfter(0);
  await stack.stop('data');
  // As after a crash between recording ticks and noting it, and three seconds of downtime before that.
  await stack.sql('UPDATE dispatch.schedules SET fired_through_ms = $1', [Math.min(...(await ticks())) - 3500]);
  const [other] = await Promise.all([stack.replica(['dispatch']), stack.start('data')]);
  await tickAfter(Date.now());
  await other.stop();
  await tickAfter(Date.now());

  const all = (await ticks()).sort((a, b) => a - b);
  expect(all.length).toBeGreaterThan(5);
  expect(all).toEqual(all.map((_, n) => all[0]! + n * 1000));
  const [run] = (await call('/runs/claim', { routine_id, wait_s: 30 })).body.runs;
  expect(run.prompt).toContain('hookwell.schedule');
  expect((await api.call('readReceipt', { receipt_id: run.run_id.replace('run', 'rcp') })).evidence.trust).toBe(
    'internal',
  );
  await api.call('changeRoutine', { routine_id, body: { trigger: { type: 'webhook' } } });
  await eventually(async () => expect(await stack.sql('SELECT FROM dispatch.schedules')).toEqual([]));
});

it('delays a run, and debounces runs by a value, on their way to the stream', async () => {
  const { id, send, runs, read, change } = await managed({ debounce: { wait_s: 3600, by: '/repo' } });
  for (const repo of ['a', 'b', 'a']) await send({ repo });
  await runs(1, 'cancelled');
  const [waiting] = await runs(2, 'queued');
  expect(Date.parse((await read(waiting!.run_id)).next_attempt_at!) - Date.now()).toBeGreaterThan(3_500_000);
  await change({ debounce: null, delay_s: 1 });
  const sentAtMs = Date.now();
  await send({ repo: 'late' });
  expect((await runMessages(stack.nats, id, 1))[0]!.json()).toEqual({ repo: 'late' });
  expect(Date.now() - sentAtMs).toBeGreaterThan(1000);
});
