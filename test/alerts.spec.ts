import { expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS } from '#libs/model';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, eventOf, newRoutine, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const stack = useStack({ ...ALLOW_LOOPBACK, HOOKWELL_UNCLAIMED_AFTER_S: '1' });
const newTarget = useTargets();

function alertRoutine({ api }: Workspace, more: object) {
  return api.call('createRoutine', { body: { name: 'alerts', trigger: { type: 'alert' }, ...more } });
}

async function subscribeUntil(workspace: Workspace, endMs: number) {
  const source = await workspace.subscribe();
  const current_key = await workspace.key(source.secret, 'k2', Date.now() - 60_000, endMs);
  await workspace.api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
  return source;
}

/** One, unless an hour has begun while the test ran. */
function mostSince(startMs: number): number {
  return Math.floor(Date.now() / HOUR_MS) - Math.floor(startMs / HOUR_MS) + 1;
}

/** A new alert reaches this routine after all that was wrong before, so by then one too many would be there too. */
async function afterAnotherLook(workspace: Workspace, routine_id: string) {
  const query = { routine_id, event_type: 'hookwell.alert.key_expiring' };
  const before = (await workspace.allReceipts(query)).length;
  await subscribeUntil(workspace, Date.now() + 1.5 * DAY_MS);
  await workspace.receipts(before + 1, query);
  return (kind: string) => workspace.allReceipts({ routine_id, event_type: `hookwell.alert.${kind}` });
}

it('tells of a key near its end and past it, once, over a restart and with two replicas', async () => {
  const [workspace, other] = [await newWorkspace(stack), await newWorkspace(stack)];
  const { routine_id } = await alertRoutine(workspace, { target: { type: 'stream' } });
  await alertRoutine(other, {});
  await workspace.subscribe();
  const soon = await subscribeUntil(workspace, Date.now() + 2.5 * DAY_MS);
  const [message] = await runMessages(stack.nats, workspace.id, 1);
  expect(message.json()).toEqual({
    type: 'hookwell.alert.key_expiring',
    occurredAt: expect.any(String),
    data: {
      kind: 'key_expiring',
      summary: expect.stringContaining('its key expires at'),
      workspace_id: workspace.id,
      subject: `${soon.at.connection_id}/${soon.at.subscription_id}`,
      name: expect.any(String),
      ...soon.at,
      routine_id: null,
      key_version: 'k2',
      not_after: expect.any(String),
    },
  });
  // On a busy machine the key may have expired before it is stored, which is refused.
  await eventually(() => subscribeUntil(workspace, Date.now() + 2000));
  const [{ receipt_id }] = await workspace.receipts(1, { event_type: 'hookwell.alert.key_expired' });
  expect((await workspace.api.call('readReceipt', { receipt_id })).evidence).toMatchObject({ trust: 'internal' });

  const replica = await stack.replica(['dispatch']);
  await stack.stop('data');
  await stack.start('data');
  const alerts = await afterAnotherLook(workspace, routine_id);
  expect(await alerts('key_expired')).toHaveLength(1);
  expect(await other.allReceipts()).toEqual([]);
  await replica.stop();
});

it('tells of a failing target, and a failing alert routine does not feed itself', async () => {
  const startMs = Date.now();
  const [broken, pager] = [await newTarget(() => 500), await newTarget()];
  const failing = { type: 'http', url: broken.url, retry_delays_s: [] };
  const workspace = await newRoutine(stack, { name: 'orders', target: failing });
  const deaf = await alertRoutine(workspace, { name: 'deaf', target: failing });
  await alertRoutine(workspace, {
    filters: [{ pointer: '/kind', value: 'target_failing' }],
    target: { type: 'http', url: pager.url },
  });
  await workspace.sendMany(20);
  const told = () => pager.hits.map(({ json }) => json.data);
  await eventually(() => expect(told()).toContainEqual(expect.objectContaining({ routine_id: deaf.routine_id })));
  expect(told()[0]).toMatchObject({ name: 'orders', routine_id: workspace.routine_id, run_status: 'failed' });

  await afterAnotherLook(workspace, deaf.routine_id);
  expect(broken.hits.filter(({ json }) => json.data?.routine_id === deaf.routine_id)).toEqual([]);
  expect(told().length).toBeLessThanOrEqual(2 * mostSince(startMs));
  expect(told().every(({ kind }) => kind === 'target_failing')).toBe(true);
});

