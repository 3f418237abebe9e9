import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { HOUR_MS, Secret } from '#libs/model';
import { type Database, openDatabase } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { createDatabase } from '#test/database';
import { QueueHarness } from '#test/queue';
import { upTo } from '#test/runs';
import { schema } from '../schema.js';

let database: Database;
beforeAll(async () => {
  database = await openDatabase(new Secret((await createDatabase()).url), schema, await createLogger('silent'));
});
afterAll(() => database.orm.destroy());

const UNFINISHED = ['queued', 'running', 'retrying'];

/** What the queue should do, said as plainly as possible. Times are in hours. */
class Model {
  now = 0;
  /** In the order of admission. */
  runs: any[] = [];

  constructor(readonly rules: any) {}

  having(...statuses: string[]) {
    return this.runs.filter(({ status }) => statuses.includes(status));
  }

  get claimable() {
    const { active, hold, concurrency, order_by } = this.rules;
    const keyOf = (run) => (concurrency === 1 ? 'all' : ((order_by && run.event[order_by.slice(1)]) ?? run.id));
    const unfinished = this.having(...UNFINISHED);
    const mayGo = (run, place: number) =>
      run.status !== 'running' &&
      run.dueAt <= this.now &&
      !unfinished.some((other, at) => keyOf(other) === keyOf(run) && (at < place || other.status === 'running'));
    return hold || !active ? [] : unfinished.filter(mayGo);
  }

  get slots() {
    return Math.max((this.rules.concurrency ?? Infinity) - this.having('running').length, 0);
  }

  /** A delay applies once to each run that is queued while the routine has it, but not to one that a person queued. */
  delay() {
    if (!this.rules.delay_s) return;
    for (const run of this.having('queued').filter(({ wasDelayed }) => !wasDelayed))
      Object.assign(run, { wasDelayed: true, dueAt: (run.queuedAt ?? -Infinity) + this.rules.delay_s / 3600 });
  }

  move(run, status: string, dueAt = -Infinity) {
    Object.assign(run, { status, dueAt, revision: run.revision + 1, queuedAt: undefined, wasDelayed: false });
  }
}

const some = fc.array(fc.nat(), { minLength: 1, maxLength: 4 });
const value = fc.constantFrom('x', 'y', 'z', undefined);
const step = (weight: number, kind: string, fields = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), ...fields }),
});
const setting = fc.oneof(
  fc.record({ concurrency: fc.constantFrom(null, 1, 1, 2, 5) }),
  fc.record({ order_by: fc.constantFrom(null, '/a', '/b') }),
  fc.constantFrom({ hold: true }, { active: false }, { hold: false, active: true }, { hold: false, active: true }),
  fc.record({ delay_s: fc.constantFrom(null, null, 3600) }),
);
const steps = fc.oneof(
  step(14, 'enqueue', { events: fc.array(fc.record({ a: value, b: value }), { minLength: 1, maxLength: 5 }) }),
  step(26, 'claim', { max: fc.constantFrom(1, 2, 40), by: fc.constantFrom('worker', 'sender') }),
  step(24, 'settle', { some, next: fc.constantFrom('succeeded', 'failed', 'retry', 'retry', 'stalled', 'returned') }),
  step(16, 'configure', { setting }),
  step(8, 'wait'),
  step(3, 'cancel', { some }),
  step(3, 'retry', { some }),
  step(5, 'crash', { statements: fc.nat(4) }),
);

function chosen(runs: any[], numbers: number[]) {
  return [...new Set(numbers.flatMap((n) => runs[n % runs.length] ?? []))];
}

const idsOf = (changed) => changed.flatMap(({ runIds }) => runIds).sort();

