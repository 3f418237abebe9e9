import { expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newWorkspace } from '#test/workspace';

const stack = useStack();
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