it('resolves an alert when its cause has gone, though dispatch was restarted and the receipts rebuilt meanwhile', async () => {
  let status = 500;
  const [target, pager] = [await newTarget(() => status), await newTarget()];
  const workspace = await newRoutine(stack, { target: { type: 'http', url: target.url, retry_delays_s: [] } });
  await alertRoutine(workspace, { target: { type: 'http', url: pager.url } });
  await workspace.sendMany(1);
  const event = (type: string) => ({
    type: `hookwell.alert.${type}`,
    data: { kind: 'target_failing', subject: workspace.routine_id },
  });
  const told = () => pager.hits.map(({ json }) => json);
  await workspace.receipts(1, { event_type: 'hookwell.alert.target_failing', run_status: 'succeeded' });

  await stack.stop('data');
  await stack.start('data');
  await eventually(() => workspace.api.call('rebuildReceipts', {}));
  expect(told()).toMatchObject([event('target_failing')]);
  status = 200;
  await workspace.sendMany(1);
  await eventually(() => expect(told()).toMatchObject([event('target_failing'), event('resolved')]));
});

it('takes a worker that stops cleanly for a missing one, not a failing one, until the next comes', async () => {
  const workspace = await newRoutine(stack, { target: { type: 'pull' } });
  await alertRoutine(workspace, { target: { type: 'stream' } });
  await workspace.sendMany(4);
  const work = async (status: 'retrying' | 'succeeded') => {
    const { runs } = await workspace.api.call('claimRuns', { body: { max: 4, wait_s: 25 } });
    for (const { run_id, lease } of runs)
      await workspace.api.call('reportOutcome', { run_id, body: { lease, status } });
  };
  await workspace.receipts(4, { run_status: 'queued' });
  await work('retrying');
  expect(await workspace.receipts(4, { run_status: 'retrying' })).toMatchObject(
    Array(4).fill({ reason: 'given_back' }),
  );
  const kinds = async () => (await workspace.api.call('listConcerns', {})).concerns.map(({ kind }) => kind);
  await workspace.receipts(1, { event_type: 'hookwell.alert.runs_unclaimed' });
  await eventually(async () => expect(await kinds()).toEqual(['runs_unclaimed']));
  await work('succeeded');
  await workspace.receipts(1, { event_type: 'hookwell.alert.resolved' });
  expect(await workspace.allReceipts({ event_type: 'hookwell.alert.target_failing' })).toEqual([]);
  expect(await kinds()).toEqual([]);
});

it('tells a worker of runs that nobody takes, but not of held ones', async () => {
  const workspace = await newRoutine(stack, { target: { type: 'pull' } });
  await workspace.source.routine({ target: { type: 'pull' }, hold: true });
  const { routine_id } = await alertRoutine(workspace, { instruction: 'Mend it.' });
  await workspace.sendMany(3);
  const { runs } = await workspace.api.call('claimRuns', { body: { routine_id, max: 10, wait_s: 25 } });
  expect(runs.map((run) => eventOf(run).data)).toMatchObject([
    { kind: 'runs_unclaimed', routine_id: workspace.routine_id },
  ]);
  expect(runs[0].prompt).toMatch(/Mend it\.[^]*no worker has taken one/);
});

it("tells once of a burst of refusals, with none of the stranger's words", async () => {
  const startMs = Date.now();
  const workspace = await newWorkspace(stack);
  const { routine_id } = await alertRoutine(workspace, {});
  const source = await workspace.subscribe('github_sha256', { max_body_bytes: 262_144 });
  const burst = async () => {
    const oversize = { ...source.sample({ deliveryId: 'planted' }), body: Buffer.alloc(300_000) };
    for (let n = 0; n < 15; n++) expect(await post(oversize)).toMatchObject({ status: 413 });
  };
  await burst();
  const [message] = await runMessages(stack.nats, workspace.id, 1);
  expect(message.json<any>().data).toMatchObject({ kind: 'requests_refused', cause: 'body_too_large', ...source.at });
  expect(message.string()).not.toContain('planted');
  await burst();
  await workspace.refusal('body_too_large', 30);
  const alerts = await afterAnotherLook(workspace, routine_id);
  expect((await alerts('requests_refused')).length).toBeLessThanOrEqual(mostSince(startMs));
});
