import { expect, it } from '@jest/globals';
import pg from 'pg';
import { ApiClient } from '#libs/client';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { newTerminal } from '#test/terminal';
import { newWorkspace } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const trailOf = async (api, query = {}) => (await api.call('listAuditEvents', { query })).audit_events;

async function withRun() {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe('github_sha256', { name: 'code' });
  const { routine_id } = await source.routine({ name: 'triage', target: { type: 'pull' } });
  await source.deliver({ extra: { customer: 'ada@example.com' } });
  const [{ evidence_id, run_id }] = await workspace.receipts(1);
  await eventually(async () =>
    expect((await workspace.api.call('cancelRuns', { body: { routine_id, dry_run: true } })).count).toBe(1),
  );
  return { ...workspace, source, routine_id, evidence_id, run_id };
}

it('keeps names and changes past a deletion, without secrets, and gives the ledger the same', async () => {
  const { api, subscribe } = await newWorkspace(stack);
  const source = await subscribe();
  const target = (url, secret) => ({ type: 'http', url, headers: { authorization: secret } }) as any;
  const { routine_id } = await source.routine({ name: 'old', target: target('https://a.example.com/in', 'hush1') });
  await api.call('changeRoutine', {
    routine_id,
    body: { name: 'new', target: target('https://b.example.com/in', 'hush2') },
  });
  await api.call('deleteRoutine', { routine_id });

  const trail = await trailOf(api, { limit: 3 });
  expect(trail).toMatchObject([
    { action: 'routine.delete', name: 'new' },
    { action: 'routine.update', name: 'new' },
    { action: 'routine.create', name: 'old' },
  ]);
  expect(trail[1].changes).toEqual([
    { field: 'name', from: 'old', to: 'new' },
    { field: 'target.url', from: 'https://a.example.com/in', to: 'https://b.example.com/in' },
    { field: 'setting.headers', from: '(secret)', to: '(secret)' },
  ]);
  await eventually(async () =>
    expect(await (await api.fetch('exportLedger', {})).text()).toContain(JSON.stringify(trail[1])),
  );
});

it('records bulk requests, reads and searches, but no dry run and no text, in one list', async () => {
  const { api, routine_id, evidence_id, run_id, source } = await withRun();
  const { token } = await api.call('createToken', { body: { name: 'Sam', role: 'support' } });
  const support = new ApiClient({ ...api.options, token });
  const since = '2020-01-01T00:00:00Z';
  await api.call('cancelRuns', { body: { routine_id } });
  await support.call('retryRuns', { body: { run_ids: [run_id!] } });
  await support.call('replayRuns', { body: { since } });
  await api.call('backfillRuns', { body: { routine_id, since } });
  await api.fetch('readBody', { evidence_id });
  await api.call('readBodyData', { evidence_id });
  await api.call('searchBodies', { body: { text: 'ada@example.com' } });

  const trail = await trailOf(api);
  expect(trail.slice(0, 7)).toMatchObject([
    { action: 'bodies.search', count: 1, evidence_ids: [evidence_id] },
    { action: 'bodies.read', name: 'code', connection_id: source.at.connection_id, evidence_ids: [evidence_id] },
    { action: 'runs.backfill', name: 'triage', count: 0 },
    { action: 'runs.replay', count: 1, selection: { since }, actor: { name: 'Sam', role: 'support' } },
    { action: 'runs.retry', count: 1, selection: { run_ids: [run_id] } },
    { action: 'runs.cancel', name: 'triage', routine_id, count: 1 },
    { action: 'token.create', name: 'Sam', role: 'support' },
  ]);
  expect(JSON.stringify(trail)).not.toContain('ada@');
  const paged: unknown[] = [];
  for (let cursor: string | null | undefined; cursor !== null;) {
    const page = await api.call('listAuditEvents', { query: { limit: 2, cursor } });
    paged.push(...page.audit_events);
    cursor = page.next_cursor;
  }
  expect(paged).toEqual(trail);
  await eventually(async () =>
    expect(await (await api.fetch('exportLedger', {})).text()).toContain(JSON.stringify(trail[0])),
  );
});

it('filters by action, in the API and the CLI, and refuses one that does not exist', async () => {
  const workspace = await newTerminal(stack);
  const { api } = workspace;
  const { routine_id } = await (await workspace.subscribe()).routine();
  await api.call('replayRuns', { body: { routine_id } });
  await api.call('changeRoutine', { routine_id, body: { name: 'new' } });
  await api.call('cancelRuns', { body: { routine_id } });
  const actions = (events) => events.map(({ action }) => action);

  expect(actions(await trailOf(api, { action: 'routine' }))).toEqual(['routine.update', 'routine.create']);
  expect(await trailOf(api, { action: 'operator_token.*' })).toEqual([]);
  const query = { action: 'runs.replay, routine.create', limit: 1 };
  const first = await api.call('listAuditEvents', { query });
  const rest = await trailOf(api, { ...query, limit: 9, cursor: first.next_cursor });
  expect(actions([...first.audit_events, ...rest])).toEqual(['runs.replay', 'routine.create']);
  const { audit_events } = await workspace.json(['audit', '--action', 'runs', '--action', 'workspace']);
  expect(actions(audit_events)).toEqual(['runs.cancel', 'runs.replay', 'workspace.create']);
  expect((await workspace.run(['audit', '--action', 'bodies.delete'])).stderr).toContain('bodies.erase');
  await expect(trailOf(api, { action: 'constructor' })).rejects.toMatchObject({ status: 400 });
});

