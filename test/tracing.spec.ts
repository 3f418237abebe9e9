import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import { ROOT } from '#test/cli';
import { eventually } from '#test/eventually';
import { ALLOW_LOOPBACK, newRoutine, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { post } from '#test/workspace';

const [SERVER, CLIENT, PRODUCER] = [2, 3, 4];
const ERROR = 2;

const exports: { url?: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
let answer: number | 'never' = 200;
const collector = createServer((request, response) => {
  void request.toArray().then((parts) => {
    exports.push({ url: request.url, headers: request.headers, body: Buffer.concat(parts) });
    if (answer !== 'never') response.writeHead(answer).end();
  });
});

beforeAll(async () => {
  await once(collector.listen(0, '127.0.0.1'), 'listening');
  Object.assign(process.env, {
    OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${(collector.address() as AddressInfo).port}`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-api-key=collector%20key',
    OTEL_SERVICE_NAME: 'webhooks',
    OTEL_BSP_SCHEDULE_DELAY: '20',
  });
});
const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
afterAll(() => collector.close().closeAllConnections());

const valuesOf = (attributes: any[]) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key.replace('hookwell.', ''), Object.values(value)[0]]));

function spans(workspaceId: string): any[] {
  return exports
    .filter(({ headers }) => headers['content-type'] === 'application/json')
    .flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans)
    .flatMap(({ resource, scopeSpans }) =>
      scopeSpans[0].spans.map((span: any) => ({ ...span, ...valuesOf([...resource.attributes, ...span.attributes]) })),
    )
    .filter((span) => span.workspace_id === workspaceId);
}

const exported = (workspaceId: string, count: number) =>
  eventually(() => {
    expect(spans(workspaceId)).toHaveLength(count);
    return spans(workspaceId);
  });

const contextOf = ({ traceId, spanId }: any) => `00-${traceId}-${spanId}-01`;

async function restartWith(env: Record<string, string>) {
  await stack.stop('data');
  Object.assign(process.env, env);
  await stack.start('data');
}

const TRACE_ID = '4bf92f3577b34da6a3ce929d0e0e4736';
const SENDER = { traceparent: `00-${TRACE_ID}-00f067aa0ba902b7-01`, tracestate: 'shop=7' };

it.each([
  ["the sender's trace", SENDER],
  ['a new trace', {}],
])('follows an event to each attempt of every kind of target, in %s', async (_, context) => {
  const statuses = [500, 200];
  const target = await newTarget((_hit, response) => void response.writeHead(statuses.shift()!).end('private-reply'));
  const { id, api, source, routine_id } = await newRoutine(stack, { target: { type: 'pull', retry_delays_s: [1] } });
  await source.routine({ target: { type: 'stream' } });
  const secrets = { secret_url: `${target.url}/private-path`, headers: { 'x-key': 'private-header' } };
  const http = await source.routine({ target: { type: 'http', retry_delays_s: [1], ...secrets } });
  const sample = source.sample({ extra: { card: 'private-body' } });
  const sentAtMs = Date.now();
  expect(await post({ ...sample, headers: { ...sample.headers, ...context } })).toMatchObject({ status: 200 });

  const claimed = [];
  for (const status of ['failed', 'succeeded'] as const) {
    const [run] = (await api.call('claimRuns', { body: { routine_id, wait_s: 30 } })).runs;
    await api.call('reportOutcome', {
      run_id: run.run_id,
      body: { lease: run.lease, status, detail: 'private-detail' },
    });
    claimed.push(run);
  }

  const all = await exported(id, 6);
  const arrival = all.find(({ name }) => name === 'receive');
  expect(arrival).toMatchObject({
    kind: SERVER,
    evidence_id: claimed[0].evidence_id,
    runs: 3,
    'service.name': 'webhooks',
  });
  expect([arrival.traceId, arrival.parentSpanId]).toEqual(
    context === SENDER ? [TRACE_ID, '00f067aa0ba902b7'] : [claimed[0].headers.traceparent.slice(3, 35), undefined],
  );
  for (const span of all.filter((each) => each !== arrival))
    expect(span).toMatchObject({ traceId: arrival.traceId, parentSpanId: arrival.spanId });
  for (const span of all) {
    const times = [sentAtMs, span.startTimeUnixNano / 1e6 + 1, span.endTimeUnixNano / 1e6 + 1, Date.now() + 2];
    expect(times).toEqual(times.toSorted((a, b) => a - b));
  }
  expect(new Set(all.map(({ spanId }) => spanId)).size).toBe(6);

  const attemptsOf = (routineId: string) => all.filter((span) => span.routine_id === routineId);
  const attempts = [
    { name: 'attempt', kind: CLIENT, attempt: 1, status: { code: ERROR }, run_status: 'retrying' },
    { name: 'attempt', kind: CLIENT, attempt: 2, status: { code: 0 }, run_status: 'succeeded' },
  ];
  expect(attemptsOf(routine_id)).toMatchObject(attempts);
  expect(attemptsOf(http.routine_id)).toMatchObject(attempts);
  expect(attemptsOf(http.routine_id).map((span) => span['http.response.status_code'])).toEqual([500, 200]);

  expect(target.hits[0].body.toString()).toContain('private-body');
  const passedOn = (span: any) => ({ headers: { ...context, traceparent: contextOf(span) } });
  expect(claimed).toMatchObject(attemptsOf(routine_id).map(passedOn));
  expect(target.hits).toMatchObject(attemptsOf(http.routine_id).map(passedOn));
  const [message] = await runMessages(stack.nats, id, 1);
  expect(message.headers?.get('traceparent')).toBe(contextOf(all.find(({ kind }) => kind === PRODUCER)));

  for (const { url, headers, body } of exports) {
    expect([url, headers['x-api-key']]).toEqual(['/v1/traces', 'collector key']);
    for (const text of ['private-', new URL(target.url).host, source.secret])
      expect(body.toString()).not.toContain(text);
  }
});

it('traces an attempt whose lease ran out, one reported to another replica, and a replay', async () => {
  const { id, api, call, source, routine_id } = await newRoutine(stack, { target: { type: 'pull' } });
  const other = await stack.replica(['dispatch']);
  const claim = async (lease_s: number) =>
    (await api.call('claimRuns', { body: { routine_id, wait_s: 30, lease_s } })).runs[0];
  const sample = source.sample();
  await post({ ...sample, headers: { ...sample.headers, ...SENDER } });
  const claimed = [await claim(1), await claim(60)];
  const succeed = ({ run_id, lease }: (typeof claimed)[0], url?: string) =>
    call(`/runs/${run_id}/outcome`, { lease, status: 'succeeded' }, url);
  await exported(id, 2);
  expect(await succeed(claimed[1], other.runsUrl)).toMatchObject({ status: 200 });
  await exported(id, 3);
  await api.call('replayRuns', { body: { run_ids: [claimed[0].run_id] } });
  claimed.push(await claim(60));
  await succeed(claimed[2]);

  const [arrival, ...attempts] = await exported(id, 4);
  await other.stop();
  const inTrace = { traceId: TRACE_ID, parentSpanId: arrival.spanId };
  expect(attempts).toMatchObject([
    { ...inTrace, attempt: 1, attempt_status: 'expired', status: { code: ERROR, message: 'the lease ran out' } },
    { ...inTrace, attempt: 2, attempt_status: 'succeeded' },
    { ...inTrace, attempt: 1, replay_of: claimed[0].run_id },
  ]);
  expect(attempts.map(contextOf)).toEqual(claimed.map(({ headers }) => headers.traceparent));
});

it('samples whole traces, and tells each target whether its trace is sampled', async () => {
  await restartWith({ OTEL_TRACES_SAMPLER: 'parentbased_traceidratio', OTEL_TRACES_SAMPLER_ARG: '0.5' });
  const target = await newTarget();
  const { id, sendMany, runs } = await newRoutine(stack, { target: { type: 'http', url: target.url } });
  await sendMany(40);
  await runs(40, 'succeeded');
  // Stopping sends the spans that wait.
  await restartWith({ OTEL_TRACES_SAMPLER: '' });

  const sampled = target.hits.map(({ headers }) => String(headers.traceparent)).filter((text) => text.endsWith('-01'));
  expect([0, 40]).not.toContain(sampled.length);
  const all = await exported(id, 2 * sampled.length);
  expect(new Set(all.filter(({ name }) => name === 'attempt').map(contextOf))).toEqual(new Set(sampled));
  expect(new Set(all.map(({ traceId }) => traceId)).size).toBe(sampled.length);
});

it('speaks protobuf by default, and delivers events while the collector refuses, hangs or is gone', async () => {
  await restartWith({ OTEL_EXPORTER_OTLP_PROTOCOL: '', OTEL_TRACES_SAMPLER: 'somtimes' });
  expect(stack.logs.join()).toMatch(/OpenTelemetry: OTEL_TRACES_SAMPLER .*somtimes/);
  const target = await newTarget();
  const { sendMany, runs } = await newRoutine(stack, { target: { type: 'http', url: target.url } });
  answer = 401;
  await sendMany(1);
  const traceId = Buffer.from(String((await target.got(1))[0].headers.traceparent).split('-')[1], 'hex');
  const { headers } = await eventually(() => {
    expect(stack.logs.join()).toContain('the OpenTelemetry collector did not take them (401)');
    const found = exports.find(({ body }) => body.includes(traceId));
    expect(found).toBeDefined();
    return found!;
  });
  expect(headers['content-type']).toBe('application/x-protobuf');

  answer = 'never';
  await sendMany(10);
  await runs(11, 'succeeded');
  collector.close().closeAllConnections();
  await sendMany(10);
  await runs(21, 'succeeded');
  expect(target.hits).toHaveLength(21);
});

it('starts without tracing, and says why, if the variables are meant for another protocol', async () => {
  await restartWith({ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' });
  expect(stack.logs.join()).toContain('Tracing is off: OTEL_EXPORTER_OTLP_PROTOCOL must be');
  const target = await newTarget();
  await (await newRoutine(stack, { target: { type: 'http', url: target.url } })).sendMany(1);
  expect((await target.got(1))[0].headers.traceparent).toBeUndefined();
});

it('loads the SDK only where a collector is named', async () => {
  const script = `
    const { tracerProvider } = await import('#libs/tracing');
    const hasSdk = () => Object.keys(require.cache).some((file) => file.includes('@opentelemetry/sdk'));
    await Promise.all([import('#services/evidence'), import('#services/dispatch')]);
    for (const endpoint of ['', 'http://127.0.0.1:${new URL(process.env.OTEL_EXPORTER_OTLP_ENDPOINT!).port}']) {
      process.env.OTEL_EXPORTER_OTLP_ENDPOINT = endpoint;
      await tracerProvider.useFactory({ lifetime: { onStop() {} } });
      console.log(hasSdk());
    }`;
  const { stdout } = await promisify(execFile)(process.execPath, ['-e', `(async () => {${script}})()`], {
    cwd: ROOT,
    env: {},
  });
  expect(stdout).toBe('false\ntrue\n');
});
