import { expect, it } from '@jest/globals';
import { sign } from '#libs/signatures';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newTerminal } from '#test/terminal';
import { withHeaders } from '#test/vendor';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();

it('judges an event alike on arrival, in a trial and in a backfill, and never by a test event of another', async () => {
  const cli = await newTerminal(stack);
  const stripe = await cli.subscribe('stripe_v1', { name: 'pay', keep_headers: ['X-Region'] });
  const selection = ['--source', 'pay', '--type', 'invoice.*, charge.failed '];
  for (const filter of ['/amount>500', 'header:x-region~eu-*', 'query:shop in 7,8']) selection.push('--filter', filter);
  const live = await cli.json(['routines', 'add', 'live', ...selection]);
  const send = async (id: string, type: string, amount: unknown, region = 'eu-1', shop = 7) => {
    const body = Buffer.from(JSON.stringify({ id, type, amount }));
    const signed = sign(stripe.profile, stripe.signingSecret, {
      url: `${stripe.url}?shop=${shop}`,
      body,
      nowMs: Date.now(),
    });
    expect(await post(withHeaders(signed, { 'X-Region': region }))).toMatchObject({ status: 200 });
  };
  await send('taken', 'invoice.paid', '750.00');
  await send('type', 'charge.succeeded', 750);
  await send('amount', 'invoice.paid', 500);
  await send('header', 'invoice.paid', 750, 'us-1');
  await send('query', 'charge.failed', 750, 'eu-1', 9);
  const tested = await cli.json(['routines', 'test', 'live']);
  expect(tested).toMatchObject({ result: 'started', event_type: 'charge.failed' });

  const fates = (await cli.receipts(6, { routine_id: live.routine_id })).map((each) => [
    each.delivery_id,
    each.failed_filter ?? each.reason ?? each.result,
  ]);
  expect(Object.fromEntries(fates)).toEqual({
    taken: 'started',
    type: 'event_type',
    amount: '/amount',
    header: 'header x-region',
    query: 'query shop',
    [tested.delivery_id]: 'started',
  });
  const { events } = await cli.json(['routines', 'try', ...selection]);
  expect(events.map((each) => each.why ?? each.verdict).sort()).toEqual([
    '/amount is 500',
    'header x-region is "us-1"',
    'query shop is "9"',
    'starts',
    'the event type did not match',
  ]);
  const { routine_id } = await cli.json(['routines', 'add', 'late', ...selection]);
  expect(await cli.api.call('backfillRuns', { body: { routine_id, since: '2020-01-01T00:00:00Z' } })).toMatchObject({
    count: 1,
  });
  expect(await cli.receipts(1, { routine_id })).toMatchObject([{ delivery_id: 'taken' }]);
});

it('applies and exports every form of filter and the settings of a source, unchanged', async () => {
  const cli = await newTerminal(stack);
  const yaml = (keep: string, header: string) => `
sources:
  - { name: code, vendor: github, path: /${cli.id}/code, keep_headers: [${keep}], response: { status: 202 } }
routines:
  - name: Releases
    trigger: { type: subscription, source: code, event_types: ['pu*'] }
    filters:
      - { pointer: /id, op: not_in, value: [9007199254740993, '7'] }
      - any: [{ header: ${header}, op: exists, value: true }, { not: { query: shop, op: eq, value: 7 } }]
      - { pointer: /commits, some: [{ pointer: /message, op: regex, value: '^v\\d+' }] }
`;
  const apply = async (text: string) => (await cli.json(['apply', cli.file(text)])).changes;
  const slip = await cli.run(['apply', cli.file(yaml('X-Env', 'X-Env').replace('pu*', 'issues, push'))]);
  expect(slip.stderr).toMatch(/yaml:6: .*comma/);
  expect(await apply(yaml('X-Env', 'X-Env'))).toHaveLength(2);
  expect(await apply(yaml('X-Env', 'X-Env'))).toEqual([]);
  expect(await apply(await cli.text(['export']))).toEqual([]);
  expect(await cli.json(['routines', 'test', 'Releases'])).toMatchObject({ result: 'started' });
  expect(await apply(yaml('X-Stage', 'X-Stage'))).not.toEqual([]);
  expect(await apply(yaml('X-Stage', 'X-Stage'))).toEqual([]);
});

