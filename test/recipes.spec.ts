import { afterAll, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { CLI, ROOT, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { shellBlocksOf } from '#test/pages';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const sandbox = await Sandbox.create();
sandbox.user.cwd = sandbox.dir;
afterAll(() => sandbox.dispose());

it('does what each recipe says, by its own commands', async () => {
  const cli = await newTerminal(stack);
  const mock = await newTarget(() => 200);
  const secret = `whsec_${'s'.repeat(32)}`;
  const env = { ...cli.env, STRIPE_WEBHOOK_SECRET: secret, CLI: `${ROOT}/${CLI}` };
  const { url } = await cli.json(['add', 'stripe'], { HOOKWELL_SECRET: secret });
  const blocks = shellBlocksOf('docs/recipes.md');

  /** Only the targets' hosts differ from the page. */
  async function runNext(containing: string) {
    const block = blocks.shift()!.replaceAll('https://', `${new URL(mock.url).origin}/`);
    expect(block).toContain(containing);
    const script = `hookwell() { node "$CLI" "$@"; }\n${block}`;
    const { code, stdout, stderr } = await sandbox.spawn('sh', ['-ec', script], { env }).ended;
    expect({ code, stderr }).toMatchObject({ code: 0 });
    return stdout;
  }
  async function send(id: string, object: object) {
    const body = JSON.stringify({ id, type: 'invoice.paid', data: { object } });
    const signature = Stripe.webhooks.generateTestHeaderString({ payload: body, secret });
    const headers = { 'content-type': 'application/json', 'stripe-signature': signature };
    expect((await fetch(url, { method: 'POST', headers, body })).status).toBe(200);
  }
  const hitsAt = (host: string, count: number) =>
    eventually(() => {
      const hits = mock.hits.filter((hit) => hit.url.startsWith(`/${host}`));
      expect(hits).toHaveLength(count);
      return hits;
    });

  const [targetSecret] = /whsec_\S+/.exec(await runNext('add Billing'))!;
  const [sample] = await hitsAt('billing', 1);
  expect(new Webhook(targetSecret).verify(sample.body, sample.headers as Record<string, string>)).toEqual(sample.json);

  await runNext('--sign-as');
  await runNext('hold');
  await send('evt_1', { amount_due: 100, customer_email: 'ada@example.com' });
  await cli.receipts(1, { delivery_id: 'evt_1', run_status: 'queued' });
  await hitsAt('shop', 0);
  mock.respond = () => 410;
  await runNext('release');
  await cli.receipts(1, { delivery_id: 'evt_1', run_status: 'failed' });

  mock.respond = () => 200;
  await runNext('retry');
  const [, { body, headers }] = await hitsAt('shop', 2);
  expect(Stripe.webhooks.constructEvent(body, headers['stripe-signature']!, secret).id).toBe('evt_1');

  await runNext('backfill');
  expect(await hitsAt('books', 1)).toMatchObject([{ json: { id: 'evt_1' } }]);
  await hitsAt('billing', 1);

  expect(await runNext('erase')).toContain('ada@example.com');
  expect((await cli.run(['find', 'ada@example.com'])).stdout).toBe('');

  expect(await runNext('export')).toContain('No changes.');
  expect(blocks).toEqual([]);
}, 180_000);
