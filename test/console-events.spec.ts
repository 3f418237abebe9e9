import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { consoleUrl } from '#libs/api';
import { findByAnyName } from '#libs/vendors';
import { clientAs, expectText, fill, press, useBrowser } from '#test/browser';
import { eventually } from '#test/eventually';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newVendor } from '#test/vendor';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
const browser = useBrowser(stack);

const MARKUP = '<img src=x onerror=alert(1)>';

let targetStatus = 500;
const target = createServer((request, response) =>
  request.resume().on('end', () => response.writeHead(targetStatus).end(`busy ${MARKUP}`)),
);
beforeAll(() => once(target.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => target.close().closeAllConnections());

it("lists receipts live and by the address's filters, and keeps a sender's text and digits", async () => {
  const stripe = await newVendor(stack, 'stripe_v1');
  const page = await browser.open(stripe.workspace.api, '/receipts');
  await expectText(page, 'No receipts yet');
  const body = `{"id":"</script>${MARKUP}","type":"${MARKUP}\\u202e\\u0000","order":"A-1234","n":9007199254740993,"rate":0.10,"html":"<b>hi</b>"}`;
  await post(stripe.signed(body, {}, '?shop=7'));
  await stripe.send({ id: 'evt_2', type: 'invoice.paid', order: 'A-9999' });
  const table = page.getByRole('table');
  await expectText(table, `${MARKUP}\\u202e\\u0000`, 'invoice.paid');

  await fill(page, 'Event type', 'invoice.paid');
  await page.keyboard.press('Enter');
  await page.waitForURL(/event_type=invoice\.paid/);
  await page.reload();
  await expectText(table, 'invoice.paid');
  expect(await table.innerText()).not.toContain(MARKUP);
  await press(page, 'Clear');

  await page.getByRole('heading').click();
  await page.keyboard.type('/A-1234\n');
  await expectText(page, '1 event found');
  await page.getByRole('heading').click();
  await page.keyboard.type('j\n');
  await expectText(page.getByRole('region', { name: 'What happened' }), `</script>${MARKUP}`, 'Verified', 'Published');
  await expectText(
    page.getByRole('region', { name: 'Body' }),
    '?shop=7',
    '"n": 9007199254740993',
    '"rate": 0.10',
    '<b>hi</b>',
  );
  expect(await page.locator('main :is(img, script, b)').count()).toBe(0);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: /^Download/ }).click(),
  ]);
  expect(readFileSync(await download.path(), 'utf8')).toBe(body);
});

it('leads from a failing target to each attempt, counts a bulk retry first, and replays', async () => {
  const workspace = await newWorkspace(stack);
  const url = `http://127.0.0.1:${(target.address() as AddressInfo).port}/`;
  const routine = await webhookRoutine(workspace, {
    name: 'Billing',
    target: { type: 'http', url, retry_delays_s: [] },
  });
  for (let n = 0; n < 2; n++) await routine.send();
  await workspace.receipts(2, { run_status: 'failed' });
  const page = await browser.open(workspace.api);
  await expectText(page.locator('.chart.failed strong'), '2');
  await page.getByRole('region', { name: 'Needs attention' }).getByRole('link', { name: 'Billing' }).click();

  await press(page, 'Retry…');
  await expectText(page.getByRole('dialog'), '2 runs will be retried');
  expect(await workspace.allReceipts({ run_status: 'failed' })).toHaveLength(2);
  targetStatus = 200;
  await press(page, 'Retry 2 runs');
  const [{ receipt_id, run_id }] = await workspace.receipts(2, { run_status: 'succeeded' });

  await page.goto(consoleUrl(stack.apiUrl, workspace.id, `/receipts/${receipt_id}`));
  await expectText(page, 'Attempt 1 failed with 500', `busy ${MARKUP}`, 'Attempt 2 succeeded with 200');
  await press(page, 'Replay');
  expect((await workspace.receipts(3, { run_status: 'succeeded' })).map((each) => each.replay_of)).toContain(run_id);
});

