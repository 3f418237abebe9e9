import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { DAY_MS } from '#libs/model';
import { sign } from '#libs/signatures';
import { Sandbox } from '#test/cli';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { verifyLedger } from '#test/ledger';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack({ HOOKWELL_MAX_HELD: '4' });
const sandbox = await Sandbox.create();
afterAll(() => sandbox.dispose());

const envOf = ({ id }: Workspace) => ({
  env: { HOOKWELL_URL: stack.apiUrl, HOOKWELL_TOKEN: stack.operatorToken, HOOKWELL_WORKSPACE: id },
});

async function expiredSubscription(profile?: string) {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe(profile);
  const admitted = await source.deliver();
  const current_key = await workspace.key(source.secret, 'k0', Date.now() - 31 * DAY_MS);
  await workspace.api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
  return { workspace, source, admitted, api: workspace.api };
}

describe('under an expired key', () => {
  it('holds each delivery once, encrypted and outside the ledger, until it is released after a rotation', async () => {
    const { workspace, source, admitted, api } = await expiredSubscription();
    await eventually(async () => expect(await verifyLedger(workspace)).toMatchObject({ entries: 5 }));
    const ids = [1, 2, 3].map(() => crypto.randomUUID());
    const samples = ids.map((deliveryId) => source.sample({ deliveryId }));
    for (const sample of [...samples, samples[0]!, admitted]) expect((await post(sample)).status).toBe(200);
    expect((await post(source.sample({}, 'a stranger'))).status).toBe(401);
    await workspace.refusal('key_expired', 4);
    await workspace.refusal('duplicate');

    expect((await api.call('countHeld', {})).held).toMatchObject([{ ...source.at, count: 3 }]);
    const page = await api.call('listHeld', { ...source.at, query: { limit: 2 } });
    const rest = await api.call('listHeld', { ...source.at, query: { cursor: page.next_cursor! } });
    expect([...page.deliveries, ...rest.deliveries].map((each) => each.delivery_id)).toEqual(ids.toReversed());
    for (const { sealed } of await stack.sql('SELECT sealed FROM evidence.held'))
      expect(sealed.includes('"action"')).toBe(false);
    expect(await verifyLedger(workspace)).toMatchObject({ entries: 5 });
    await expect(api.call('releaseHeld', { ...source.at, body: {} })).rejects.toMatchObject({ status: 409 });

    const { secret } = await sandbox.json(['rotate'], envOf(workspace));
    await post(source.sample({ deliveryId: ids[1] }, secret));
    expect(await sandbox.json(['held', 'release'], envOf(workspace))).toEqual({ count: 3, repeats: 0 });
    const receipts = await workspace.receipts(4);
    expect(receipts.slice(0, 3).map((each) => each.delivery_id)).toEqual(ids.toReversed());
    expect(await api.call('countHeld', {})).toEqual({ held: [] });
    expect(await verifyLedger(workspace)).toMatchObject({ intact: true });
    await eventually(async () =>
      expect((await api.call('listAuditEvents', { query: { action: 'held' } })).audit_events).toMatchObject([
        { action: 'held.release', ...source.at, name: 'github', count: 3, actor: { name: 'operator' } },
      ]),
    );
  });

  it('holds no more than its bound, and discards on request, also for a deleted subscription', async () => {
    const { workspace, source, api } = await expiredSubscription();
    await Promise.all(Array.from({ length: 6 }, () => post(source.sample())));
    await workspace.refusal('hold_full', 2);
    const { deliveries } = await api.call('listHeld', source.at);
    const one = { held_ids: [deliveries[0]!.held_id] };
    const stranger = await newWorkspace(stack);
    await expect(stranger.api.call('discardHeld', { ...source.at, body: one })).rejects.toMatchObject({ status: 404 });
    expect(await api.call('discardHeld', { ...source.at, body: one })).toMatchObject({ count: 1 });
    await api.call('deleteSubscription', source.at);
    const path = `${source.at.connection_id}/${source.at.subscription_id}`;
    expect(await sandbox.run(['held', 'discard', path], envOf(workspace))).toMatchObject({ code: 2 });
    expect(await sandbox.json(['held', 'discard', path, '--yes'], envOf(workspace))).toMatchObject({ count: 3 });
    await workspace.receipts(1);
  });

  it('keeps later deliveries behind the held ones, and holds what the old secret verifies for the overlap', async () => {
    const { workspace, source, api } = await expiredSubscription();
    await source.routine();
    const ids = Array.from({ length: 8 }, () => crypto.randomUUID());
    const send = async (index: number, secret?: string) =>
      expect((await post(source.sample({ deliveryId: ids[index] }, secret))).status).toBe(200);
    await send(0);
    const secret = 'new';
    const body = { current_key: await workspace.key(secret, 'k2'), overlap_s: 3600 };
    const { warnings } = await api.call('rotateKey', { ...source.at, body });
    expect(warnings).toEqual([expect.stringContaining('What it verifies is held until')]);
    await send(1);
    // More than the bound, which is only for what an expired key verified.
    for (const index of [2, 3, 4, 5, 6]) await send(index, secret);
    expect((await api.call('listHeld', source.at)).deliveries.filter(({ waiting }) => waiting)).toHaveLength(5);

    expect(await api.call('releaseHeld', { ...source.at, body: {} })).toEqual({ count: 7, repeats: 0 });
    await send(7, secret);
    await runMessages(stack.nats, workspace.id, 8);
    expect((await workspace.receipts(9)).slice(0, 8).map((each) => each.delivery_id)).toEqual(ids.toReversed());
  });

  it('discards only what the expired key verified, and admits what waited behind it', async () => {
    const { workspace, source, api } = await expiredSubscription();
    const [forged, retried, later] = [1, 2, 3].map(() => crypto.randomUUID());
    for (const deliveryId of [forged, retried]) await source.deliver({ deliveryId });
    const current_key = await workspace.key('new', 'k2');
    await api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
    expect((await post(source.sample())).status).toBe(401);
    for (const deliveryId of [later, retried]) await post(source.sample({ deliveryId }, 'new'));

    expect(await api.call('discardHeld', { ...source.at, body: {} })).toMatchObject({ count: 1 });
    expect(await api.call('countHeld', {})).toEqual({ held: [] });
    expect((await workspace.receipts(3)).slice(0, 2).map((each) => each.delivery_id)).toEqual([later, retried]);
  });

  it("holds a vendor's retried batch once, and releases it in order when requests race through two replicas", async () => {
    const { workspace, source, api } = await expiredSubscription('sendgrid_ecdsa');
    const env = { HOOKWELL_MAX_HELD: '1000' };
    await stack.stop('data');
    const replicas = await Promise.all([1, 2].map(() => stack.replica(['evidence'], env)));
    const ids = Array.from({ length: 900 }, (_, index) => `d${index}`);
    const items = ids.map((sg_event_id) => ({ sg_event_id, event: 'open', padding: 'x'.repeat(700) }));
    const options = { url: source.url, nowMs: Date.now(), body: Buffer.from(JSON.stringify(items)) };
    const batch = sign(source.profile, source.signingSecret, options);
    for (const _try of [1, 2]) await eventually(async () => expect((await post(batch)).status).toBe(200));
    expect((await api.call('countHeld', {})).held).toMatchObject([{ count: 900 }]);

    await api.call('changeConnection', { ...source.at, body: { key_policy: 'renew' } });
    await Promise.all([1, 2].map(() => api.call('releaseHeld', { ...source.at, body: {} })));
    expect((await workspace.receipts(901)).slice(0, 900).map((each) => each.delivery_id)).toEqual(ids.toReversed());
    await Promise.all(replicas.map((replica) => replica.stop()));
    await stack.start('data');
  });

  it('is named when its source is deleted, and can still be released to the routines that it fed', async () => {
    const { workspace, source, api } = await expiredSubscription();
    const { routine_id } = await source.routine();
    await source.deliver();
    const answer = await api.call('deleteConnection', source.at);
    expect(answer).toEqual({ connections: [], held: 1, routines: [{ routine_id, name: 'all' }] });
    expect(await api.call('readRoutine', { routine_id })).toMatchObject({ active: false, source_deleted: true });
    expect(await api.call('releaseHeld', { ...source.at, body: {} })).toEqual({ count: 1, repeats: 0 });
    await runMessages(stack.nats, workspace.id, 1);
  });

  it('goes on holding after a rotation whose command failed', async () => {
    const { workspace, source } = await expiredSubscription();
    expect((await sandbox.run(['rotate', '--exec', 'false'], envOf(workspace))).code).toBe(1);
    await source.deliver();
    await workspace.refusal('key_expired');
  });
});

