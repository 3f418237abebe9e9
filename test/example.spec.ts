import { randomUUID } from 'node:crypto';
import { copyFileSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { sign as signGithub } from '@octokit/webhooks-methods';
import Stripe from 'stripe';
import { sign } from '#libs/signatures';
import { findByAnyName } from '#libs/vendors';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();

const GITHUB = createRequire(import.meta.url)('@octokit/webhooks-examples') as { name: string; examples: any[] }[];
const exampleOf = (event: string) => GITHUB.find(({ name }) => name === event)!.examples[0];

it('examples/routing does its five jobs', async () => {
  const cli = await newTerminal(stack);
  const mock = await newTarget(() => 200);
  const { origin } = new URL(mock.url);
  const hitsAt = (host: string, count: number) =>
    eventually(() => {
      const hits = mock.hits.filter(({ url }) => url.startsWith(`/${host}`));
      expect(hits).toHaveLength(count);
      return hits;
    });

  // Only the targets' hosts and the length of the wait differ from the file.
  const yaml = readFileSync('examples/routing/hookwell.yaml', 'utf8')
    .replace(/(\burl: '?)https:\/\//g, `$1${origin}/`)
    .replace('wait_s: 30', 'wait_s: 3');
  expect(yaml.match(/\S+ '?https:/g)).toEqual(['public_url: https:']);
  copyFileSync('examples/routing/deploy.js', join(stack.dir, 'deploy.js'));
  const env = {
    STRIPE_WEBHOOK_SECRET: `whsec_${'s'.repeat(32)}`,
    GITHUB_WEBHOOK_SECRET: 'g'.repeat(32),
    TWILIO_AUTH_TOKEN: 'a'.repeat(32),
    SLACK_WEBHOOK_URL: `${origin}/slack/T0KEN-of-the-url`,
    PAGERDUTY_ROUTING_KEY: 'R0UTING',
  };
  const { changes } = await cli.json(['apply', cli.file(yaml)], env);
  const made = (name: string) => changes.find((change: any) => change.name === name);
  expect(await cli.text(['apply', cli.file(yaml)])).toContain('No changes.');

  async function post(url: string, body: string, headers: object) {
    const answer = await fetch(url, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/json', ...headers },
    });
    expect(answer.ok).toBe(true);
    return answer;
  }
  async function stripe(type: string, amount_due: number) {
    const payload = JSON.stringify({ id: `evt_${amount_due}`, type, data: { object: { amount_due } } });
    const signature = Stripe.webhooks.generateTestHeaderString({ payload, secret: env.STRIPE_WEBHOOK_SECRET });
    await post(made('Stripe').url, payload, { 'stripe-signature': signature });
  }
  let githubPosts = 0;
  async function github(event: string, fields: object) {
    const payload = JSON.stringify({ ...exampleOf(event), ...fields });
    // GitHub's default encoding, and JSON, by turns.
    const isForm = githubPosts++ % 2 === 0;
    const body = isForm ? new URLSearchParams({ payload }).toString() : payload;
    await post(made('GitHub').url, body, {
      ...(isForm && { 'content-type': 'application/x-www-form-urlencoded' }),
      'x-github-event': event,
      'x-github-delivery': randomUUID(),
      'x-hub-signature-256': await signGithub(env.GITHUB_WEBHOOK_SECRET, body),
    });
  }

  const push = (id: number, after: string, ref = 'refs/heads/main') =>
    github('push', { ref, after, deleted: false, repository: { id, full_name: `acme/app${id}` } });
  await push(1, 'first');
  await push(1, 'last');
  await push(2, 'other');
  await push(2, 'branch', 'refs/heads/draft');

  await stripe('charge.succeeded', 90_000);
  await stripe('invoice.paid', 50_001);
  await stripe('invoice.finalized', 50_000);
  expect(await hitsAt('billing', 1)).toMatchObject([{ json: { id: 'evt_50001' } }]);
  expect(await hitsAt('books', 1)).toMatchObject([{ json: { id: 'evt_50000' } }]);

  const run = { ...exampleOf('workflow_run').workflow_run, name: 'CI <!channel>' };
  for (const conclusion of ['success', 'failure'])
    await github('workflow_run', { action: 'completed', workflow_run: { ...run, conclusion } });
  const [slack] = await hitsAt('slack', 1);
  expect(slack!.json.text).toContain('CI &lt;!channel&gt; failed on ');
  expect(slack!.json.text).toContain(run.html_url);

  const sms = sign(findByAnyName('twilio')!, env.TWILIO_AUTH_TOKEN, {
    url: 'https://hooks.example.com/sms',
    body: Buffer.from('MessageSid=SM1&From=%2B15550100&Body=Hello+there'),
    contentType: 'application/x-www-form-urlencoded',
    nowMs: Date.now(),
  });
  const twiml = await fetch(`${stack.gatewayUrl}/sms`, { method: 'POST', headers: sms.headers, body: sms.body });
  expect([twiml.headers.get('content-type'), await twiml.text()]).toEqual([
    'text/xml',
    expect.stringMatching(/^<Response>/),
  ]);
  expect(await hitsAt('support', 1)).toMatchObject([
    { headers: { 'content-type': 'application/json' }, json: { from: '+15550100', text: 'Hello there' } },
  ]);

  await cli.receipts(1, { routine_id: made('Deploy main').id, run_status: 'cancelled' });
  expect((await hitsAt('deploy', 2)).map(({ url, json }) => `${url} ${json.commit}`).sort()).toEqual([
    '/deploy.example.com/repositories/acme/app1/deployments last',
    '/deploy.example.com/repositories/acme/app2/deployments other',
  ]);

  mock.respond = ({ url }) => (url.startsWith('/billing') ? 410 : 202);
  await stripe('invoice.paid', 70_000);
  const [opened] = await hitsAt('events.pagerduty.com', 1);
  expect(opened!.json).toMatchObject({
    routing_key: 'R0UTING',
    event_action: 'trigger',
    payload: { summary: expect.stringContaining('Large invoices') },
  });
  mock.respond = () => 202;
  await cli.api.call('retryRuns', { body: { routine_id: made('Large invoices').id, run_status: 'failed' } });
  const [, closed] = await hitsAt('events.pagerduty.com', 2);
  expect(closed!.json).toMatchObject({ event_action: 'resolve', dedup_key: opened!.json.dedup_key });
});