/** Each does one thing to the queue and to the model, and compares what they answer. */
const ACTIONS = {
  async enqueue(queue: QueueHarness, model: Model, { events }) {
    for (const [n, id] of (await queue.enqueue(events)).entries()) {
      const run = { id, event: events[n], status: 'queued', revision: 1, attempts: 0, lapses: 0 };
      model.runs.push({ ...run, dueAt: -Infinity, queuedAt: model.now });
    }
  },

  async claim(queue: QueueHarness, model: Model, { max, by }) {
    const leased = await queue.claim({ max, by, leaseMs: 2 * HOUR_MS });
    const { claimable, slots } = model;
    expect(leased).toHaveLength(Math.min(max, slots, claimable.length));
    const taken = claimable.filter(({ id }) => leased.some(({ run_id }) => run_id === id));
    expect(leased.map(({ run_id, attempt }) => [run_id, attempt])).toEqual(
      taken.map((run) => [run.id, run.attempts + 1]),
    );
    const untried = (runs) => runs.filter(({ status, wasDelayed }) => status === 'queued' && !wasDelayed);
    expect(untried(taken)).toEqual(untried(claimable).slice(0, untried(taken).length));
    taken.forEach((run, n) => {
      model.move(run, 'running', model.now + 2);
      Object.assign(run, { attempts: run.attempts + 1, lease: leased[n]!.lease });
    });
  },

  /** Also with leases that are lost. */
  async settle(queue: QueueHarness, model: Model, { some, next }) {
    const runs = [...chosen(model.having('running'), some), ...chosen(model.having('cancelled', 'retrying'), some)];
    const delay = { retry: 1, stalled: 1, returned: 0 }[next];
    const held = runs.filter(({ status }) => status === 'running');
    const settled = await queue.settle(
      runs.map(({ id, lease = 'none' }) => ({ run_id: id, lease })),
      delay === undefined ? { run: next } : { run: next, delayMs: delay * HOUR_MS },
    );
    expect(idsOf(settled)).toEqual(held.map(({ id }): string => id).sort());
    for (const run of held) model.move(run, delay === undefined ? next : 'retrying', model.now + (delay ?? 0));
  },

  configure: (queue: QueueHarness, _model: Model, { setting }) => Object.assign(queue.rules, setting),

  async wait(queue: QueueHarness, model: Model) {
    model.now++;
    await queue.pass(HOUR_MS);
    await queue.change({ kind: 'lapse' });
    for (const run of model.having('running'))
      if (run.dueAt <= model.now) model.move(run, ++run.lapses < 5 ? 'retrying' : 'failed');
  },

  async cancel(queue: QueueHarness, model: Model, { some }) {
    const runs = chosen(model.runs, some);
    await queue.change({ kind: 'cancel', runIds: runs.map(({ id }) => id) });
    for (const run of runs) if (UNFINISHED.includes(run.status)) model.move(run, 'cancelled');
  },

  async retry(queue: QueueHarness, model: Model, { some }) {
    const runs = chosen(model.runs, some).sort((a, b) => (a.id < b.id ? -1 : 1));
    await queue.change({ kind: 'retry', runIds: runs.map(({ id }) => id) });
    for (const run of runs) {
      if (run.status === 'retrying') run.dueAt = model.now;
      if (run.status !== 'failed' && run.status !== 'cancelled') continue;
      model.move(Object.assign(run, { lapses: 0 }), 'queued');
      model.runs = [...model.runs.filter((other) => other !== run), run];
    }
  },

  /** A replica dies between two statements of a claim. If the claim is over by then, its leases are left to lapse. */
  async crash(queue: QueueHarness, model: Model, { statements }) {
    queue.crashAfter(statements);
    await ACTIONS.claim(queue, model, { max: 2, by: 'sender' }).catch((error: Error) => {
      if (error.message !== 'crashed') throw error;
    });
    queue.crashAfter(Infinity);
  },
};