it('tries a filter on recent events without saving it', async () => {
  const workspace = await newWorkspace(stack);
  const routine = await webhookRoutine(workspace);
  for (const environment of ['production', 'staging', 'staging'])
    await routine.send({ type: 'deployed', data: { environment } });
  await workspace.receipts(3);
  const page = await browser.open(workspace.api, `/routines/${routine.routine_id}`);
  await press(page, 'Try on recent events');
  await expectText(page, '3 of the last 3 events');
  await press(page, 'Add filter');
  await fill(page, 'Pointer 1', '/environment');
  await fill(page, 'Value 1', 'production');
  await expectText(page, '1 of the last 3 events', '/environment is "staging"');
  expect(await workspace.api.call('readRoutine', routine.at)).toMatchObject({ filters: [] });
});

it('builds a group with a regular expression, saves no empty row, and asks for a body to test it with', async () => {
  const workspace = await newWorkspace(stack);
  const routine = await webhookRoutine(workspace);
  for (const name of ['αβγ', 'abc']) await routine.send({ type: 'joined', data: { name } });
  await workspace.receipts(2);
  const page = await browser.open(workspace.api, `/routines/${routine.routine_id}`);
  await press(page, 'Try on recent events');
  await press(page, 'Add filter');
  await page.getByLabel('Form 1').selectOption('any');
  await expectText(page, 'Filter 1.1 is empty');
  await fill(page, 'Pointer 1.1', '/name ');
  await page.getByLabel('Operator 1.1').selectOption('regex');
  await fill(page, 'Value 1.1', '^\\p{Greek}+$');
  await expectText(page, '1 of the last 2 events', 'any(/name)');
  await page.getByRole('button', { name: /^Save/ }).click();
  const filters = [{ any: [{ pointer: '/name', op: 'regex', value: '^\\p{Greek}+$' }] }];
  await eventually(async () => expect(await workspace.api.call('readRoutine', routine.at)).toMatchObject({ filters }));
  await press(page, 'Send test event');
  await fill(page, 'Body', '{"type":"joined","data":{"name":"ω"}}');
  await press(page, 'Send');
  await expectText(page, 'The test event started a run');
});

it.each([
  [
    'a multipart form',
    'mailgun',
    'multipart/form-data; boundary=b',
    '--b\r\nContent-Disposition: form-data; name="subject"\r\n\r\nhello\r\n--b--\r\n',
    '1 of the last 1 event',
  ],
  [
    'a form with a field called payload',
    'twilio',
    'application/x-www-form-urlencoded',
    'payload=%7B%7D&subject=hello',
    '1 of the last 1 event',
  ],
  ['text that looks like a form', 'hmac_hex', 'text/plain', 'subject=hello', '0 of the last 1 event'],
  [
    'a batch',
    'sendgrid',
    'application/json',
    '[{"sg_event_id":"1","subject":"hello"},{"sg_event_id":"2","subject":"bye"}]',
    '1 of the last 2 events',
  ],
])('tries a filter on %s as the gateway read it', async (_what, vendor, contentType, body, expected) => {
  const { workspace, routine, send } = await newVendor(stack, findByAnyName(vendor)!.name);
  const { routine_id } = await routine({ filters: [{ pointer: '/subject', value: 'hello' }] });
  expect(await send(body, { contentType })).toMatchObject({ status: 200 });
  const [started, all] = expected.match(/\d+/g)!.map(Number);
  const receipts = await workspace.receipts(all!, { routine_id });
  expect(receipts.filter(({ result }) => result === 'started')).toHaveLength(started!);
  const page = await browser.open(workspace.api, `/routines/${routine_id}`);
  await press(page, 'Try on recent events');
  await expectText(page, expected);
});

it('says in words why requests were refused, and leads from a duplicate to its original', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe('stripe_v1');
  const original = await source.deliver({ deliveryId: MARKUP });
  await post(original);
  await post({ ...original, headers: {} });
  await post(source.sample({ nowMs: Date.now() - 412_000 }));
  await workspace.refusal('timestamp_outside_window');
  const page = await browser.open(workspace.api, '/refusals');
  await expectText(page, "s behind the gateway's clock", 'The signature is missing', 'Stripe-Signature');

  await page.getByText('Duplicates').click();
  await expectText(page, MARKUP);
  await page.getByRole('link', { name: 'See the original' }).click();
  await expectText(page, (await workspace.receipts(1))[0].evidence_id);
});

