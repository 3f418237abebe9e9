import { copyFileSync, createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from '@jest/globals';
import { subscriptionUrl } from '#libs/api';
import { newKey } from '#libs/api/documents';
import { ApiClient } from '#libs/client';
import { importLedgerKey, linesOf, verifyExport } from '#libs/ledger';
import { HOUR_MS } from '#libs/model';
import { sealCredential } from '#libs/secrets';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { verifyLedger } from '#test/ledger';
import { routineHeaders } from '#test/routines';
import { useStack } from '#test/stack';
import { KEY_FILES, readAll, STORED_DATA } from '#test/stored-data';
import { post } from '#test/workspace';

const read = (file: string) => readFileSync(join(STORED_DATA, file), 'utf8');
const facts = JSON.parse(read('facts.json'));

useClock().set(facts.madeAtMs + HOUR_MS);
const stack = useStack({}, async (opening) => {
  for (const file of KEY_FILES) copyFileSync(join(STORED_DATA, file), join(opening.dir, file));
  await opening.sql(read('database.sql'));
});

// The first tests need the data as it was written, and the later ones add to it.
describe('data that an earlier version stored', () => {
  let api: ApiClient;
  beforeAll(() => {
    api = new ApiClient({ url: stack.apiUrl, token: stack.operatorToken, workspaceId: facts.workspaceId });
  });
  const receiptsOf = (query: object, count: number) =>
    eventually(async () => expect((await api.call('listReceipts', { query })).receipts).toHaveLength(count));

  it('gives the same configuration, receipts, runs and bodies, also after a rebuild', async () => {
    expect(await readAll(api)).toMatchObject(facts.answers);
    await api.call('rebuildReceipts', {});
    await eventually(async () => expect(await readAll(api)).toMatchObject(facts.answers));
  });

  it('finds a refusal by the id that it claimed', async () => {
    const { refusals } = await api.call('listRefusals', { query: { delivery_id: '11e2f2b2-78ab' } });
    expect(refusals).toMatchObject([{ cause: 'key_expired', count: 1 }]);
  });

  it('takes a cursor that was given out', async () => {
    const { receipts } = await api.call('listReceipts', { query: { cursor: facts.cursor } });
    expect(facts.answers.receipts.slice(1)).toMatchObject(receipts.map(({ receipt_id }) => ({ receipt_id })));
  });

  it('opens its secrets, and still refuses a repeat', async () => {
    const { secret, deliveryId } = facts.source;
    const url = subscriptionUrl(stack.gatewayUrl, { workspace_id: facts.workspaceId, ...facts.source });
    const repeat = sampleDelivery(findProfile('github_sha256')!, secret, { url, deliveryId, nowMs: Date.now() });
    expect((await post(repeat)).status).toBe(200);
    const body = Buffer.from('{"type":"later"}');
    const headers = routineHeaders(facts.hook.secret, body);
    expect((await post({ url: stack.gatewayUrl + facts.hook.path, headers, body })).status).toBe(202);
    await receiptsOf({ event_type: 'later' }, 1);
    await receiptsOf({ delivery_id: deliveryId }, 1);
  });

  it('admits a frame that waited in INTAKE, releases what was held, and offers the queued run', async () => {
    await stack.nats.jetstream().publish('hookwell.intake', Buffer.from(facts.frame, 'base64'));
    await receiptsOf({ delivery_id: facts.source.waitingId }, 1);
    const current_key = newKey(await sealCredential(stack.kek, facts.workspaceId, 'a new secret'), Date.now());
    await api.call('rotateKey', { ...facts.lapsed, body: { current_key, overlap_s: 0 } });
    expect(await api.call('releaseHeld', { ...facts.lapsed, body: {} })).toEqual({ count: 1, repeats: 0 });
    const { runs } = await api.call('claimRuns', { body: { wait_s: 20 } });
    expect(runs).toMatchObject([{ prompt: expect.stringContaining('Pack it.') }]);
  });

  it('verifies the old export, and the ledger that has grown from it', async () => {
    const old = linesOf(createReadStream(join(STORED_DATA, 'ledger.jsonl')));
    expect(await verifyExport(old, importLedgerKey(read('ledger.private.pem')))).toMatchObject({ intact: true });
    expect(await verifyLedger({ api })).toMatchObject({ intact: true });
  });
});
