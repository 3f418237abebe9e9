import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import pg from 'pg';
import { DataSource } from 'typeorm';
import { BodyKeyRow, BodyKeys } from '#libs/bodies';
import { Database } from '#libs/postgres';
import type { Settings } from '#libs/runtime';
import { importPublicKek } from '#libs/secrets';
import { generateKek, Keyring } from '#libs/secrets/keyring';
import { eventually } from '#test/eventually';
import { verifyLedger } from '#test/ledger';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();

it('replaces the KEK of separate services while deliveries go on, and then needs the old one no more', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  await source.routine();
  await source.deliver();
  await verifyLedger(workspace);
  const sealedEarly = await workspace.key('a secret that waited', 'k2');
  const fresh = generateKek();
  const kek = await importPublicKek(fresh.publicPem);
  const replace = () => workspace.api.call('replaceKek', { body: { kek_id: kek.id } });

  const [privateFile, publicFile, lateFile] = ['kek.private.pem', 'kek.public.pem', 'late.pem'].map((name) =>
    join(stack.dir, name),
  ) as [string, string, string];
  const oldPem = readFileSync(privateFile, 'utf8');
  // As in a replica that is frozen, and so misses the replacement.
  const frozen = await Keyring.load({ kekPrivateFile: privateFile } as Settings);
  writeFileSync(lateFile, oldPem);
  const late = await stack.replica(['ingest'], { HOOKWELL_KEK_PRIVATE_FILE: lateFile });
  writeFileSync(privateFile, fresh.privatePem + oldPem);
  writeFileSync(publicFile, fresh.publicPem + stack.kek.pem);
  await expect(replace()).rejects.toMatchObject({ status: 409, message: expect.stringMatching(/those of ingest$/) });
  writeFileSync(lateFile, fresh.privatePem + oldPem);

  let [sent, replacing] = [1, true];
  const replaced = replace().finally(() => (replacing = false));
  do {
    const sample = source.sample();
    const to = sent++ % 2 ? sample.url : sample.url.replace(stack.gatewayUrl, late.gatewayUrl);
    expect((await post(sample, to)).status).toBe(200);
  } while (replacing);
  expect(await replaced).toEqual({ kek_id: kek.id, secrets: 1, body_keys: 1, unreadable: 0 });
  expect((await workspace.api.call('readInfo', {})).kek_public_key).toBe(fresh.publicPem);
  expect((await workspace.api.call('listAuditEvents', { query: { limit: 2 } })).audit_events).toMatchObject([
    { action: 'kek.rewrap' },
    { action: 'kek.replace', changes: [{ field: 'kek_id', from: stack.kek.id, to: kek.id }] },
  ]);

  await expect(
    workspace.api.call('rotateKey', { ...source.at, body: { current_key: sealedEarly, overlap_s: 0 } }),
  ).rejects.toMatchObject({ status: 409, message: expect.stringContaining('seal it again') });

  await late.stop();
  await stack.stop('gateway', 'data', 'control');
  writeFileSync(privateFile, fresh.privatePem);
  writeFileSync(publicFile, fresh.publicPem);
  const orm = await new DataSource({
    type: 'postgres',
    driver: pg,
    url: stack.database.url,
    entities: [BodyKeyRow],
  }).initialize();
  const keys = new BodyKeys(new Database(orm), frozen);
  const [key, same] = await Promise.all([keys.current(), keys.current()]).finally(() => orm.destroy());
  expect(same.id).toBe(key.id);
  expect(await stack.sql('SELECT DISTINCT kek_id FROM evidence.body_keys')).toEqual([{ kek_id: kek.id }]);
  const { streams } = await stack.nats.jetstreamManager();
  await streams.delete('HOOKWELL_RUNS');
  await stack.start('gateway', 'data', 'control');
  await source.deliver();
  // The document that made the subscription, with its credential under the old KEK, still fits it.
  await workspace.api.call('putSubscription', { ...source.at, body: source.document });
  await source.deliver();
  // Every run is published again, so every stored body has been opened.
  await eventually(async () => expect((await streams.info('HOOKWELL_RUNS')).state.messages).toBe(sent + 2));
  expect(await verifyLedger(workspace)).toMatchObject({ intact: true });
});
