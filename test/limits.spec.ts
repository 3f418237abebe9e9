import { once } from 'node:events';
import { request } from 'node:http';
import { expect, it } from '@jest/globals';
import { sign } from '#libs/signatures';
import { useStack } from '#test/stack';
import { auditMessages } from '#test/streams';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();

it('takes a body of exactly 256 KiB, and answers 413 to one byte more without waiting for the rest', async () => {
  const workspace = await newWorkspace(stack);
  const { profile, secret, url } = await workspace.subscribe('hmac_sha256_hex');
  const ofSize = (size) =>
    sign(profile, secret, { url, nowMs: Date.now(), eventType: 'ping', body: Buffer.from('{"zen":"a"}'.padEnd(size)) });
  expect((await post(ofSize(262_144))).status).toBe(200);

  const { headers, body } = ofSize(262_145);
  for (const [declared, sent] of [
    [{ 'content-length': body.length }, body.subarray(0, 10)],
    [{}, body],
  ] as const) {
    const unfinished = request(url, { method: 'POST', headers: { ...headers, ...declared } }).on('error', () => {});
    unfinished.write(sent);
    expect((await once(unfinished, 'response'))[0].statusCode).toBe(413);
    unfinished.destroy();
  }
  await workspace.refusal('body_too_large', 2);
  await workspace.receipts(1);
});

it('answers 429 to a flood of bad signatures, keeps it out of the ledger, and still serves the real sender', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const forged = source.sample({}, 'a guess');
  const statuses: number[] = [];
  while (!statuses.includes(429) && statuses.length < 2000) {
    for (const { status } of await Promise.all(Array.from({ length: 50 }, () => post(forged)))) statuses.push(status);
  }

  expect(new Set(statuses.slice(0, 600))).toEqual(new Set([401]));
  expect(statuses).toContain(429);
  await source.deliver();
  const { samples } = await workspace.refusal('signature_mismatch', statuses.length);
  expect(samples.length).toBeLessThanOrEqual(10);
  expect(samples[0].claimed_id).toBe(forged.deliveryId);
  await auditMessages(stack.nats, workspace.id, 'evidence.*', 1);
});

it('answers 429 to a flood of one captured request that is too old', async () => {
  const source = await (await newWorkspace(stack)).subscribe('stripe_v1');
  const stale = source.sample({ nowMs: Date.now() - 3_600_000 });
  const statuses = new Set<number>();
  for (let round = 0; round < 40 && !statuses.has(429); round++) {
    for (const { status } of await Promise.all(Array.from({ length: 50 }, () => post(stale)))) statuses.add(status);
  }

  expect(statuses).toEqual(new Set([401, 429]));
  await source.deliver();
});

it('limits a verified sender for each source, and takes the refused delivery later', async () => {
  const workspace = await newWorkspace(stack);
  const [busy, quiet] = [await workspace.subscribe(), await workspace.subscribe()];
  const slow = await stack.replica(['ingest'], { HOOKWELL_RATE_LIMIT: '1' });
  const send = (sample) => post(sample, sample.url.replace(stack.gatewayUrl, slow.gatewayUrl));
  const samples = Array.from({ length: 30 }, () => busy.sample());

  const answers = await Promise.all(samples.map(send));

  const limited = answers.findIndex(({ status }) => status === 429);
  const admitted = answers.filter(({ status }) => status === 200).length;
  expect(admitted).toBeGreaterThanOrEqual(10);
  expect(answers[limited].headers.get('retry-after')).toBe('1');
  expect([(await send(quiet.sample())).status, (await post(samples[limited])).status]).toEqual([200, 200]);
  await workspace.receipts(admitted + 2);
  await slow.stop();
});

it('answers 404 to an unknown route, and counts nothing', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  for (const url of [
    `${source.url}x`,
    `${source.url}/x`,
    source.url.replace(workspace.id, 'ws_default'),
    `${stack.gatewayUrl}/%`,
  ]) {
    expect((await post(source.sample(), url)).status).toBe(404);
  }
  await post(source.sample({}, 'a guess'));
  await workspace.refusal('signature_mismatch');
  expect((await workspace.api.call('listRefusals', {})).refusals).toHaveLength(1);
});

it("refuses to start with another KEK's half", async () => {
  await expect(stack.replica(['ingest'], { HOOKWELL_KEK_PRIVATE_FILE: `${stack.dir}/kek.public.pem` })).rejects.toThrow(
    'HOOKWELL_KEK_PRIVATE_FILE',
  );
});
