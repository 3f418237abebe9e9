import { beforeAll, describe, expect, it } from '@jest/globals';
import { eventually } from '#test/eventually';
import { eventOf, newRoutine, upTo } from '#test/runs';
import { useStack } from '#test/stack';

const stack = useStack();
const PULL = { target: { type: 'pull' } };

async function pulled(settings: object = {}) {
  const made = await newRoutine(stack, { ...PULL, ...settings });
  const claim = async (body: object = {}, url?: string): Promise<any[]> =>
    (await made.call('/runs/claim', body, url)).body.runs;
  const report = ({ run_id, lease }, status: string, more = {}, url?: string) =>
    made.call(`/runs/${run_id}/outcome`, { lease, status, ...more }, url);
  /** Until dispatch has queued this many, since a claim takes whatever is there. */
  const queued = (count: number) =>
    eventually(async () =>
      expect((await made.call('/runs/cancel', { run_status: 'queued', dry_run: true })).body.count).toBe(count),
    );
  const reportAll = async (claimed: any[], statusOf = (_run, _index) => 'succeeded') => {
    const outcomes = claimed.map(({ run_id, lease }, index) => {
      return { run_id, lease, status: statusOf(run_id, index), detail: 'done' };
    });
    return (await made.call('/runs/outcomes', { outcomes })).body;
  };
  /** Sends events together and gives their runs' ids, in the order of admission. */
  const sendAll = async (count: number) => {
    await Promise.all(upTo(count).map((n) => made.send({ n })));
    const query = 'SELECT run_id AS id FROM dispatch.queue WHERE routine_id = $1 ORDER BY seq';
    return eventually(async () => {
      const rows = await stack.sql(query, [made.routine_id]);
      expect(rows).toHaveLength(count);
      return rows.map(({ id }) => id);
    });
  };
  return { ...made, claim, report, reportAll, queued, sendAll };
}

