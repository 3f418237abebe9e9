import { beforeAll, describe, expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '#libs/model';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { verifyLedger } from '#test/ledger';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, post, type Subscribed, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack();

const count = async (table: string) => Number((await stack.sql(`SELECT count(*) FROM ${table}`))[0].count);

/** Each look brings the next round of retention nearer. */
const left = (table: string, rows: number) =>
  eventually(async () => {
    clock.advance(20 * SECOND_MS);
    expect(await count(table)).toBe(rows);
  });

// These tests are one installation's first months, in order.
describe('retention', () => {
  let workspace: Workspace;
  let source: Subscribed;

  async function rebuild() {
    await workspace.api.call('rebuildReceipts', {});
    return eventually(async () => {
      const { done, total } = await workspace.api.call('readRebuild', {});
      expect(done).toBe(total);
      return total;
    });
  }

  beforeAll(async () => {
    workspace = await newWorkspace(stack);
    source = await workspace.subscribe();
    await source.routine();
  });

  it('keeps a marker for 7 days, and then removes it', async () => {
    const first = await source.deliver();
    await left('subscriptions.outbox', 0);
    await verifyLedger({ api: new ApiClient({ ...workspace.api.options, workspaceId: 'ws_default' }) });
    await clock.run(stack, 7 * DAY_MS - HOUR_MS);
    await source.deliver();
    await stack.sql("INSERT INTO evidence.markers VALUES (gen_random_uuid(), 'evd_0')");
    await left("evidence.markers WHERE evidence_id = 'evd_0'", 0);
    await post(first);
    await workspace.refusal('duplicate');
    await clock.run(stack, 8 * HOUR_MS);
    await left('evidence.markers', 2);
    await post(first);
    expect(await workspace.receipts(3)).toMatchObject([{ result: 'started' }, {}, {}]);
  });

  it('takes nothing while a follower is away', async () => {
    await verifyLedger(workspace);
    await stack.stop('control');
    await source.deliver();
    await clock.run(stack, 24 * DAY_MS);
    await eventually(() => expect(stack.logs.join()).toMatch(/bodies.*until the receipts service says how far/));
    expect(await count('evidence.bodies')).toBe(4);
    expect(await count('evidence.cuts')).toBe(0);
    await stack.start('control');
    const current_key = await workspace.key(source.secret, 'k2');
    await workspace.api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
  });

  it('removes what is over 30 days old, and no more', async () => {
    await left('receipts.receipts', 3);
    await left('evidence.bodies', 3);
    await source.deliver();
    await verifyLedger(workspace);
    await stack.sql("INSERT INTO evidence.set_aside VALUES ('x', now(), 'key_0', '')");
    await clock.run(stack, 8 * DAY_MS);
    await workspace.receipts(1);
    await left('evidence.bodies', 1);
    await left('evidence.set_aside', 0);
    await left('evidence.body_keys', 2);
    await left(`evidence.cuts WHERE workspace_id = '${workspace.id}'`, 1);
    const finding = await eventually(() => verifyLedger(workspace));
    expect(finding.intact && finding.entries).toBeGreaterThanOrEqual(2);
  });

  it('rebuilds the same receipts from a ledger that was cut, while deliveries go on', async () => {
    const { routine_id } = await source.routine();
    for (let sent = 0; sent < 20; sent++) await source.deliver();
    await workspace.receipts(41);
    await workspace.api.call('deleteRoutine', { routine_id });
    await left('receipts.receipts', 21);
    const rows = () =>
      stack.sql('SELECT * FROM receipts.receipts JOIN receipts.facets USING (facet_id) ORDER BY receipt_id');
    const before = await rows();
    await stack.sql("UPDATE receipts.receipts SET proof = '[]'");
    await Promise.all([rebuild(), ...Array.from({ length: 10 }, () => source.deliver())]);
    await left('receipts.receipts', 31);
    expect((await rows()).slice(0, 21)).toEqual(before);
  });

  it('leaves exactly what a stuck follower has not read', async () => {
    await left('(SELECT workspace_id, position FROM evidence.heads EXCEPT TABLE dispatch.positions) behind', 0);
    await verifyLedger(workspace);
    await stack.sql('ALTER TABLE dispatch.positions ADD CONSTRAINT stuck CHECK (false) NOT VALID');
    await source.deliver();
    await verifyLedger(workspace);
    const bodies = await count('evidence.bodies');
    await stack.sql("UPDATE evidence.segments SET appended_at = appended_at - interval '32 days'");
    await clock.run(stack, 32 * DAY_MS);
    await left('evidence.segments', 1);
    await left('receipts.receipts', 0);
    expect(await count('evidence.bodies')).toBeGreaterThanOrEqual(bodies - 1);
    await stack.sql('ALTER TABLE dispatch.positions DROP CONSTRAINT stuck');
  });

  it('takes a whole ledger but not the audit trail, and goes on from there', async () => {
    const audit = await workspace.api.call('listAuditEvents', {});
    for (const table of ['segments', 'bodies']) await left(`evidence.${table}`, 0);
    await left('receipts.receipts', 0);
    expect(await verifyLedger(workspace)).toMatchObject({ intact: true, entries: 0 });
    expect(audit.audit_events.at(-1)).toMatchObject({ action: 'workspace.create' });
    expect(await workspace.api.call('listAuditEvents', {})).toEqual(audit);
    expect(await rebuild()).toBe(0);

    const current_key = await workspace.key(source.secret, 'k3');
    await workspace.api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
    await source.deliver();
    await workspace.receipts(1);
    await eventually(async () => expect(await verifyLedger(workspace)).toMatchObject({ intact: true, entries: 2 }));
  });

  it("keeps a routine URL's receipts for 7 days, and fails an unfinished run visibly before its body goes", async () => {
    const own = await newWorkspace(stack);
    const hook = await webhookRoutine(own, { target: { type: 'pull' } });
    for (let sent = 0; sent < 2; sent++) await hook.send();
    const { run_id, lease } = (await own.api.call('claimRuns', { body: { max: 1, wait_s: 20 } })).runs[0]!;
    await own.api.call('reportOutcome', { run_id, body: { lease, status: 'succeeded' } });
    await own.receipts(1, { run_status: 'succeeded' });
    await clock.run(stack, 7 * DAY_MS + MINUTE_MS);
    const [waiting] = await own.receipts(1);
    expect(waiting).toMatchObject({ run_status: 'queued' });

    await clock.run(stack, 25 * DAY_MS);
    await left('evidence.bodies', 0);
    expect(await count('dispatch.queue')).toBe(0);
    await left('dispatch.runs', 1);
    const expired = { run_status: 'failed', reason: 'expired' };
    expect(await own.receipts(1, { run_status: 'failed' })).toMatchObject([expired]);
    expect(await own.api.call('readRun', { run_id: waiting!.run_id! })).toMatchObject(expired);
    const failed = { run_status: 'failed' } as const;
    expect(await own.api.call('retryRuns', { body: { ...failed, dry_run: true } })).toMatchObject({ count: 0 });
    expect(await own.api.call('replayRuns', { body: failed })).toMatchObject({ count: 0 });
    await rebuild();
    expect(await own.allReceipts()).toMatchObject([expired]);

    await clock.run(stack, 6 * DAY_MS);
    for (const table of ['dispatch.runs', 'receipts.receipts']) await left(table, 0);
  });
});
