import { randomUUID } from 'node:crypto';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { sign } from '#libs/signatures';
import { PROFILES } from '#libs/vendors';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace, post, type Subscribed, type Workspace } from '#test/workspace';

const stack = useStack();
let ws: Workspace;
beforeEach(async () => void (ws = await newWorkspace(stack)));

/** What became of each delivery id, by one routine. */
async function fates(count: number, routine_id: string) {
  const receipts = await ws.receipts(count, { routine_id });
  const fate = ({ run_status, reason, failed_filter }: (typeof receipts)[0]) => run_status ?? failed_filter ?? reason;
  return Object.fromEntries(receipts.map((receipt) => [receipt.delivery_id, fate(receipt)]));
}

async function vendorSends(source: Subscribed, deliveryId: string, text: string, more: object = {}) {
  const unsigned = { url: source.url, body: Buffer.from(text), nowMs: Date.now(), deliveryId, ...more };
  expect(await post(sign(source.profile, source.signingSecret, unsigned))).toMatchObject({ status: 200 });
}

describe('filters', () => {
  it('leave a history that says why an event was ignored, and keep only the bodies that start a run', async () => {
    const filters = [
      { pointer: '/env', value: 'production' },
      { pointer: '/error', value: null },
    ];
    const routine = await webhookRoutine(ws, { event_type: 'deploy', filters });
    const change = (body: object) => ws.api.call('changeRoutine', { ...routine.at, body });
    const matching = { type: 'deploy', data: { env: 'production', error: null } };
    const blobs = async () => (await stack.sql('SELECT FROM evidence.bodies')).length;
    const before = await blobs();
    await routine.send({ ...matching, type: 'build' }, { id: 'type' });
    await routine.send({ type: 'deploy', data: { env: 'confidential' } }, { id: 'first' });
    await routine.send({ type: 'deploy', data: { env: 'production' } }, { id: 'second' });
    await change({ active: false });
    expect(await routine.status(matching, { id: 'paused' })).toBe(202);
    expect(await blobs()).toBe(before);
    await change({ active: true });
    await routine.send(matching, { id: 'taken' });
    await change({ target: { type: 'stream' }, hold: true });
    await routine.send(matching, { id: 'held' });

    expect(await fates(6, routine.routine_id)).toEqual({
      type: 'event_type',
      first: '/env',
      second: '/error',
      paused: 'inactive',
      taken: 'published',
      held: 'queued',
    });
    expect(await blobs()).toBe(before + 2);
    await runMessages(stack.nats, ws.id, 1);
    const { route_decisions } = await ws.api.call('listRouteDecisions', { query: { delivery_id: 'first' } });
    expect(route_decisions).toMatchObject([{ reason: 'filter', failed_filter: '/env' }]);
    expect(JSON.stringify(await ws.allReceipts())).not.toContain('confidential');
  });

  it("keep a big integer's digits through the API, a restart and the snapshot", async () => {
    const routine = await webhookRoutine(ws, { filters: [{ pointer: '/id', value: 9007199254740993n }] });
    await stack.stop('control', 'gateway');
    await stack.start('control', 'gateway');
    await ws.api.call('changeRoutine', { ...routine.at, body: { name: 'saved again' } });
    expect(await (await ws.api.fetch('readRoutine', routine.at)).text()).toContain('"value":9007199254740993}');
    await routine.send('{"type":"t","data":{"id":9007199254740993}}', { id: 'same' });
    await routine.send('{"type":"t","data":{"id":9007199254740992}}', { id: 'rounded' });
    await routine.send('{"type":"t","data":{"id":"9007199254740993"}}', { id: 'text' });
    expect(await fates(3, routine.routine_id)).toEqual({ same: 'published', rounded: '/id', text: '/id' });
  });

  it("give each of a subscription's routines its own receipt, and read GitHub's form encoding", async () => {
    const github = await ws.subscribe();
    const pushes = await github.routine({ filters: [{ pointer: '/ref', value: 'a b' }] }, { event_types: ['push'] });
    const others = await github.routine({ target: { type: 'pull' } }, { event_types: ['star', 'fork'] });
    const [form, branch, fork] = [randomUUID(), randomUUID(), randomUUID()];
    const asForm = { eventType: 'push', contentType: 'application/x-www-form-urlencoded' };
    await vendorSends(github, form, 'payload=%7B%22ref%22%3A%22a+b%22%7D', asForm);
    await vendorSends(github, branch, '{"ref":"c"}', { eventType: 'push' });
    await vendorSends(github, fork, '{"ref":"a b"}', { eventType: 'fork' });
    expect(await fates(3, pushes.routine_id)).toEqual({ [form]: 'published', [branch]: '/ref', [fork]: 'event_type' });
    expect(await fates(3, others.routine_id)).toEqual({
      [form]: 'event_type',
      [branch]: 'event_type',
      [fork]: 'queued',
    });
  });

  it('never match a body that is only bytes', async () => {
    const source = await ws.subscribe('standard_webhooks');
    const [all, some] = [await source.routine(), await source.routine({ filters: [{ pointer: '', value: null }] })];
    await vendorSends(source, 'xml', '<a/>');
    await vendorSends(source, 'empty', '');
    expect(await fates(2, all.routine_id)).toEqual({ xml: 'published', empty: 'published' });
    expect(await fates(2, some.routine_id)).toEqual({ xml: '', empty: '' });
  });
});