describe('a worker', () => {
  it('is woken by an event, and each step of its run reaches the receipt', async () => {
    const { claim, report, send, runs, read, routine_id } = await pulled({ instruction: 'Pack it.' });
    const waiting = claim({ wait_s: 30 });
    await send('{"type":"order", "id":9007199254740993}');
    const [run] = await waiting;
    expect(run).toMatchObject({
      attempt: 1,
      routine_id,
      event_type: 'order',
      headers: { 'content-type': 'application/json' },
    });
    expect(Buffer.from(run.body_b64, 'base64').toString()).toBe('{"type":"order", "id":9007199254740993}');
    expect(run.prompt).toMatch(/^Pack it\.\n[^]*external data[^]*9007199254740993/);

    expect(await runs(1, 'running')).toMatchObject([{ run_id: run.run_id, revision: 2, attempts: 1 }]);
    expect((await report(run, 'succeeded', { detail: 'packed parcel 77' })).status).toBe(200);
    expect(await runs(1, 'succeeded')).toMatchObject([{ revision: 3, attempts: 1 }]);
    expect((await read(run.run_id)).history).toMatchObject([
      { attempt: 1, status: 'succeeded', reply: 'packed parcel 77' },
    ]);
    const everything = await stack.sql(
      'SELECT r::text FROM dispatch.runs r UNION ALL SELECT entries FROM evidence.segments',
    );
    expect(JSON.stringify([everything, stack.logs])).not.toContain('parcel');
  });

  it('may repeat its outcome, but not change it', async () => {
    const { claim, report, send, runs } = await pulled();
    await send({});
    const [run] = await claim({ wait_s: 30 });
    const statuses: number[] = [];
    for (const status of ['failed', 'failed', 'succeeded', 'running'])
      statuses.push((await report(run, status)).status);
    expect(statuses).toEqual([200, 200, 409, 409]);
    await runs(1, 'failed');
  });

  it('keeps a run by renewing, and loses it to the next claim when it stops', async () => {
    const { claim, report, send, read } = await pulled();
    await send({});
    const [run] = await claim({ wait_s: 30, lease_s: 2 });
    expect((await report(run, 'running', { lease_s: 60 })).status).toBe(200);
    expect(await claim({ wait_s: 2.2 })).toEqual([]);
    await report(run, 'running', { lease_s: 1 });
    const [again] = await claim({ wait_s: 30 });
    expect(again).toMatchObject({ run_id: run.run_id, attempt: 2 });
    expect((await report(run, 'succeeded')).status).toBe(409);
    expect((await report(again, 'succeeded')).status).toBe(200);
    expect((await read(run.run_id)).history.map(({ status }) => status)).toEqual(['expired', 'succeeded']);
  });

  it('is offered a run five times at most', async () => {
    const { claim, send, runs } = await pulled();
    await send({});
    for (const attempt of [1, 2, 3, 4, 5]) expect(await claim({ wait_s: 30, lease_s: 1 })).toMatchObject([{ attempt }]);
    expect(await runs(1, 'failed')).toMatchObject([{ attempts: 5 }]);
    expect(await claim()).toEqual([]);
  });

  it("has its failed runs retried on the target's schedule, and may repeat that outcome too", async () => {
    const { claim, report, send, runs } = await pulled({ target: { type: 'pull', retry_delays_s: [0.5] } });
    await send({});
    for (const [attempt, run_status] of [
      [1, 'retrying'],
      [2, 'failed'],
    ]) {
      const [run] = await claim({ wait_s: 30 });
      expect(run.attempt).toBe(attempt);
      for (const _time of upTo(2)) expect((await report(run, 'failed')).body).toMatchObject({ run_status });
    }
    await runs(1, 'failed');
  });

  it('may decline the prompt, and still gets the body', async () => {
    const { claim, send } = await pulled();
    await send('{"n":1}');
    const [run] = await claim({ prompt: false, wait_s: 30 });
    expect(run).not.toHaveProperty('prompt');
    expect(Buffer.from(run.body_b64, 'base64').toString()).toBe('{"n":1}');
  });

  it('may give a run back any number of times, and it keeps its place', async () => {
    const { claim, report, sendMany, queued } = await pulled({ concurrency: 1 });
    await sendMany(2);
    await queued(2);
    for (const attempt of [1, 2, 3, 4, 5, 6]) {
      const [run] = await claim();
      expect([eventOf(run).n, run.attempt]).toEqual([0, attempt]);
      for (const _time of upTo(2)) expect((await report(run, 'retrying')).body.run_status).toBe('retrying');
      expect((await report(run, 'succeeded')).status).toBe(409);
    }
    await claim({ lease_s: 1 });
    expect((await claim({ wait_s: 30 })).map((run) => [eventOf(run).n, run.attempt])).toEqual([[0, 8]]);
  });

  it('claims by owner, and nothing that is on hold', async () => {
    const owner = { type: 'agent', id: 'ada' };
    const { claim, send, source, change, routine_id, queued } = await pulled({ owner, hold: true });
    await source.routine({ ...PULL, owner: { type: 'channel', id: 'ada' } });
    await send({});
    await queued(2);
    expect(await claim({ owner })).toEqual([]);
    const waiting = claim({ owner, max: 5, wait_s: 30 });
    await change({ hold: false });
    expect(await waiting).toMatchObject([{ routine_id }]);
  });

  it('gets answers that are bounded in bytes, and reports many outcomes at once', async () => {
    const { claim, sendMany, call, runs, queued } = await pulled();
    await sendMany(14, () => ({ pad: 'x'.repeat(200_000) }));
    await queued(14);
    const first = await claim({ max: 500 });
    expect(first).toHaveLength(11);
    const all = [...first, ...(await claim({ max: 500 }))];
    expect(all.map((run) => eventOf(run).n)).toEqual(upTo(14));
    const outcomes = all.map(({ run_id, lease }, n) => ({
      run_id,
      lease: n === 0 ? all[1].lease : lease,
      status: 'succeeded',
    }));
    expect((await call('/runs/outcomes', { outcomes })).body.lost).toEqual([all[0].run_id]);
    await runs(13, 'succeeded');
  });

  it('sees nothing but what it claims, and stops getting runs when its token is revoked', async () => {
    const { send, clientAs, api, report } = await pulled();
    const [worker, viewer] = [await clientAs('worker'), await clientAs('viewer')];
    await send({});
    const run = (await worker.call('claimRuns', { body: { wait_s: 30 } })).runs[0]!;
    await report(run, 'failed', { detail: 'quotes the body' });
    for (const refused of [
      () => worker.fetch('readBody', run),
      () => worker.call('readRun', run),
      () => viewer.fetch('readBody', run),
      () => viewer.call('readBodyData', run),
      () => viewer.call('claimRuns', { body: {} }),
      () => viewer.call('searchBodies', { body: { text: 'a' } }),
      () => viewer.call('replayRuns', { body: { run_ids: [run.run_id] } }),
    ]) {
      await expect(refused()).rejects.toMatchObject({ status: 403 });
    }
    expect((await viewer.call('readRun', run)).history).toMatchObject([{ status: 'failed', reply: null }]);

    const waiting = worker.call('claimRuns', { body: { wait_s: 30 } }).catch((error) => error);
    await api.call('deleteToken', { token_id: worker.token_id });
    await send({ late: true });
    expect(await waiting).toMatchObject({ status: 401 });
  });

  it("cannot touch another workspace's runs", async () => {
    const [own, other] = [await pulled(), await pulled()];
    await own.send({});
    const [run] = await own.claim({ wait_s: 30 });
    expect((await other.report(run, 'succeeded')).status).toBe(404);
    expect((await own.report({ ...run, lease: '\0\ud800' }, 'failed')).status).toBe(409);
    expect((await other.call('/runs/claim', { routine_id: own.routine_id })).status).toBe(404);
    await expect(other.read(run.run_id)).rejects.toMatchObject({ status: 404 });
    await expect(other.api.fetch('readBody', run)).rejects.toMatchObject({ status: 404 });
    for (const path of ['/runs/cancel', '/runs/replay']) {
      expect((await other.call(path, { run_ids: [run.run_id] })).body.count).toBe(0);
    }
  });

  it('is told what is wrong with a request', async () => {
    const { call, source } = await pulled();
    const { routine_id } = await source.routine();
    const outcome = `/runs/run_${'0'.repeat(28)}/outcome`;
    const cases: [string, unknown, number, string][] = [
      ['/runs/claim', { max: 0 }, 400, 'max'],
      ['/runs/claim', { lease_s: '5' }, 400, 'lease_s'],
      ['/runs/claim', { owner: 'ada' }, 400, 'owner'],
      ['/runs/claim', { routine_id }, 409, 'stream'],
      [outcome, { lease: 'x', status: 'done' }, 400, 'status'],
      [outcome, { lease: '\0\ud800', status: 'failed' }, 404, 'run'],
      ['/runs/nope%00/outcome', { lease: 'x', status: 'failed' }, 404, 'run'],
      ['/runs/outcomes', { outcomes: [[]] }, 400, 'outcomes'],
      ['/runs/cancel', {}, 400, 'filter'],
      ['/runs/cancel', { since: null }, 400, 'filter'],
      ['/runs/retry', { run_ids: ['rcp_1'] }, 400, 'run_ids'],
      ['/runs/replay', { routine_id, cursor: 'zz' }, 400, 'cursor'],
      ['/runs/backfill', { routine_id }, 400, 'since'],
      ['/bodies/search', { text: '' }, 400, 'text'],
    ];
    for (const [path, body, status, word] of cases) {
      expect(await call(path, body)).toEqual({ status, body: { detail: expect.stringContaining(word) } });
    }
  });
});

