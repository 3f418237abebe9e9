import { describe, expect, it } from '@jest/globals';
import { verify as verifyGithub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import { copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { webhookRoutine } from '#test/routines';
import { ALLOW_LOOPBACK, newRoutine, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';
import { newWorkspace } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const browser = useBrowser(stack);
const TOKEN = 'T0KEN-of-the-url';

const sendingTo = (target: object) => newRoutine(stack, { target: { type: 'http', ...target } });

it('a secret URL is reached with its method, and is in no read, reply, log or stored event', async () => {
  const target = await newTarget(({ url }, response) => void response.writeHead(308, { location: `${url}/` }).end());
  const { routine, send, runs, read, api, change } = await sendingTo({
    secret_url: `${target.url}/${TOKEN}\n`,
    method: 'PUT',
    retry_delays_s: [],
  });
  expect(routine.target).toMatchObject({ url: null, secret_url: new URL(target.url).origin });
  await change({ target: { ...routine.target, timeout_s: 20 } });
  await send({});
  const run = await read((await runs(1, 'failed'))[0]!.run_id);
  expect(target.hits).toMatchObject([{ method: 'PUT', url: `/hook/${TOKEN}` }]);
  expect(run.history).toMatchObject([{ http_status: 308, reply: 'Location: /hook/[sealed]/\n' }]);
  const stored = await stack.sql(
    'SELECT event FROM subscriptions.events UNION ALL SELECT envelope FROM subscriptions.secrets',
  );
  expect(JSON.stringify([await api.call('listRoutines', {}), stack.logs, stored])).not.toContain(TOKEN);
  await expect(sendingTo({ secret_url: `http://127.0.0.2/${TOKEN}` })).rejects.toThrow(
    /^target.secret_url: 127.0.0.2 is not/,
  );
});

it('a 410 fails its run at once, and no other', async () => {
  const target = await newTarget(({ json }) => (json.n < 4 ? 410 : 204));
  const { sendMany, runs } = await sendingTo({ url: target.url });
  await sendMany(5);
  await runs(1, 'succeeded');
  expect((await runs(4, 'failed')).map(({ attempts }) => attempts)).toEqual([1, 1, 1, 1]);
});

describe("the user's own secret", () => {
  it('signs from the first attempt, and is not sent back', async () => {
    const target = await newTarget();
    const { routine, send } = await sendingTo({ url: target.url, sign_as: 'github_sha256', signing_secret: 'mine!' });
    expect(JSON.stringify(routine)).not.toMatch(/mine!|target_secret/);
    await send({});
    const [{ body, headers }] = await target.got(1);
    expect(await verifyGithub('mine!', body.toString(), headers['x-hub-signature-256'] as string)).toBe(true);
  });

  it("replaces Hookwell's, which signs too for a day, if it suits the scheme", async () => {
    const target = await newTarget();
    const { routine, routine_id, send, api } = await sendingTo({ url: target.url });
    const renew = (secret: string) => api.call('renewTargetSecret', { routine_id, body: { secret } });
    await expect(renew('mine!')).rejects.toMatchObject({ status: 400, message: expect.stringContaining('base64') });
    const secret = `whsec_${btoa('a secret that I had before')}`;
    expect(await renew(`${secret}\r\n`)).toEqual({ secret });
    await send({});
    const [{ body, headers }] = await target.got(1);
    for (const each of [secret, routine.target_secret!])
      expect(new Webhook(each).verify(body, headers as any)).toEqual({});
  });
});

it("--slack makes a routine in one line, and a sender's <!channel> stays text", async () => {
  const [cli, slack] = [await newTerminal(stack), await newTarget(() => 200)];
  const hook = await webhookRoutine(cli);
  const refused = await cli.run(['routines', 'edit', 'hook', '--slack', `${slack.url}/${TOKEN}`]);
  expect([refused.code, refused.stderr.includes(TOKEN)]).toEqual([2, false]);
  await cli.text(['routines', 'edit', 'hook', '--slack'], { HOOKWELL_SECRET: `${slack.url}/${TOKEN}` });
  expect(await cli.json(['routines', 'edit', 'hook', '--rate', '1'])).toMatchObject({
    target: { format: 'slack', own_retry_delays: false },
  });
  await hook.status('{"type":"deploy.failed","data":{"by":"<!channel>"}}');
  const [{ url, json, body }] = await slack.got(1);
  expect([url, json.text]).toEqual([`/hook/${TOKEN}`, 'hook: deploy.failed']);
  expect(body.toString()).toContain('by: &lt;!channel&gt;');
});

it('--pagerduty opens an incident for an alert, and closes it afterwards even if opening it took retries', async () => {
  const [cli, pagerDuty, broken] = [await newTerminal(stack), await newTarget(() => 400), await newTarget(() => 500)];
  const options = ['--pagerduty', 'KEY', '--target', pagerDuty.url, '--retry-delays', Array(100).fill(1).join()];
  await cli.text(['routines', 'add', 'Page me', '--alerts', ...options], { KEY: 'R0UTING' });
  const hook = await webhookRoutine(cli, { target: { type: 'http', url: broken.url, retry_delays_s: [] } });
  await hook.status();
  const [{ json: opened }] = await pagerDuty.got(1);
  expect(opened).toMatchObject({
    routing_key: 'R0UTING',
    event_action: 'trigger',
    payload: { summary: expect.stringContaining('hook: ') },
  });
  broken.respond = () => 204;
  await cli.api.call('retryRuns', { body: { routine_id: hook.routine_id } });
  const resolved = { event_type: 'hookwell.alert.resolved' };
  await cli.receipts(1, resolved);
  await pagerDuty.got(pagerDuty.hits.length + 2);
  pagerDuty.respond = () => 202;
  await cli.receipts(1, { ...resolved, run_status: 'succeeded' });
  const resolve = { routing_key: 'R0UTING', event_action: 'resolve', dedup_key: opened.dedup_key };
  expect(pagerDuty.hits.pop()!.json).toEqual(resolve);
  expect(new Set(pagerDuty.hits.map(({ json }) => json.event_action))).toEqual(new Set(['trigger']));
});

it('apply reads a sealed setting only when it must be sent, and export writes a file that changes nothing', async () => {
  const [cli, target, other] = [await newTerminal(stack), await newTarget(), await newTarget()];
  const file = cli.file(`routines:
  - { name: Chat, trigger: webhook, target: { type: http, format: slack, secret_url: { env: CHAT } } }
  - { name: App, trigger: webhook, target: { type: http, url: '${target.url}', method: PATCH, signing_secret: { env: APP } } }
  - { name: Page, trigger: webhook, target: { type: http, url: '${target.url}', format: pagerduty, routing_key: { env: PAGE } } }`);
  const env = { CHAT: `${target.url}/${TOKEN}`, APP: btoa('mine'), PAGE: 'R0UTING' };
  expect((await cli.run(['apply', file])).stderr).toContain('not set');
  const changed = async (args: string[], more = {}) =>
    (await cli.json(['apply', ...args], more)).changes.map(({ name }: any) => name);
  expect(await changed([file], env)).toEqual(['Chat', 'App', 'Page']);
  expect([await changed([file]), await changed([file], env)]).toEqual([[], []]);
  expect(await changed([file, '--resend-secrets'], env)).toEqual(['Chat', 'App', 'Page']);
  expect(await changed([file], { CHAT: `${other.url}/${TOKEN}` })).toEqual(['Chat']);
  await cli.text(['routines', 'test', 'Chat']);
  expect(await other.got(1)).toMatchObject([{ url: `/hook/${TOKEN}` }]);

  const exported = await cli.text(['export']);
  for (const name of ['CHAT_SECRET_URL', 'APP_SIGNING_SECRET', 'PAGE_ROUTING_KEY']) expect(exported).toContain(name);
  expect(await changed([cli.file(exported)])).toEqual([]);
});

it("the console takes Slack's secret URL, and keeps it through a later change", async () => {
  const [workspace, slack] = [await newWorkspace(stack), await newTarget()];
  const page = await browser.open(workspace.api, '/routines/new');
  await fill(page, 'Name', 'Chat');
  await page.getByText('An endpoint', { exact: true }).click();
  await page.getByLabel('What is sent').selectOption('slack');
  await fill(page, 'Secret URL', `${slack.url}/T0KEN`);
  await press(page, 'Save routine');
  expect(await copyable(page, 'secret')).toMatch(/^whsec_/);
  await press(page, 'Done');
  expect(await copyable(page, 'endpoint')).toBe(`${new URL(slack.url).origin}/…`);
  await page.getByText('More options').click();
  await page.getByLabel('Method').selectOption('PUT');
  await press(page, 'Save');
  await expectText(page, 'Saved.');
  await press(page, 'Send test event');
  expect(await slack.got(1)).toMatchObject([
    { method: 'PUT', url: '/hook/T0KEN', json: { text: 'Chat: openbot.test' } },
  ]);
  expect(await page.content()).not.toContain('T0KEN');
});