describe('a test event', () => {
  const test = (routineId: string) => ws.request('POST', `/routines/${routineId}/test`);
  const evidenceOf = async ({ receipt_id }: { receipt_id: string }) =>
    (await ws.api.call('readReceipt', { receipt_id })).evidence;

  it('matches the type and filters, is verified by the real secret, and starts one run', async () => {
    const filters = [
      { pointer: '/a~1b/__proto__', value: 9007199254740993n },
      { pointer: '/on', value: false },
    ];
    const routine = await webhookRoutine(ws, { event_type: 'deploy', filters });
    expect(await test(routine.routine_id)).toMatchObject({ status: 202, body: { result: 'started' } });
    const [run] = await runMessages(stack.nats, ws.id, 1);
    expect(run!.string()).toBe('{"type":"deploy","data":{"a/b":{"__proto__":9007199254740993},"on":false}}');
    await routine.send();
    const [real, made] = await Promise.all((await ws.receipts(2)).map(evidenceOf));
    expect(made).toMatchObject({ trust: 'test', key_version: real!.key_version });
  });

  it('is of type openbot.test by default, and is ignored by a paused routine', async () => {
    const { routine_id } = await webhookRoutine(ws, { active: false });
    const { body } = await test(routine_id);
    expect(body).toMatchObject({ event_type: 'openbot.test', result: 'ignored' });
    expect(await fates(1, routine_id)).toEqual({ [body.delivery_id]: 'inactive' });
  });

  it('starts a schedule or an alert routine too', async () => {
    for (const trigger of [{ type: 'schedule', cron: '0 0 29 2 *' }, { type: 'alert' }]) {
      const { routine_id } = await webhookRoutine(ws, { trigger, filters: [{ pointer: '/kind', value: 'key' }] });
      expect(await test(routine_id)).toMatchObject({ status: 202 });
    }
    await runMessages(stack.nats, ws.id, 2);
  });

  it("has each vendor's shape, and reaches no other routine of the subscription", async () => {
    // One vendor stands for all whose sample is made alike.
    const shapes = PROFILES.filter(({ broker }) => !broker).map((each) => {
      const { scheme, type, batch, layers, signsFields, signsUrl, sampleAsForm } = each;
      const shape = [
        scheme.keySource,
        scheme.algorithm,
        !scheme.jwt,
        Array.isArray(type),
        !batch,
        layers,
        signsFields,
        signsUrl,
        sampleAsForm,
      ];
      return [JSON.stringify(shape), each] as const;
    });
    const native = [...new Map(shapes).values()];
    for (const { name } of native) {
      const { routine_id } = await (await ws.subscribe(name)).routine({ filters: [{ pointer: '/Zone', value: 'eu' }] });
      expect({ name, ...(await test(routine_id)) }).toMatchObject({ name, status: 202 });
    }
    const stripe = await ws.subscribe('stripe_v1');
    await stripe.routine();
    const filters = [
      { pointer: '/id', value: 'evt_1' },
      { pointer: '/type', value: 'invoice.paid' },
    ];
    const { routine_id } = await stripe.routine({ filters });
    expect((await test(routine_id)).body).toMatchObject({ delivery_id: 'evt_1', event_type: 'invoice.paid' });
    const receipts = await ws.receipts(native.length + 1, { result: 'started' });
    expect(await evidenceOf(receipts[0]!)).toMatchObject({ trust: 'test', ...stripe.at });
    await stripe.deliver({ deliveryId: 'evt_1' });
    await ws.receipts(3, stripe.at);
  });

  it('says why it cannot be sent', async () => {
    const impossible = await (await ws.subscribe()).routine({ filters: [{ pointer: '', value: 1 }] });
    const wordy = await webhookRoutine(ws, { instruction: 'x'.repeat(100_000) });
    expect([(await test(impossible.routine_id)).status, (await test(wordy.routine_id)).status]).toEqual([409, 413]);
    expect((await test('rtn_unknown')).status).toBe(404);
    await stack.stop('gateway');
    expect(await test(wordy.routine_id)).toEqual({ status: 503, body: { detail: expect.stringContaining('ingest') } });
    await stack.start('gateway');
  });
});
