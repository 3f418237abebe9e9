import { createHash, createHmac, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, expect, it } from '@jest/globals';
import { DAY_MS } from '#libs/model';
import { ROOT, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';

const readme = readFileSync(join(ROOT, 'README.md'), 'utf8');
const [[start], [add, send, receipts], [subscribe]] = [...readme.matchAll(/```sh\n(.*?)\n```/gs)].map(([, block]) =>
  block!.split('\n'),
) as [[string], [string, string, string], [string]];

const sandbox = await Sandbox.create();
Object.assign(sandbox.env, ALLOW_LOOPBACK);
afterAll(() => sandbox.dispose());

const newTarget = useTargets();
const shell = (line: string) => sandbox.spawn('sh', ['-c', line]);

async function outputOf(line: string) {
  const { code, stdout, stderr } = await shell(line).ended;
  expect({ code, stderr }).toMatchObject({ code: 0 });
  return stdout;
}

const examples = createRequire(import.meta.url)('@octokit/webhooks-examples') as { name: string; examples: object[] }[];
const payload = `${JSON.stringify(examples.find(({ name }) => name === 'pull_request')!.examples[0], null, '\t')} `;
const deliveryId = randomUUID();

const A_YEAR_LATER = `const now = Date.now; Date.now = () => now() + ${366 * DAY_MS};`;

async function postAsGitHub(
  url: string,
  secret: string,
  { body = payload, type = 'pull_request', id = deliveryId } = {},
) {
  const headers = {
    'Content-Type': 'application/json',
    'X-GitHub-Event': type,
    'X-GitHub-Delivery': id,
    'X-Hub-Signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
  };
  return (await fetch(url, { method: 'POST', headers, body })).status;
}

function listedOnceThereAre(count: number) {
  return eventually(async () => {
    const { api_url, token } = sandbox.local();
    const headers = { authorization: `Bearer ${token}` };
    const response = await fetch(`${api_url}/api/v1/workspaces/ws_default/receipts`, { headers });
    const page = (await response.json()) as { receipts: Record<string, string>[] };
    expect(page.receipts).toHaveLength(count);
    return page.receipts;
  });
}

it("takes a new user through the README's commands, and keeps it all through a restart and a year", async () => {
  const first = await shell(start).printed('Hookwell is ready');
  expect(first.stdout).toContain('./hookwell add github');
  const local = sandbox.local();

  const [, url, secret] = /^URL: +(\S+)\nSecret: +(\S+)\n$/.exec(await outputOf(add))!;
  expect(await outputOf(send)).toContain('answered 200');
  await listedOnceThereAre(1);
  expect(await outputOf(receipts)).toMatch(/issues +started +published +rcp_/);

  expect(await postAsGitHub(url!, secret!)).toBe(200);
  const before = await listedOnceThereAre(2);
  expect(before[0]).toMatchObject({ delivery_id: deliveryId, event_type: 'pull_request', result: 'started' });
  expect((await first.interrupt()).stderr).toContain('Stopped.');
  expect(first.stdout + first.stderr).not.toContain(secret);

  const second = await shell(start).printed('Hookwell is ready');
  expect(sandbox.local().token).toBe(local.token);
  expect(await postAsGitHub(url!, secret!)).toBe(200);
  // A new event after the repeat shows that nothing is still on its way.
  await outputOf(send);
  const [latest, ...earlier] = await listedOnceThereAre(3);
  expect(latest!.event_type).toBe('issues');
  expect(earlier).toEqual(before);

  const subscriber = shell(subscribe);
  await subscriber.printed(`run ${latest!.run_id}`);
  await subscriber.printed(`"evidence_id":"${latest!.evidence_id}"`);
  expect(subscriber.stdout).toContain(`run ${before[0]!.run_id} ${payload}\n`);
  expect(subscriber.stdout).toContain(`"body_sha256":"${createHash('sha256').update(payload).digest('hex')}"`);
  expect(subscriber.stdout.match(/^run /gm)).toHaveLength(3);
  expect(subscriber.stdout.match(/^evidence /gm)).toHaveLength(3);

  const target = await newTarget();
  await outputOf(`./hookwell routines add pushes --source github --target ${target.url}`);
  let pushes = 0;
  async function expectPushToArrive(bytes: number, reader: typeof subscriber) {
    const push = JSON.stringify({ after: randomUUID(), ref: 'é'.repeat(bytes / 2) });
    expect(await postAsGitHub(url!, secret!, { body: push, type: 'push', id: randomUUID() })).toBe(200);
    expect((await target.got(++pushes)).at(-1)!.body.equals(Buffer.from(push))).toBe(true);
    await eventually(() => expect(reader.stdout.includes(` ${push}\n`)).toBe(true));
  }
  // The first fits in one of the private broker's messages, and the second goes by reference.
  await expectPushToArrive(5_000_000, subscriber);
  await expectPushToArrive(9_000_000, subscriber);
  await eventually(async () => expect(await outputOf(receipts)).not.toMatch(/queued|running/));

  await Promise.all([subscriber.interrupt(), second.interrupt()]);
  sandbox.env.NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(A_YEAR_LATER)}`;
  await shell(start).printed('Hookwell is ready');
  await expectPushToArrive(5_000_000, shell(subscribe));
  const [newest] = await listedOnceThereAre(9);
  expect(Date.parse(newest!.occurred_at!) - Date.now()).toBeGreaterThan(365 * DAY_MS);
}, 240_000);
