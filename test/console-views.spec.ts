import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { consoleUrl } from '#libs/api';
import { clientAs, copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { eventually } from '#test/eventually';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newVendor } from '#test/vendor';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
const browser = useBrowser(stack);

/** Takes what is posted to `/ok`, and fails the rest. */
const target = createServer((request, response) =>
  request.resume().on('end', () => response.writeHead(request.url === '/ok' ? 200 : 500).end('the ledger is locked')),
);
beforeAll(() => once(target.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => target.close().closeAllConnections());
const httpTarget = (path: string) => ({
  target: {
    type: 'http',
    url: `http://127.0.0.1:${(target.address() as AddressInfo).port}${path}`,
    retry_delays_s: [],
  },
});

const SEARCH = 'Search the bodies, such as for an order number';

/** Without loading the console again. */
const visit = (page: Page, { id }: Workspace, path: string, query = '') =>
  page.evaluate(`history.pushState(null, '', '${consoleUrl(stack.apiUrl, id, path)}${query}')`);
const expectRows = (page: Page, count: number) =>
  eventually(async () => expect(await page.locator('tbody tr').count()).toBe(count));

describe('the screen tells the truth', () => {
  async function add(vendor: string) {
    const workspace = await newWorkspace(stack);
    const page = await browser.open(workspace.api, '/sources/new');
    await fill(page, 'Find a vendor', vendor);
    await page.keyboard.press('Enter');
    await press(page, 'Get its URL');
    return { workspace, page };
  }

  it("shows GitHub's URL only once it answers, and stops listening while the server or the gateway does not", async () => {
    const { page } = await add('github');
    await expectText(page, 'Add the secret');
    expect(await page.getByRole('main').innerText()).not.toContain('/webhooks/');
    await press(page, 'Seal and save');
    expect((await fetch(await copyable(page, 'URL'), { method: 'HEAD' })).status).toBe(200);
    await expectText(page, 'Listening.');

    await page.route('**/api/**', (route) => route.abort());
    await expectText(page.getByRole('region', { name: 'Set up' }), 'cannot be reached');
    expect(await page.getByRole('main').innerText()).not.toContain('Listening.');
    await stack.stop('gateway');
    try {
      await page.unrouteAll();
      await expectText(page, 'No gateway answers');
      expect(await page.getByRole('main').innerText()).not.toContain('Listening.');
    } finally {
      await stack.start('gateway');
    }
    await expectText(page, 'Listening.');
  });

  it('says everywhere that a Notion source lacks its secret, until its set-up is finished', async () => {
    const { workspace, page } = await add('notion');
    const url = await copyable(page, 'URL');
    await expectText(page, 'It answers 404 until');
    await press(page, 'Wait for the secret');
    await expectText(page, 'Waiting for Notion');
    await visit(page, workspace, '/sources');
    await expectText(page, 'Needs its secret');
    expect((await workspace.api.call('listConcerns', {})).concerns).toMatchObject([{ kind: 'setup_unfinished' }]);

    await page.getByRole('link', { name: 'Notion' }).click();
    await expectText(page, 'refuses every event');
    await press(page, 'Finish setting up');
    await expectText(page, 'Waiting for Notion');
    const body = Buffer.from('{"verification_token":"secret_FromNotion"}');
    await post({ url, headers: { 'content-type': 'application/json' }, body });
    expect(await copyable(page, 'secret')).toBe('secret_FromNotion');
    expect((await workspace.api.call('listConcerns', {})).concerns).toEqual([]);
  });

  it('finds a refusal among many by its id, also a 413 and a forged Stripe event, and owns up to the rest', async () => {
    const workspace = await newWorkspace(stack);
    const stripe = await workspace.subscribe('stripe_v1');
    const github = await workspace.subscribe('github_sha256', { max_body_bytes: 1024 });
    for (let n = 100; n < 130; n++) await post(stripe.sample({ deliveryId: `evt_${n}` }, 'whsec_wrong'));
    await post({ ...stripe.sample(), body: Buffer.from('{}') });
    const large = github.sample();
    expect(await post({ ...large, body: Buffer.alloc(2000) })).toMatchObject({ status: 413 });
    await workspace.refusal('signature_mismatch', 31);
    await workspace.refusal('body_too_large');

    const page = await browser.open(workspace.api, '/refusals');
    await fill(page, 'Find a delivery id', 'evt_107');
    await expectText(page, 'evt_107', '1 refused request could not be searched');
    await expectRows(page, 1);
    await fill(page, 'Find a delivery id', large.deliveryId!);
    await expectText(page.getByRole('table'), large.deliveryId!, '413');
    await page.getByLabel('Source', { exact: true }).selectOption(stripe.at.connection_id);
    await expectText(page, 'No kept id has that text');
  });

  it('says where a body or the attempts are cut, and marks a test event', async () => {
    const { workspace, routine, send } = await newVendor(stack, 'github_sha256');
    const { routine_id } = await routine(httpTarget('/down'));
    await send(`{"id":1,"a":${'['.repeat(40)}${'0,'.repeat(30_000)}"the end"${']'.repeat(40)}}`);
    const [{ receipt_id, run_id }] = await workspace.receipts(1, { routine_id, run_status: 'failed' });
    // As after 60 attempts, of which a run keeps the latest.
    await stack.sql(
      `UPDATE dispatch.runs SET history[1] = regexp_replace(history[1], '^\\[1,', '[60,') WHERE run_id = '${run_id}'`,
    );
    const page = await browser.open(workspace.api, `/receipts/${receipt_id}`);
    await expectText(page, '59 earlier attempts not shown', 'too large to format', '"the end"');
    await page.getByText('Copy as curl').click();
    await expectText(page, 'a command would send other bytes');

    await workspace.api.call('testRoutine', { routine_id, body: {} });
    await visit(page, workspace, '/receipts', `&routine_id=${routine_id}`);
    await expectRows(page, 2);
    const marked = page.locator('tbody tr', { has: page.locator('.badge', { hasText: 'test' }) });
    expect(await marked.count()).toBe(1);
    await marked.getByRole('link').click();
    await expectText(page, 'Made as a test');

    await visit(page, workspace, `/routines/${routine_id}`);
    await press(page, 'Try on recent events');
    await expectText(page.locator('.trial'), 'of the last 2 events');
    expect(await page.locator('.trial .badge', { hasText: 'test' }).count()).toBe(1);
    await press(page, 'Add a transform');
    await expectText(page.getByLabel('Result for'), '(test)');
    await press(page, 'Cancel');
  });

  it("keeps a schedule's next time up to date, with its year", async () => {
    const workspace = await newWorkspace(stack);
    const trigger = { type: 'schedule', cron: '* * * * * *', timezone: 'UTC' } as const;
    const { routine_id } = await workspace.api.call('createRoutine', {
      body: { name: 'tick', trigger, active: false },
    });
    const page = await browser.open(workspace.api, `/routines/${routine_id}`);
    const next = page.getByText(/^Next: .* 20\d\d, /);
    const first = await next.innerText();
    await eventually(async () => expect(await next.innerText()).not.toBe(first));
  });
});

describe('a view keeps to its filters', () => {
  it('searches again, within the routine and the status, and not at all for a viewer', async () => {
    const { workspace, routine, send } = await newVendor(stack, 'stripe_v1');
    const failing = await routine({ name: 'Billing', ...httpTarget('/down') });
    await routine({ name: 'Archive', target: { type: 'stream' } });
    await send({ id: 'evt_1', type: 'invoice.paid', order: 'A-1' });
    await workspace.receipts(1, { run_status: 'failed' });
    const page = await browser.open(workspace.api, '/receipts');
    await page.getByLabel('Routine', { exact: true }).selectOption(failing.routine_id);
    await fill(page, SEARCH, 'A-1');
    await page.keyboard.press('Enter');
    await expectText(page, '1 event found');
    await expectRows(page, 1);

    await send({ id: 'evt_2', type: 'invoice.voided', order: 'A-1' });
    await workspace.receipts(2, { run_status: 'failed' });
    await page.keyboard.press('Enter');
    await expectText(page, '2 events found');
    await page.getByLabel('Routine', { exact: true }).selectOption('');
    await expectText(page.getByRole('table'), 'Archive');
    await page.getByLabel('Run status').selectOption('failed');
    await expectRows(page, 2);

    const viewer = await browser.open(await clientAs(workspace, 'viewer'), '/receipts');
    await expectText(viewer, 'invoice.paid');
    await visit(viewer, workspace, '/receipts', '&text=A-1');
    await expectText(viewer, 'Your role cannot search bodies');
    await expectRows(viewer, 0);
  });

  it("lists one event's receipts, whoever else used its delivery id, and acts on those alone", async () => {
    const workspace = await newWorkspace(stack);
    const [own, other] = [await workspace.subscribe('stripe_v1'), await workspace.subscribe('stripe_v1')];
    for (const source of [own, own, other]) await source.routine();
    for (const source of [other, own]) await source.deliver({ deliveryId: 'evt_same' });
    await own.deliver();
    const [{ receipt_id }] = await workspace.receipts(2, { ...own.at, delivery_id: 'evt_same' });
    await workspace.receipts(5);
    const page = await browser.open(workspace.api, `/receipts/${receipt_id}`);
    await page.getByRole('link', { name: 'All its receipts' }).click();
    await expectRows(page, 2);
    await press(page, 'Replay…');
    await expectText(page, '2 runs will be replayed');
    await page.keyboard.press('Escape');
    await press(page, 'One event');
    await expectRows(page, 5);
  });

  it('pages both ways, takes a range of time, and suggests the types that arrived', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe('stripe_v1');
    await source.deliver({ eventType: 'first.of.all' });
    await Promise.all(Array.from({ length: 100 }, () => source.deliver({ eventType: 'usual' })));
    await workspace.receipts(101);
    const page = await browser.open(workspace.api, '/receipts');
    const suggestions = () => page.locator('datalist option').evaluateAll((all) => all.map((each: any) => each.value));
    await eventually(async () => expect(await suggestions()).toEqual(['first.of.all', 'usual']));

    const top = () => page.locator('tbody a').first().getAttribute('href');
    await expectRows(page, 50);
    const newest = await top();
    await press(page, 'Older');
    await eventually(async () => expect(await top()).not.toBe(newest));
    const second = await top();
    await press(page, 'Older');
    await expectRows(page, 1);
    for (const expected of [second, newest]) {
      await press(page, 'Newer');
      await eventually(async () => expect(await top()).toBe(expected));
    }

    await page.getByLabel('Time', { exact: true }).selectOption('custom');
    await fill(page, 'From', '2020-05-02T10:00');
    await fill(page, 'Until', '2020-05-01T10:00');
    await expectText(page, 'must end after it starts');
    await fill(page, 'Until', '2020-05-03T10:00');
    await press(page, 'Apply');
    await expectText(page, 'No receipt fits', 'May 2, 2020, 10:00 to May 3, 2020, 10:00');
  });
});