it('records who read a reply, but not a caller who was shown none', async () => {
  const { api, subscribe, receipts } = await newWorkspace(stack);
  const source = await subscribe();
  const { url } = await newTarget((_request, response) => void response.writeHead(410).end('no such customer'));
  await source.routine({ name: 'crm', target: { type: 'http', url } });
  await source.deliver();
  const [{ run_id, evidence_id }] = await receipts(1, { run_status: 'failed' });
  for (const role of ['viewer', 'support'] as const) {
    const { token } = await api.call('createToken', { body: { name: role, role } });
    for (const _poll of [1, 2]) await new ApiClient({ ...api.options, token }).call('readRun', { run_id: run_id! });
  }
  expect(await trailOf(api, { action: 'replies.read' })).toMatchObject([
    { name: 'crm', actor: { role: 'support' }, evidence_ids: [evidence_id], selection: { run_ids: [run_id] } },
  ]);
});

it('records a bulk request that never ends, and none that was refused', async () => {
  const { api, routine_id } = await withRun();
  await expect(api.call('cancelRuns', { body: {} })).rejects.toMatchObject({ status: 400 });
  const blocker = new pg.Client(stack.database.url);
  await blocker.connect();
  await blocker.query('BEGIN; LOCK dispatch.ordinals');
  const replay = api.call('replayRuns', { body: { routine_id } });
  try {
    await eventually(async () => {
      await stack.sql("UPDATE dispatch.begun_requests SET begun_at = begun_at - interval '2 minutes'");
      expect(await trailOf(api, { action: 'runs' })).toMatchObject([{ action: 'runs.replay', routine_id }]);
    });
  } finally {
    await blocker.end();
  }
  await replay;
  expect(await trailOf(api, { action: 'runs' })).toHaveLength(1);
});

it("removes a deleted workspace's activity, and no other's", async () => {
  const [deleted, kept] = [await newWorkspace(stack), await newWorkspace(stack)];
  for (const { api } of [deleted, kept]) await api.call('searchBodies', { body: { text: 'x' } });
  await deleted.api.call('deleteWorkspace', {});
  const stored = 'SELECT workspace_id FROM subscriptions.activity WHERE workspace_id = ANY ($1)';
  await eventually(async () =>
    expect(await stack.sql(stored, [[deleted.id, kept.id]])).toEqual([{ workspace_id: kept.id }]),
  );
});

it('refuses a write that waited behind the deletion of its workspace', async () => {
  const { api, id } = await newWorkspace(stack);
  const appends = "SELECT FROM pg_locks WHERE relation = 'subscriptions.events'::regclass AND NOT granted";
  const blocker = new pg.Client(stack.database.url);
  await blocker.connect();
  await blocker.query('BEGIN; LOCK subscriptions.events IN SHARE MODE');
  const deletion = api.call('deleteWorkspace', {});
  let write;
  try {
    await eventually(async () => expect(await stack.sql(appends)).not.toEqual([]));
    // The row of its idempotency key shows that the write has been authorized.
    write = api.call('createToken', { body: { name: 'late', role: 'admin' }, idempotencyKey: id }).catch((e) => e);
    await eventually(async () => expect(await stack.sql('TABLE subscriptions.idempotency_keys')).toHaveLength(1));
  } finally {
    await blocker.end();
  }
  await deletion;
  expect(await write).toMatchObject({ status: 404 });
  expect((await api.call('listWorkspaces', {})).workspaces.map(({ workspace_id }) => workspace_id)).not.toContain(id);
});

it("records a read while the control plane is down, and the operator's new token when it is back", async () => {
  const { api, evidence_id } = await withRun();
  await stack.stop('control');
  await api.fetch('readBody', { evidence_id });
  const token = (stack.env.HOOKWELL_OPERATOR_TOKEN = 'another'.repeat(5));
  await stack.start('control');
  await eventually(async () =>
    expect(await trailOf(new ApiClient({ ...api.options, token }), { limit: 2 })).toMatchObject([
      { action: 'operator_token.replace', changes: [{ field: 'operator_token', from: '(secret)', to: '(secret)' }] },
      { action: 'bodies.read' },
    ]),
  );
});
