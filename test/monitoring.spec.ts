import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { freePort } from '#cli/servers';
import { DAY_MS } from '#libs/model';
import { METRICS } from '#libs/runtime';
import { ROOT } from '#test/cli';
import { eventually } from '#test/eventually';
import { monitoringFile, scrape } from '#test/metrics';
import { ALLOW_LOOPBACK, newRoutine, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();

it("passes a sender's trace context to every kind of target", async () => {
  const target = await newTarget();
  const { id, api, source, routine_id } = await newRoutine(stack, { target: { type: 'pull' } });
  await source.routine({ target: { type: 'stream' } });
  await source.routine({ target: { type: 'http', url: target.url } });
  const trace = { traceparent: '00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01', tracestate: 'shop=7' };
  const sample = source.sample();
  expect(await post({ ...sample, headers: { ...sample.headers, ...trace } })).toMatchObject({ status: 200 });

  expect((await target.got(1))[0].headers).toMatchObject(trace);
  expect((await runMessages(stack.nats, id, 1))[0].headers?.get('traceparent')).toBe(trace.traceparent);
  const { runs } = await api.call('claimRuns', { body: { routine_id, wait_s: 20 } });
  expect(runs[0].headers).toMatchObject(trace);
  await api.call('reportOutcome', { run_id: runs[0].run_id, body: { lease: runs[0].lease, status: 'failed' } });
});

// From here on the services run in one process, with a metrics port.
let base: string, own: Awaited<ReturnType<typeof stack.replica>>;
const read = () => scrape(`${base}/metrics`);
const ownWorkspace = () => newWorkspace({ ...own, operatorToken: stack.operatorToken, kek: stack.kek });

it('counts outcomes and latency, and shows the backlog and the next key expiry', async () => {
  await stack.stop('gateway', 'data', 'control');
  const port = await freePort();
  base = `http://127.0.0.1:${port}`;
  own = await stack.replica(['ingest', 'evidence', 'dispatch', 'subscriptions', 'receipts'], {
    HOOKWELL_METRICS_PORT: String(port),
  });
  const workspace = await ownWorkspace();
  const source = await workspace.subscribe();
  const { routine_id } = await source.routine({ target: { type: 'pull' } });
  const [first] = [await source.deliver(), await source.deliver(), await source.deliver()];
  await post(first);
  await post(source.sample({}, 'not the secret'));
  await post(first, `${own.gatewayUrl}/webhooks/chosen/by/stranger`);
  const [{ run_id, lease }] = (await workspace.api.call('claimRuns', { body: { routine_id, wait_s: 20 } })).runs;
  await workspace.api.call('reportOutcome', { run_id, body: { lease, status: 'succeeded' } });

  const { text, value } = await eventually(async () => {
    const metrics = await read();
    expect(metrics.value('hookwell_run_changes_total', 'succeeded')).toBeGreaterThanOrEqual(1);
    expect(metrics.value('hookwell_run_backlog', 'queued')).toBe(2);
    for (const reader of ['receipts', 'dispatch', 'HOOKWELL_AUDIT', 'HOOKWELL_RUNS'])
      expect(metrics.value('hookwell_ledger_lag_entries', `reader="${reader}"`)).toBe(0);
    return metrics;
  });
  const outcomes = ['admitted', 'duplicate', 'signature_mismatch'];
  expect(outcomes.map((outcome) => value('hookwell_deliveries_total', outcome))).toEqual([3, 1, 1]);
  expect([200, 401, 404].map((status) => value('hookwell_gateway_responses_total', `"${status}"`))).toEqual([4, 1, 1]);
  expect(value('hookwell_gateway_duration_seconds_bucket', '+Inf')).toBe(6);
  expect(value('hookwell_receipts_total', 'started')).toBe(3);
  expect((value('hookwell_next_key_expiry_seconds')! * 1000) / DAY_MS).toBeCloseTo(30, 1);
  expect(text).not.toMatch(/ws_|rtn_|conn_|stranger/);
});

it('counts the receipts of deliveries that are released from a hold', async () => {
  const workspace = await ownWorkspace();
  const source = await workspace.subscribe();
  await source.routine();
  const current_key = await workspace.key(source.secret, 'k0', Date.now() - 31 * DAY_MS);
  await workspace.api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
  await source.deliver();
  await workspace.api.call('changeConnection', { ...source.at, body: { key_policy: 'renew' } });
  const started = async () => (await read()).value('hookwell_receipts_total', 'started')!;
  const before = await started();

  await workspace.api.call('releaseHeld', { ...source.at, body: {} });

  expect(await started()).toBe(before + 1);
});

it('has every metric that the alerts, the dashboard and the docs name', async () => {
  const { names } = await read();
  const named = (text: string) => new Set(text.match(/\b(hookwell|process)_[a-z_]+/g));
  const used = named(monitoringFile('alerts.yml') + monitoringFile('dashboard.json'));
  expect(used.size).toBeGreaterThan(10);
  expect([...used].filter((name) => !names.has(name))).toEqual([]);
  expect(named(readFileSync(join(ROOT, 'docs/metrics.md'), 'utf8'))).toEqual(new Set(Object.keys(METRICS)));
});

it('keeps the metrics off every other port', async () => {
  for (const url of [own.gatewayUrl, own.apiUrl, own.runsUrl]) expect((await fetch(`${url}/metrics`)).status).toBe(404);
  expect((await fetch(`${base}/readyz`)).status).toBe(200);
});

it('shows a follower that cannot move', async () => {
  const source = await (await ownWorkspace()).subscribe();
  await stack.sql('ALTER TABLE receipts.receipts RENAME TO away');
  await source.deliver();
  expect((await read()).value('hookwell_ledger_lag_entries', 'reader="receipts"')).toBeGreaterThan(0);
  await stack.sql('ALTER TABLE receipts.away RENAME TO receipts');
  await eventually(async () => expect((await read()).value('hookwell_ledger_lag_entries', '"receipts"')).toBe(0));
});

it("still answers while the database is down, with INTAKE's depth", async () => {
  const source = await (await ownWorkspace()).subscribe();
  await stack.database.setReachable(false);
  try {
    expect(await post(source.sample())).toMatchObject({ status: 503 });
    const { value } = await read();
    expect(value('hookwell_intake_batches')).toBeGreaterThan(0);
    expect(value('hookwell_intake_fill_ratio')).toBeGreaterThan(0);
    expect([value('hookwell_ready', 'ingest'), value('hookwell_ready', 'evidence')]).toEqual([1, 0]);
    expect((await fetch(`${base}/readyz`)).status).toBe(503);
  } finally {
    await stack.database.setReachable(true);
  }
});