describe('the queue', () => {
  it('does what its model does, whatever happens in whatever order', async () => {
    const scenario = fc.array(steps, { minLength: 60, maxLength: 60 });
    await fc.assert(
      fc.asyncProperty(scenario, fc.boolean(), async (given: any[], deletes) => {
        const queue = new QueueHarness(database);
        const model = new Model(queue.rules);
        const states = () => Object.fromEntries(model.runs.map((run) => [run.id, `${run.status} ${run.revision}`]));
        for (const each of given) {
          await ACTIONS[each.kind](queue, model, each);
          await queue.change({ kind: 'delay' });
          model.delay();
          expect(await queue.states()).toEqual(states());
          // Workers and lanes claim only when a peek tells them to.
          expect(await queue.claimInMs()).toBeLessThanOrEqual(model.claimable.length > 0 ? 0 : Infinity);
        }
        await ACTIONS.wait(queue, model);
        await queue.change({ kind: 'record running', routineIds: [queue.rules.routine_id] });
        const revised = Object.entries(states()).filter(([, state]) => state !== 'queued 1');
        expect(await queue.recorded()).toEqual(Object.fromEntries(revised));

        if (deletes) {
          await queue.delete();
          await queue.enqueue([{}]);
          model.runs = [];
        }
        Object.assign(queue.rules, { hold: false, active: true });
        for (let round = 0; model.having(...UNFINISHED).length > 0; round++) {
          expect(round).toBeLessThan(model.runs.length + 3);
          await ACTIONS.claim(queue, model, { max: 40, by: 'worker' });
          await ACTIONS.settle(queue, model, { some: upTo(model.having('running').length), next: 'succeeded' });
          if (model.claimable.length === 0) await ACTIONS.wait(queue, model);
        }
        expect(await queue.states()).toEqual(states());
      }),
      { seed: 12, numRuns: 25, endOnFailure: true },
    );
  });

  it('keeps the order of a backlog of many pages when concurrency is raised from 1', async () => {
    const queue = new QueueHarness(database, { concurrency: 1, order_by: '/a' });
    const ids = await queue.enqueue(upTo(1300).map((n) => ({ a: n < 1299 ? 'x' : 'y' })));
    await queue.settle(await queue.claim(), { run: 'retry', delayMs: HOUR_MS });
    queue.rules.concurrency = 8;
    expect(await queue.claimIds()).toEqual([ids[1299]]);
    await queue.pass(HOUR_MS);
    expect(await queue.claimIds()).toEqual([ids[0]]);
  });

  it('lets others go ahead of a run that is given back again and again', async () => {
    const queue = new QueueHarness(database);
    const [first, second] = await queue.enqueue([{}, {}]);
    const offered: string[] = [];
    for (const _time of upTo(5)) {
      const [run] = await queue.claim({ max: 1 });
      offered.push(run!.run_id);
      await queue.settle([run!], run!.run_id === first ? { run: 'returned', delayMs: 0 } : { run: 'succeeded' });
    }
    expect(offered).toEqual([first, first, first, second, first]);
  });

  it('stops at a body that it has no room for, and says how large that is', async () => {
    const queue = new QueueHarness(database);
    const ids = await queue.enqueue([{}, { pad: 'x'.repeat(990) }, {}]);
    const claim = (maxBytes: number) =>
      queue.queue.claim('ws_a', queue.rules, { by: 'sender', max: 9, leaseMs: HOUR_MS, maxBytes });
    expect(await claim(999)).toMatchObject({ runs: [{ run_id: ids[0] }], nextBytes: 1000 });
    expect(await claim(999)).toEqual({ runs: [], nextBytes: 1000 });
    expect(await claim(1002)).toMatchObject({ runs: [{ run_id: ids[1] }, { run_id: ids[2] }], nextBytes: null });
  });

  it('debounces by the times of arrival, however late it is asked', async () => {
    const queue = new QueueHarness(database, { debounce: { wait_s: 7200, by: '/a' } });
    const [x1, y, none] = await queue.enqueue([{ a: 'x' }, { a: 'y' }, {}]);
    await queue.pass(HOUR_MS);
    expect(await queue.claimIds()).toEqual([]);
    const [x2, x3] = await queue.enqueue([{ a: 'x' }, { a: 'x' }]);
    await queue.pass(3 * HOUR_MS);
    const [x4] = await queue.enqueue([{ a: 'x' }]);
    expect(await queue.claimIds()).toEqual([y, none, x3]);
    expect(await queue.states()).toMatchObject({ [x1!]: 'cancelled 2', [x2!]: 'cancelled 2', [x4!]: 'queued 1' });
    await queue.change({ kind: 'retry', runIds: [x1] });
    expect(await queue.claimIds()).toEqual([x1]);
  });

  it('neither deadlocks nor loses a run when all its operations race', async () => {
    const queue = new QueueHarness(database);
    const ids = await queue.enqueue(upTo(300).map((n) => ({ a: n % 40, b: n % 7 })));
    const shuffled = (items: any[], seed: number) => fc.sample(fc.shuffledSubarray(items), { seed, numRuns: 1 })[0]!;
    const work = async (n: number) => {
      const runs = shuffled(await queue.claim({ max: 60, leaseMs: 20 }), n);
      const renewals = runs.map(({ run_id: runId, lease }) => ({ workspaceId: 'ws_a', runId, lease }));
      await Promise.all([
        queue.change({ kind: 'renew', renewals, by: 'sender' }),
        queue.settle(runs, n % 2 ? { run: 'failed' } : { run: 'stalled', delayMs: 0 }),
      ]);
    };
    const settings = [
      { order_by: '/a' },
      { debounce: { wait_s: 0.01, by: '/b' } },
      { order_by: null },
      { debounce: null },
    ];
    const actors = [
      work,
      work,
      (n: number) => queue.change({ kind: 'cancel', runIds: shuffled(ids, n) }),
      (n: number) => queue.change({ kind: 'retry', runIds: shuffled(ids, -n) }),
      () => queue.change({ kind: 'resume', routineId: queue.rules.routine_id }),
      (n: number) => queue.change({ kind: 'lapse' }).then(() => (queue.rules = { ...queue.rules, ...settings[n % 4] })),
    ];
    const race = (more: (() => Promise<unknown>)[]) =>
      Promise.all([
        ...actors.map(async (act) => {
          for (const n of upTo(25)) await act(n);
        }),
        ...more.map((act) => act()),
      ]);
    await race([]);
    expect(Object.keys(await queue.states()).sort()).toEqual([...ids].sort());
    await race([() => queue.delete()]);
  });
});
