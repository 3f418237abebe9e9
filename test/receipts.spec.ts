import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { runIdOf } from '#libs/model';
import { eventually } from '#test/eventually';
import { deliveryFact, submitBatch } from '#test/facts';
import { useStack } from '#test/stack';
import { auditMessages } from '#test/streams';
import { newWorkspace } from '#test/workspace';

const stack = useStack();

it('pages through many receipts of one timestamp without skipping or repeating one', async () => {
  const workspace = await newWorkspace(stack);
  const atMs = Date.now();
  const batch = () =>
    Array.from({ length: 60 }, (_, index) => deliveryFact(workspace.id, { event_type: `type.${index % 7}` }));
  await Promise.all([submitBatch(stack.nats, batch(), atMs), submitBatch(stack.nats, batch(), atMs)]);
  const all = await workspace.receipts(120);

  expect(new Set(all.map((receipt) => receipt.occurred_at))).toEqual(new Set([new Date(atMs).toISOString()]));
  expect(all.map((receipt) => receipt.receipt_id)).toEqual(
    all
      .map((receipt) => receipt.receipt_id)
      .sort()
      .reverse(),
  );
  for (const limit of [1, 7, 60, 119]) expect(await workspace.allReceipts({ limit })).toEqual(all);
  const first = await workspace.api.call('listReceipts', {});
  expect([first.receipts.length, first.next_before]).toEqual([50, all[0].occurred_at]);
  expect(await workspace.api.call('listReceipts', { query: { limit: 120 } })).toMatchObject({
    next_cursor: null,
    next_before: null,
  });
});

it('gives for any mix of filters what filtering the whole list would', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const routines = [(await source.routine()).routine_id, (await source.routine()).routine_id];
  const startMs = Date.now() - 1000;
  for (let step = 0; step < 10; step++) {
    const facts = Array.from({ length: 6 }, (_, index) =>
      deliveryFact(workspace.id, {
        source: { connection_id: `conn_${index % 2}`, subscription_id: `wsub_${step % 2}`, routine_id: null },
        delivery_id: `d${index % 3}`,
        identities: [],
        event_type: `t${(step + index) % 4}`,
        matches: routines.map((routine_id, n) =>
          (step + n) % 3
            ? { routine_id, result: 'started', reason: null, run_status: 'published' }
            : { routine_id, result: 'ignored', reason: 'inactive', run_status: null },
        ),
      }),
    );
    await submitBatch(stack.nats, facts, startMs + step);
  }
  const all = await workspace.receipts(120);
  const time = fc.integer({ min: 0, max: 10 }).map((step) => new Date(startMs + step).toISOString());
  const filters = fc.record({
    routine_id: fc.constantFrom(...routines),
    connection_id: fc.constant('conn_1'),
    subscription_id: fc.constant('wsub_0'),
    delivery_id: fc.constant('d1'),
    event_type: fc.constantFrom('t0', 't3'),
    result: fc.constantFrom('started', 'ignored'),
    run_status: fc.constant('published'),
    since: time,
    before: time,
  });
  await fc.assert(
    fc.asyncProperty(
      filters,
      fc.uniqueArray(fc.nat(8), { maxLength: 3 }),
      fc.integer({ min: 5, max: 40 }),
      async (every, picked, limit) => {
        const query = Object.fromEntries(Object.entries(every).filter((_, index) => picked.includes(index)));
        const { since = '', before = '9', ...equal } = query;
        const expected = all.filter(
          (receipt) =>
            receipt.occurred_at >= since &&
            receipt.occurred_at < before &&
            Object.entries(equal).every(([name, value]) => receipt[name] === value),
        );
        expect(await workspace.allReceipts({ ...query, limit })).toEqual(expected);
      },
    ),
    { seed: 3, numRuns: 60 },
  );
});

it.each([
  'cursor=nonsense',
  `cursor=${Buffer.from('2.1.rcp_0').toString('base64url')}`,
  'limit=0',
  'limit=501',
  'limit=ten',
  'before=yesterday',
  'result=lost',
  'reslut=started',
])('answers 400 to ?%s', async (query) => {
  const workspace = await newWorkspace(stack);
  expect(await workspace.request('GET', `/receipts?${query}`)).toEqual({
    status: 400,
    body: { detail: expect.stringContaining(query.split('=')[0]) },
  });
});

it('keeps the greatest revision, whether they come out of order or twice in one batch', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine({ active: false });
  await source.deliver();
  const [{ receipt_id }] = await workspace.receipts(1);
  const read = () => workspace.api.call('readReceipt', { receipt_id });
  const { evidence, ...first } = await read();
  const run = { run_id: runIdOf(receipt_id), routine_id: first.routine_id, attempts: 1, evidence };
  const revise = (revision, status) => ({
    kind: 'progress',
    workspace_id: workspace.id,
    id: `${run.run_id}-${revision}`,
    runs: [{ ...run, revision, status }],
  });

  await submitBatch(stack.nats, [
    revise(3, 'retrying'),
    revise(5, 'succeeded'),
    revise(5, 'failed'),
    revise(2, 'running'),
  ]);
  await eventually(async () => expect(await read()).toMatchObject({ revision: 5, run_status: 'succeeded' }));
  await submitBatch(stack.nats, [revise(4, 'running'), deliveryFact(workspace.id)]);
  await workspace.receipts(2);

  expect(await read()).toMatchObject({
    revision: 5,
    run_status: 'succeeded',
    occurred_at: first.occurred_at,
    evidence,
  });
  expect(await workspace.allReceipts({ run_status: 'succeeded' })).toHaveLength(1);
  expect(await workspace.allReceipts({ run_status: 'running' })).toEqual([]);
  await auditMessages(stack.nats, workspace.id, `receipt.${first.routine_id}`, 4);
});

it('admits ids and types that a database would refuse, and keeps them apart', async () => {
  const workspace = await newWorkspace(stack);
  const texts = ['a\0b', '\ud800', '\ud801', '\ufffd', '', 'line\nbreak \x1e', '"\\'];
  await submitBatch(
    stack.nats,
    texts.map((text) => deliveryFact(workspace.id, { delivery_id: text, event_type: text })),
  );

  expect((await workspace.receipts(texts.length)).map(({ delivery_id }) => delivery_id).reverse()).toEqual(texts);
  expect(await workspace.allReceipts({ delivery_id: 'a\0b', event_type: 'a\0b' })).toHaveLength(1);
});

it('sets aside a frame or a fact that it cannot process, and admits their neighbours', async () => {
  const workspace = await newWorkspace(stack);
  await stack.nats.jetstream().publish('hookwell.intake', 'not a frame');
  const verdicts = await submitBatch(stack.nats, [
    null,
    deliveryFact('ws_a.>'),
    { kind: 'unheard of' },
    deliveryFact(workspace.id),
  ]);

  expect(verdicts.map(({ outcome }) => outcome)).toEqual(['set_aside', 'set_aside', 'set_aside', 'admitted']);
  expect(await stack.sql('SELECT 1 FROM evidence.set_aside')).toHaveLength(2);
  await workspace.receipts(1);
});
