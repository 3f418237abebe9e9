import { describe, expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { DAY_MS } from '#libs/model';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();

describe('a sign-in code', () => {
  const signIn = (code: string) =>
    new ApiClient({ url: stack.apiUrl, token: '', workspaceId: '' }).call('signIn', { body: { code } });

  async function viewerCode() {
    const workspace = await newWorkspace(stack);
    const { token } = await workspace.api.call('createToken', { body: { name: 'v', role: 'viewer' } });
    const api = new ApiClient({ ...workspace.api.options, token });
    return { token, api, ...(await api.call('createSignInCode', {})) };
  }

  it("gives its maker's token once, and neither is stored or logged", async () => {
    const { token, code } = await viewerCode();
    const stored = await stack.sql(
      "SELECT *, encode(encrypted_token, 'escape') AS text FROM subscriptions.sign_in_codes",
    );

    const answers = await Promise.allSettled([signIn(code), signIn(code)]);
    expect(answers.flatMap((each) => (each.status === 'fulfilled' ? each.value : []))).toEqual([{ token }]);
    for (const secret of [token, code]) expect(JSON.stringify(stored) + stack.logs.join('')).not.toContain(secret);
  });

  it('ends with its hour, or with a newer code', async () => {
    const { api, code } = await viewerCode();
    const newer = await api.call('createSignInCode', {});
    await expect(signIn(code)).rejects.toMatchObject({ status: 401 });
    await stack.sql("UPDATE subscriptions.sign_in_codes SET expires_at = expires_at - interval '1 hour'");
    await expect(signIn(newer.code)).rejects.toMatchObject({ status: 401 });
    await expect(signIn('cut-short')).rejects.toMatchObject({ status: 400 });
  });
});

describe('the overview', () => {
  it('counts a delivery once whatever its routines, a duplicate not at all, and the same after a rebuild', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe('stripe_v1');
    await source.routine({ event_type: 'invoice.paid' });
    await source.routine({ active: false });
    const paid = await source.deliver({ eventType: 'invoice.paid' });
    await source.deliver({ eventType: 'invoice.voided' });
    await post(paid);
    await workspace.refusal('duplicate');
    for (let n = 0; n < 3; n++) await post(source.sample({}, 'whsec_wrong'));

    const totals = { admitted: 2, ignored: 1, refused: 3, failed: 0 };
    await eventually(async () => expect((await workspace.api.call('readCounts', {})).totals).toEqual(totals));
    const hour = await workspace.api.call('readCounts', { query: { period: '1h' } });
    expect(hour).toMatchObject({ step_s: 60, totals, steps: { length: 60 } });
    expect(Date.now() - Date.parse(hour.steps.findLast((step) => step.admitted > 0)!.starts_at)).toBeLessThan(120_000);
    expect((await (await newWorkspace(stack)).api.call('readCounts', {})).totals.admitted).toBe(0);
    expect((await workspace.request('GET', '/counts?period=1y')).status).toBe(400);

    await stack.sql('UPDATE receipts.counts SET admitted = 99');
    await workspace.api.call('rebuildReceipts', {});
    await eventually(async () => expect((await workspace.api.call('readCounts', {})).totals).toEqual(totals));
  });

  it('says what needs attention', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    const concerns = async () => (await workspace.api.call('listConcerns', {})).concerns;
    expect(await concerns()).toEqual([]);

    const current_key = await workspace.key(source.secret, 'k2', Date.now(), Date.now() + 3 * DAY_MS);
    await workspace.api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
    await post(source.sample({}, 'wrong'));
    await workspace.refusal('signature_mismatch');
    expect(await concerns()).toMatchObject([
      { kind: 'key_expiring', detail: 'The key expires in 3 days.', ...source.at },
      { kind: 'requests_refused', detail: expect.stringContaining('matches no active key') },
    ]);
  });
});
