import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { newSigningPair, sampleDelivery } from '#libs/signatures';
import { findProfile, hasSharedSecret, isInQuery, keyShape, PROFILES } from '#libs/vendors';
import { Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { post } from '#test/workspace';

const sandbox = await Sandbox.create();
beforeAll(() => sandbox.up());
afterAll(() => sandbox.dispose());

const sampleFrom = (name: string, secret: string, url: string) =>
  sampleDelivery(findProfile(name)!, secret, { url, nowMs: Date.now() });

/** Starting the CLI is slow, so one vendor stands for all that it treats alike. The gateway's tests send every sample. */
const kinds = new Map(
  PROFILES.filter(({ scheme }) => !scheme.keySource).map((each) => [
    [
      each.setup.secretFrom,
      each.signsUrl,
      each.broker,
      keyShape(each),
      each.sampleAsForm,
      isInQuery(each.spec.header),
    ].join(),
    each,
  ]),
);

it.concurrent.each([...kinds.values()])('adds $provider, and its events are admitted', async (profile) => {
  const { secret, signingSecret } = newSigningPair(profile);
  const options = [
    ...(profile.signsUrl ? ['--public-url', 'https://hooks.example.com'] : []),
    ...(profile.broker ? ['--upstream-id', 'u1'] : []),
  ];
  const { url } = await sandbox.json(['add', profile.provider, ...options], { input: `${secret}\r\n` });
  const sent = hasSharedSecret(profile.scheme)
    ? await sandbox.json(['send', url])
    : await post(sampleFrom(profile.name, signingSecret, url));
  expect(sent.status).toBe(profile.success?.status ?? 200);
});

it('finds vendors by a word, and names the near ones for a mistyped name', async () => {
  expect((await sandbox.json(['vendors', 'pub', 'sub'])).vendors).toMatchObject([{ provider: 'google_pubsub' }]);
  expect((await sandbox.run(['add', 'paypall'])).stderr).toMatch(/Choose from: .*paypal/);
});

it('takes a topic in place of a secret, refuses what is none, and refuses the events of another', async () => {
  expect(await sandbox.run(['add', 'aws_sns'], { input: 'orders' })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('the ARN of a topic'),
  });
  const { url } = await sandbox.json(['add', 'aws_sns'], { input: 'arn:aws:sns:eu-west-1:123456789012:orders\n' });
  const body = Buffer.from('{"TopicArn":"arn:aws:sns:eu-west-1:999999999999:orders","Signature":"AAAA"}');
  expect(await post({ url, headers: {}, body })).toMatchObject({
    status: 401,
    text: expect.stringContaining('Topic ARN'),
  });
});

it("answers Nylas's challenge while it waits for the secret that Nylas gives only afterwards", async () => {
  const adding = await sandbox.start(['add', 'nylas'], { interactive: true }).printed('once the URL has answered');
  const url = await eventually(() => /http\S+/.exec(adding.stdout)![0]);
  expect(await (await fetch(`${url}?challenge=abc`)).text()).toBe('abc');
  await adding.interrupt();
});

it('applies a file with a topic, a password that it makes, and a secret in the URL', async () => {
  const file = join(sandbox.dir, 'vendors.yaml');
  const sources = [
    { name: 'topic', vendor: 'aws_sns', secret: { env: 'TOPIC' } },
    { name: 'basic', vendor: 'postmark' },
    { name: 'query', vendor: 'docker_hub' },
  ];
  writeFileSync(file, JSON.stringify({ sources }));
  const applyWith = (TOPIC: string) => sandbox.run(['apply', file], { env: { TOPIC } });
  expect((await applyWith('orders')).stderr).toContain('the ARN of a topic');
  expect(await applyWith('arn:aws:sns:eu-west-1:123456789012:orders')).toMatchObject({ code: 0 });
  for (const name of ['basic', 'query']) expect(await sandbox.json(['send', name])).toMatchObject({ status: 200 });
});

it('says where the URL and the secret go, when a key under expire ends, and how to get a public URL', async () => {
  const { stderr } = await sandbox.run(['add', 'Lemon Squeezy', '--key-policy', 'expire']);
  for (const words of ['Callback URL', 'Signing secret field', 'when it expires', 'tunnel'])
    expect(stderr).toContain(words);
});

it.each([
  ['piped in with a space and an empty line after it', { input: 'whsec_pasted \r\n\r\n' }],
  ['from an environment file with CRLF', { env: { HOOKWELL_SECRET: 'whsec_pasted\r' } }],
])('takes a secret %s', async (_, options) => {
  const { url } = await sandbox.json(['add', 'stripe'], options);
  expect(await post(sampleFrom('stripe_v1', 'whsec_pasted', url))).toMatchObject({ status: 200 });
});

it('prints the verify token that registers the URL with Meta', async () => {
  const { url, verify_token } = await sandbox.json(['add', 'meta'], { input: 'app-secret' });
  const answer = await fetch(`${url}?hub.mode=subscribe&hub.challenge=42&hub.verify_token=${verify_token}`);
  expect(await answer.text()).toBe('42');
});

it('waits for the secret that Notion posts, shows it, and makes it the key', async () => {
  const adding = await sandbox.start(['add', 'notion'], { interactive: true }).printed('Waiting up to');
  const url = await eventually(() => /http\S+/.exec(adding.stdout)![0]);
  const offer = (token: string) => post({ url, headers: {}, body: Buffer.from(`{"verification_token":"${token}"}`) });
  expect(await offer('secret_fromNotion')).toMatchObject({ status: 200 });
  expect(await adding.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('Secret:  secret_fromNotion') });
  expect(await offer('secret_fromAnother')).toMatchObject({ status: 401 });
  expect(await post(sampleFrom('notion_sha256', 'secret_fromNotion', url))).toMatchObject({ status: 200 });
});

it('removes what it made when the wait for Notion is cancelled', async () => {
  const adding = await sandbox.start(['add', 'notion']).printed('Waiting up to');
  expect(await adding.interrupt()).toMatchObject({ code: 130, stderr: expect.stringContaining('Nothing was added') });
});

it("sends a file as what it is: any of GitHub's families, or a form", async () => {
  const { url } = await sandbox.json(['add', 'github']);
  const file = join(sandbox.dir, 'event');
  writeFileSync(file, `payload=${encodeURIComponent('{"action":"opened","pull_request":{}}')}`);
  await sandbox.json(['send', url, '--file', file, '--content-type', 'application/x-www-form-urlencoded']);
  await eventually(async () => expect((await sandbox.json(['receipts'])).receipts[0].event_type).toBe('pull_request'));
});

it('sends no file that is not JSON, and says how to run a repeat again', async () => {
  const { url } = await sandbox.json(['add', 'hmac_hex']);
  const file = join(sandbox.dir, 'order.json');
  writeFileSync(file, '{"order": 7,}');
  const refused = await sandbox.run(['send', url, '--file', file]);
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('order.json is not JSON') });

  const send = ['send', url, '--file', file, '--content-type', 'text/plain', '--id', 'order-7'];
  expect(await sandbox.json(send)).toMatchObject({ status: 200, repeat_of: null });
  const [, original] = /hookwell runs replay (evd_\w+)/.exec((await sandbox.run(send)).stderr)!;
  await eventually(async () => expect(await sandbox.json(['runs', 'replay', original!])).toMatchObject({ count: 1 }));
});
