import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { DAY_MS } from '#libs/model';
import { Sandbox } from '#test/cli';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { verifyLedger } from '#test/ledger';
import { useStack } from '#test/stack';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack({ HOOKWELL_MAX_HELD: '4' });
const sandbox = await Sandbox.create();
afterAll(() => sandbox.dispose());

const envOf = ({ id }: Workspace) => ({
  env: { HOOKWELL_URL: stack.apiUrl, HOOKWELL_TOKEN: stack.operatorToken, HOOKWELL_WORKSPACE: id },
});

async function expiredSubscription() {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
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
    await workspace.refusal('key_expired', 5);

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
    expect(await sandbox.json(['held', 'release'], envOf(workspace))).toEqual({ count: 3, repeats: 1 });
    const receipts = await workspace.receipts(4);
    expect(receipts.slice(0, 3).map((each) => each.delivery_id)).toEqual([ids[2], ids[0], ids[1]]);
    expect(await api.call('countHeld', {})).toEqual({ held: [] });
    expect(await verifyLedger(workspace)).toMatchObject({ intact: true });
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