describe('a worker that claims many at once', () => {
  it('gets as many as it asks for, oldest first, and may end them in any mix', async () => {
    const { claim, reportAll, sendAll, runs, read } = await pulled();
    const runIds = await sendAll(90);
    const [first, second] = [await claim({ max: 50 }), await claim({ max: 33 })];
    expect([...first, ...second, ...(await claim({ max: 500 }))].map(({ run_id }) => run_id)).toEqual(runIds);
    expect([first.length, second.length]).toEqual([50, 33]);

    const statusOf = (_run, index) => (index % 10 === 0 ? 'failed' : 'succeeded');
    for (const _time of upTo(2)) expect((await reportAll(first.slice(0, 40), statusOf)).lost).toEqual([]);
    expect(await read(second[32].run_id)).toMatchObject({ run_status: 'running', revision: 2, attempts: 1 });
    expect(await read(first[1].run_id)).toMatchObject({
      run_status: 'succeeded',
      revision: 3,
      history: [{ attempt: 1, status: 'succeeded', reply: 'done' }],
    });
    await Promise.all([runs(36, 'succeeded'), runs(4, 'failed'), runs(50, 'running')]);
  });

  it('loses them to a lapse or a cancel, and cannot end those of another workspace', async () => {
    const { claim, reportAll, sendAll, runs, call } = await pulled();
    await sendAll(70);
    const [lapsing, cancelled] = [await claim({ max: 35, lease_s: 1 }), await claim({ max: 35 })];
    expect((await (await pulled()).reportAll(cancelled.slice(0, 1))).runs).toEqual([]);
    expect((await call('/runs/cancel', { run_ids: cancelled.map(({ run_id }) => run_id) })).body.count).toBe(35);
    expect((await reportAll(cancelled)).runs).toEqual([]);

    const again = await claim({ max: 35, wait_s: 30 });
    expect(again.map(({ attempt }) => attempt)).toEqual(lapsing.map(() => 2));
    expect((await reportAll(lapsing)).runs).toEqual([]);
    await reportAll(again);
    await Promise.all([runs(35, 'succeeded'), runs(35, 'cancelled')]);
  });

  it('is too late after its lease, even if nobody has noticed the lapse', async () => {
    const { claim, reportAll, sendAll, routine_id } = await pulled();
    await sendAll(32);
    const claimed = await claim({ max: 32 });
    await stack.sql("UPDATE dispatch.queue SET due_at = now() - interval '1 h' WHERE routine_id = $1", [routine_id]);
    expect((await reportAll(claimed)).runs).toEqual([]);
  });

  it('has them counted against a limit that is set later', async () => {
    const { claim, sendAll, change } = await pulled();
    await sendAll(50);
    await claim({ max: 32 });
    await change({ concurrency: 35 });
    expect(await claim({ max: 50 })).toHaveLength(3);
  });

  it('leaves none behind when their routine is deleted during claims and outcomes', async () => {
    const { call, reportAll, sendAll, api, routine_id } = await pulled();
    await sendAll(100);
    const work = async () => {
      for (let runs; (runs = (await call('/runs/claim', { max: 7 })).body.runs).length > 0;)
        expect(await reportAll(runs, (_run, index) => (index % 2 ? 'retrying' : 'succeeded'))).toHaveProperty('lost');
    };
    await Promise.all([work(), work(), api.call('deleteRoutine', { routine_id })]);
    const rowsIn = (table: string) => stack.sql(`SELECT FROM dispatch.${table} WHERE routine_id = $1`, [routine_id]);
    await eventually(async () => expect(await rowsIn('all_runs')).toEqual([]));
  });

  it('shares them with others, each run once', async () => {
    const { claim, reportAll, sendAll, runs } = await pulled();
    const runIds = await sendAll(400);
    const taken: string[] = [];
    async function work(max: number) {
      while (taken.length < runIds.length) {
        const claimed = await claim({ max, wait_s: 1 });
        taken.push(...claimed.map(({ run_id }) => run_id));
        if (claimed.length === 0) continue;
        expect((await reportAll(claimed)).lost).toEqual([]);
      }
    }
    await Promise.all([33, 37, 45, 70].map(work));
    expect(taken.sort()).toEqual((runIds as string[]).sort());
    await runs(400, 'succeeded');
  });
});