describe('hookwell rotate --exec', () => {
  const file = join(sandbox.dir, 'secret');

  it('hands over a secret that already works, beside the earlier one', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    const args = ['rotate', '--exec', `cat > '${file}'`, '--overlap-hours', '0.05', '--within-days'];
    expect(await sandbox.json([...args, '7'], envOf(workspace))).toMatchObject({ rotated: false });
    expect(await sandbox.json([...args, '30'], envOf(workspace))).toMatchObject({ rotated: true, secret: null });
    await source.deliver();
    expect((await post(source.sample({}, readFileSync(file, 'utf8')))).status).toBe(200);
  });

  it('leaves the earlier secret working beyond the overlap if the command fails or is interrupted', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    const slow = await sandbox.start(['rotate', '--exec', 'echo begun; sleep 50'], envOf(workspace)).printed('begun');
    expect((await slow.interrupt()).stderr).toContain('was interrupted. The earlier key is current again');
    const failed = await sandbox.run(['rotate', '--exec', `cat > '${file}'; exit 7`], envOf(workspace));
    expect(failed).toMatchObject({ code: 1, stderr: expect.stringContaining('exited with 7') });
    // The command may have told the vendor before it failed.
    expect((await post(source.sample({}, readFileSync(file, 'utf8')))).status).toBe(200);
    clock.advance(20 * DAY_MS);
    await source.deliver();
  });
});