it('shows a viewer every page without a control that it could not use, also on a phone', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const { routine_id } = await source.routine({ instruction: MARKUP });
  await source.deliver();
  const [{ receipt_id }] = await workspace.receipts(1);
  const page = await browser.open(await clientAs(workspace, 'viewer'));
  await expectText(page, 'Overview');
  await page.setViewportSize({ width: 390, height: 800 });
  const refused: string[] = [];
  page.on('response', (response) => response.status() === 403 && refused.push(response.url()));

  const pages = {
    '/': 'queued',
    '/sources': 'Expires',
    [`/sources/${source.at.connection_id}`]: 'queued',
    '/routines': 'active',
    [`/routines/${routine_id}`]: MARKUP,
    '/receipts': 'queued',
    [`/receipts/${receipt_id}`]: 'Your role does not see bodies',
    '/tokens': 'Only an admin',
    '/audit': 'webhook.configure',
  };
  for (const [path, text] of Object.entries(pages)) {
    await page.evaluate(`history.pushState(null, '', '${consoleUrl(stack.apiUrl, workspace.id, path)}')`);
    await expectText(page.getByRole('main'), text);
    const controls = await page.locator('main :is(button, .button)').allInnerTexts();
    expect([path, controls.filter((label) => !/^(|Live|Clear|All its receipts)$/.test(label.trim()))]).toEqual([
      path,
      [],
    ]);
    expect([path, await page.evaluate('document.documentElement.scrollWidth <= innerWidth')]).toEqual([path, true]);
  }
  expect(refused).toEqual([]);
});

it('serves its pages under a strict policy, and lets only its own origin call the runs listener', async () => {
  const { headers } = await fetch(`${stack.apiUrl}/receipts/any`);
  const policy = headers.get('content-security-policy')!.split('; ');
  expect(policy).toEqual(
    expect.arrayContaining([
      "default-src 'none'",
      "script-src 'self'",
      "frame-ancestors 'none'",
      `connect-src 'self' ${stack.runsUrl}`,
    ]),
  );
  expect(policy.join()).not.toContain('unsafe');
  expect(headers.get('referrer-policy')).toBe('no-referrer');
  for (const path of ['/api/v1/nothing', '/assets/nothing.js'])
    expect((await fetch(stack.apiUrl + path)).status).toBe(404);

  async function allowed(base: string, origin: string) {
    const preflight = { method: 'OPTIONS', headers: { origin, 'access-control-request-method': 'POST' } };
    return (await fetch(`${base}/api/v1/workspaces/ws_default/runs/retry`, preflight)).headers.get(
      'access-control-allow-origin',
    );
  }
  expect(await allowed(stack.runsUrl, stack.apiUrl)).toBe(stack.apiUrl);
  for (const origin of [stack.gatewayUrl, 'https://example.com', 'null'])
    expect(await allowed(stack.runsUrl, origin)).toBeNull();
  expect(await allowed(stack.apiUrl, stack.apiUrl)).toBeNull();
});

it('erases what a search has found, after showing the count', async () => {
  const stripe = await newVendor(stack, 'stripe_v1');
  await stripe.send({ id: 'evt_1', type: 'invoice.paid', email: 'ada@example.com' });
  const [receipt] = await stripe.workspace.receipts(1);
  const page = await browser.open(stripe.workspace.api, '/receipts');
  await fill(page, 'Search the bodies, such as for an order number', 'ada@example.com');
  await page.keyboard.press('Enter');
  await expectText(page, '1 event found');

  await press(page, 'Erase…');
  await press(page, 'Erase 1 event');

  await expectText(page, 'No stored body has that text');
  await expectText(
    await browser.open(stripe.workspace.api, `/receipts/${receipt!.receipt_id}`),
    'The body has been erased',
  );
});