it('asks for a body where it cannot make a test event, and sends only one that matches', async () => {
  const ws = await newWorkspace(stack);
  const filters = [{ pointer: '/name', op: 'regex', value: '^\\p{Greek}+$' }];
  const own = await webhookRoutine(ws, { event_type: 'user.*', filters });
  const vendors = await (await ws.subscribe('stripe_v1')).routine({ event_type: 'user.*', filters });
  for (const [{ routine_id }, wrap] of [
    [own, (name: string) => `{"type":"user.new","data":{"name":"${name}"}}`],
    [vendors, (name: string) => `{"id":"evt_1","type":"user.new","name":"${name}"}`],
  ] as const) {
    const test = (body?: string) => ws.request('POST', `/routines/${routine_id}/test`, { body });
    expect(await test()).toMatchObject({ status: 409, body: { detail: expect.stringContaining('give a body') } });
    expect(await test(wrap('abc'))).toMatchObject({ status: 409, body: { detail: expect.stringContaining('/name') } });
    expect(await test('{')).toMatchObject({ status: 400 });
    expect(await test(wrap('αβγ'))).toMatchObject({ status: 202, body: { event_type: 'user.new' } });
  }
  const runs = await runMessages(stack.nats, ws.id, 2);
  expect(runs[1]!.string()).toBe('{"id":"evt_1","type":"user.new","name":"αβγ"}');
});

it('saves nothing that could only match nothing', async () => {
  const ws = await newWorkspace(stack);
  const source = await ws.subscribe('github_sha256', { keep_headers: ['X-Env'] });
  const { routine_id } = await source.routine({ filters: [{ header: 'x-env', value: 'prod' }] });
  const refused = (status: number, words: string) => ({ status, body: { detail: expect.stringContaining(words) } });
  for (const [words, change] of [
    ['keep_headers', { filters: [{ not: { header: 'X-Other', value: 1 } }] }],
    ['is not kept', { trigger: { type: 'webhook' } }],
    ['the filter is empty', { filters: [{ pointer: '', value: '' }] }],
    ['comma', { event_type: 'issues, push' }],
    ['space', { event_type: 'push ' }],
  ] as const) {
    expect(await ws.request('PATCH', `/routines/${routine_id}`, change)).toMatchObject(refused(400, words));
  }
  const dropping = await ws.request('PATCH', `/connections/${source.at.connection_id}`, { keep_headers: null });
  expect(dropping).toMatchObject(refused(409, 'filters on x-env'));
});

it('judges a costly filter exactly, on arrival and in a backfill', async () => {
  const costly = await newWorkspace(stack);
  const source = await costly.subscribe('github_sha256', { keep_bodies: false });
  const filters = [{ pointer: '/text', op: 'regex', value: '[ab]*a[ab]{600}\\b!$' }];
  const { routine_id } = await source.routine({ filters });
  const text = 'a'.repeat(50_000);

  await source.deliver({ extra: { text: `${text}!` } });
  await source.deliver({ extra: { text: `${text}!?` } });

  expect((await costly.receipts(2, { routine_id })).map(({ result }) => result)).toEqual(['ignored', 'started']);
  const tested = costly.api.call('testRoutine', { routine_id, body: { body: JSON.stringify({ text }) } });
  await expect(tested).rejects.toMatchObject({ status: 413, message: expect.stringContaining('too long') });
  const later = await source.routine({ name: 'later', filters });
  const body = { routine_id: later.routine_id, since: new Date(Date.now() - 3_600_000).toISOString() };
  expect(await costly.api.call('backfillRuns', { body })).toMatchObject({ count: 1 });
});