it('charts each source and routine, renames the source, and shows a failed request beside its answer', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe('stripe_v1');
  const good = await source.routine({ event_type: 'invoice.paid', ...httpTarget('/ok') });
  const bad = await source.routine({ event_type: 'invoice.voided', ...httpTarget('/down') });
  for (const eventType of ['invoice.paid', 'invoice.paid', 'invoice.voided']) await source.deliver({ eventType });
  await post(source.sample({}, 'whsec_wrong'));
  await (await webhookRoutine(workspace)).send();
  const [{ receipt_id }] = await workspace.receipts(1, { run_status: 'failed' });
  await workspace.receipts(2, { run_status: 'succeeded' });

  const counts = (query: object) => workspace.api.call('readCounts', { query });
  expect(await counts({ routine_id: good.routine_id, period: '1h' })).toMatchObject({
    totals: { admitted: 3, ignored: 1, refused: 0, failed: 0 },
    delivery: { count: 2 },
  });
  expect(await counts({ routine_id: bad.routine_id })).toMatchObject({
    totals: { admitted: 3, ignored: 2, failed: 1 },
    delivery: null,
  });
  expect((await counts({})).totals.admitted).toBe(4);
  const stranger = await newWorkspace(stack);
  expect((await stranger.request('GET', `/counts?routine_id=${good.routine_id}`)).status).toBe(404);

  const page = await browser.open(workspace.api, `/sources/${source.at.connection_id}`);
  await eventually(async () =>
    expect(await page.locator('.chart strong').allInnerTexts()).toEqual([
      '3',
      '1',
      '1',
      expect.stringMatching(/\d m?s$/),
    ]),
  );
  await press(page, 'Edit');
  await fill(page, 'Name', 'Payments');
  await press(page, 'Save');
  await expectText(page.getByRole('heading', { level: 1 }), 'Payments');
  await visit(page, workspace, `/routines/${bad.routine_id}`);
  await eventually(async () =>
    expect(await page.locator('.chart strong').allInnerTexts()).toEqual(['3', '2', '1', '–']),
  );
  for (const type of ['invoice.voided', 'charge.refunded']) await page.getByLabel('Add a type').selectOption(type);
  expect(await page.getByLabel('Any of these types').inputValue()).toBe('invoice.voided\ncharge.refunded');
  await page.getByLabel('Any of these types').fill('');

  await visit(page, workspace, `/receipts/${receipt_id}`);
  await expectText(page.getByRole('group', { name: 'Sent', exact: true }), 'POST http://127.0.0.1', 'invoice.voided');
  await expectText(page.getByRole('group', { name: 'Answered' }), '500', 'the ledger is locked');
  await page.getByText('Copy as curl').click();
  expect(await copyable(page, 'curl command')).toMatch(/^curl .*\/down'[^]*invoice\.voided/);
});
