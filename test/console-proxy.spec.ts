import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { freePort } from '#cli/servers';
import { ROUTES } from '#libs/api';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { quietPort } from '#test/cli';
import { eventually } from '#test/eventually';
import { TestRelay, TOKENS } from '#test/relay';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';

const relay = new TestRelay();
relay.port = Number(await quietPort());
const proxyPort = Number(await quietPort());
const publicUrl = `http://localhost:${proxyPort}`;

// As on a home server: people come through a proxy at one address, and vendors through a relay.
const stack = useStack({
  HOOKWELL_API_URL: publicUrl,
  HOOKWELL_RUNS_URL: publicUrl,
  HOOKWELL_RELAY_URL: relay.url,
  HOOKWELL_RELAY_TOKEN: TOKENS.alice,
});
const browser = useBrowser(stack);

const OF_DISPATCH = Object.values(ROUTES)
  .filter(({ listener }) => listener === 'runs')
  .map(({ path }) => new RegExp(`^${path.replace(/:\w+/g, '[^/]+')}(\\?|$)`));
let dispatchUrl: string | undefined;

/** Routes by path to the two listeners, and has an error page of its own. */
const proxy = createServer((request, response) => {
  const { url = '', method, headers } = request;
  const upstream = OF_DISPATCH.some((path) => path.test(url)) ? (dispatchUrl ?? stack.runsUrl) : stack.apiUrl;
  const sent = forward(upstream + url, { method, headers, agent: false }, (answer) =>
    answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
  );
  request.pipe(sent).on('error', () => response.writeHead(502).end('<h1>Bad Gateway</h1>'));
});
beforeAll(() => once(proxy.listen(proxyPort, '127.0.0.1'), 'listening'));
afterAll(async () => {
  proxy.close().closeAllConnections();
  await relay.stop();
});

it("shows a routine's URL only once the relay has given one, and that URL works", async () => {
  const workspace = await newWorkspace(stack);
  const routine = await webhookRoutine(workspace);
  const page = await browser.open(workspace.api, `/routines/${routine.routine_id}`, publicUrl);
  await expectText(page, 'no URL until the gateway has signed in to its relay');
  await relay.start();
  await eventually(async () => expect((await workspace.api.call('readRoutine', routine.at)).url).not.toBeNull());
  await page.reload();
  const url = await copyable(page, 'URL');
  expect(url).toMatch(`${relay.url}/to/alice/routines/`);
  expect(await routine.status({ type: 'relayed' }, { url })).toBe(202);
  await expectText(page.getByRole('region', { name: 'History' }), 'relayed');
});

it('adds a source, receives through the relay and reads the body, asking nothing but the proxy', async () => {
  const workspace = await newWorkspace(stack);
  const page = await browser.open(workspace.api, '/sources/new', publicUrl);
  const origins = new Set<string>();
  page.on('request', (request) => origins.add(new URL(request.url()).origin));
  await fill(page, 'Find a vendor', 'stripe');
  await page.keyboard.press('Enter');
  await press(page, 'Get its URL');
  await fill(page, 'Secret', 'whsec_relayed');
  await press(page, 'Seal and save');
  await expectText(page, 'Listening');
  const url = await copyable(page, 'URL');
  expect(url).toMatch(`${relay.url}/to/alice/`);
  const delivery = sampleDelivery(findProfile('stripe_v1')!, 'whsec_relayed', { url, nowMs: Date.now() });
  expect(await post(delivery)).toMatchObject({ status: 200 });
  await expectText(page, 'The first event has arrived');

  const [{ receipt_id }] = await workspace.receipts(1);
  await page.goto(`${publicUrl}/receipts/${receipt_id}?workspace=${workspace.id}`);
  const body = page.getByRole('region', { name: 'Body' });
  await expectText(body, delivery.deliveryId);
  expect([...origins]).toEqual([publicUrl]);

  dispatchUrl = `http://127.0.0.1:${await freePort()}`;
  await page.reload();
  await expectText(body, 'Check that dispatch is running');
});