describe('with two replicas', () => {
  let urls: string[];
  beforeAll(async () => void (urls = [stack.runsUrl, (await stack.replica(['dispatch'])).runsUrl]));

  it('gives each run to one worker, within the concurrency and in the order of its key', async () => {
    const { claim, report, sendMany, runs } = await pulled({ concurrency: 3, order_by: '/key' });
    const [inFlight, done] = [new Set<number>(), [] as any[]];
    let most = 0;
    const workers = upTo(6).map(async (worker) => {
      while (done.length < 40) {
        const taken = await claim({ max: 2, wait_s: 0.3 }, urls[worker % 2]);
        for (const run of taken) {
          expect(inFlight).not.toContain(eventOf(run).key);
          most = Math.max(most, inFlight.add(eventOf(run).key).size);
        }
        for (const run of taken) {
          await report(run, 'running');
          inFlight.delete(eventOf(run).key);
          done.push(eventOf(run));
          await report(run, 'succeeded', {}, urls[(worker + 1) % 2]);
        }
      }
    });
    await Promise.all([sendMany(40, (n) => ({ key: n % 5 })), ...workers]);
    await runs(40, 'succeeded');
    expect(most).toBeLessThanOrEqual(3);
    for (const key of upTo(5)) {
      expect(done.filter((event) => event.key === key).map(({ n }) => n)).toEqual(upTo(8).map((n) => n * 5 + key));
    }
  });

  it('holds a key for a lapsed run, and lets its queue go when order_by is removed', async () => {
    const { claim, sendMany, queued, change } = await pulled({ order_by: '/key' });
    await sendMany(6, (n) => (n < 4 ? { key: n < 3 ? 1 : '1' } : {}));
    await queued(6);
    const numbers = async (body: object, url?: string) =>
      (await claim({ max: 9, ...body }, url)).map((run) => eventOf(run).n);
    expect(await numbers({ max: 1, lease_s: 3 })).toEqual([0]);
    expect(await numbers({}, urls[1])).toEqual([3, 4, 5]);
    expect(await numbers({ wait_s: 30 }, urls[1])).toEqual([0]);
    await change({ order_by: null });
    expect(await numbers({})).toEqual([1, 2]);
  });
});
