import { expect, it } from '@jest/globals';
import { DAY_MS } from '#libs/model';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages, stored } from '#test/streams';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const SENT = '?shop=acme-7&token=hunter2&via=sender';
const KEPT = 'shop=acme-7&via=sender';

it('passes the query to every kind of target, also on replay and backfill, and keeps it off the ledger', async () => {
  const workspace = await newWorkspace(stack);
  const { api } = workspace;
  const [source, target] = [await workspace.subscribe(), await newTarget()];
  await source.routine();
  await source.routine({ target: { type: 'http', url: `${target.url}?via=gw` } });
  await post(source.sample(), source.url + SENT);
  const receipts = await workspace.receipts(2);
  await target.got(1);

  await api.call('replayRuns', { body: { run_ids: receipts.map(({ run_id }) => run_id!) } });
  expect((await target.got(2)).map(({ url }) => url)).toEqual(Array(2).fill('/hook?via=gw&shop=acme-7'));
  const messages = await runMessages(stack.nats, workspace.id, 2);
  expect(messages.map(({ headers }) => headers!.get('Hookwell-Query'))).toEqual([KEPT, KEPT]);

  const { routine_id } = await source.routine({ target: { type: 'pull' } });
  await api.call('backfillRuns', { body: { routine_id, since: receipts[0]!.occurred_at } });
  expect((await api.call('claimRuns', { body: { routine_id, wait_s: 10 } })).runs).toMatchObject([{ query: KEPT }]);
  expect((await api.fetch('readBody', receipts[0]!)).headers.get('hookwell-query')).toBe(KEPT);

  const audit = await stored(stack.nats, 'HOOKWELL_AUDIT', `hookwell.audit.${workspace.id}.>`);
  const ledger = audit.map((entry) => entry.string()).join();
  expect(ledger).toContain(receipts[0]!.evidence_id);
  expect(ledger).not.toMatch(/acme-7|hunter2/);
});

it('keeps the query of a delivery that is held', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const useKey = async (...key: Parameters<typeof workspace.key>) => {
    const body = { ...source.document, current_key: await workspace.key(...key) };
    await workspace.api.call('putSubscription', { ...source.at, body });
  };
  await source.routine();
  await useKey(source.secret, 'expired', Date.now() - 31 * DAY_MS);
  await post(source.sample(), source.url + SENT);
  await eventually(async () => expect((await workspace.api.call('countHeld', {})).held).toHaveLength(1));
  await useKey('a new secret', 'new');
  await workspace.api.call('releaseHeld', { ...source.at, body: {} });
  const [message] = await runMessages(stack.nats, workspace.id, 1);
  expect(message!.headers!.get('Hookwell-Query')).toBe(KEPT);
});
