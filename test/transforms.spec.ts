import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { webhookRoutine } from '#test/routines';
import { ALLOW_LOOPBACK, eventOf, newRoutine, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const browser = useBrowser(stack);

const DOUBLING = `export default ({ data }) => {
  if (data.n === 1) return null;
  if (data.n === 2) throw new Error('not ' + data.word);
  return { body: { twice: data.n * 2, word: data.word } };
}`;

it('sends what the transform gives, signed, and shows it without any sealed value', async () => {
  const target = await newTarget();
  const { routine, send, runs, read, clientAs } = await newRoutine(stack, {
    target: {
      type: 'http',
      secret_url: `${target.url}/T0KEN-of-the-url?key=T0KEN`,
      headers: { Authorization: 'T0KEN' },
    },
    transform: `export default ({ data }) => ({
      body: { id: data.id + 1n, word: data.word },
      headers: { 'X-Word': data.word, authorization: 'mine', host: 'other.test', 'webhook-signature': 'v1,mine' },
      path: '//other.test/a b',
      query: { key: 'mine', n: 1 },
    })`,
  });
  await send('{"id":9007199254740993,"word":"PRIVATE"}');
  const [{ url, body, headers }] = await target.got(1);
  expect(url).toBe('/hook/T0KEN-of-the-url//other.test/a%20b?key=T0KEN&n=1');
  expect(body.toString()).toBe('{"id":9007199254740994,"word":"PRIVATE"}');
  expect(headers).toMatchObject({ 'x-word': 'PRIVATE', authorization: 'T0KEN', host: new URL(target.url).host });
  expect(new Webhook(routine.target_secret!).verify(body, headers as any)).toMatchObject({ word: 'PRIVATE' });

  const [{ run_id }] = await runs(1, 'succeeded');
  const { history } = await read(run_id);
  expect(history[0]!.sent).toMatchObject({
    method: 'POST',
    url: expect.stringContaining('/[sealed]//other.test/a%20b?'),
    headers: { authorization: '[sealed]', 'webhook-signature': headers['webhook-signature'] },
    body: body.toString(),
    whole: true,
  });
  expect(JSON.stringify(history)).not.toContain('T0KEN');
  expect(JSON.stringify([await stack.sql('SELECT history FROM dispatch.runs'), stack.logs])).not.toContain('PRIVATE');
  expect((await (await clientAs('viewer')).call('readRun', { run_id: run_id! })).history[0]!.sent).toBeNull();
});

it('null cancels a run, a throw fails it at once, and a retry uses the mended code', async () => {
  const target = await newTarget();
  const { sendMany, runs, read, change, api, routine_id } = await newRoutine(stack, {
    target: { type: 'http', url: target.url },
    transform: DOUBLING,
  });
  await sendMany(4, () => ({ word: 'two' }));
  await runs(2, 'succeeded');
  expect((await read((await runs(1, 'cancelled'))[0]!.run_id)).history).toMatchObject([{ status: 'cancelled' }]);
  const [{ run_id }] = await runs(1, 'failed');
  expect((await read(run_id)).history).toMatchObject([{ reply: 'line 3: Error: not two', sent: null }]);
  await change({ transform: DOUBLING.replace('=== 2', '=== 9') });
  await api.call('retryRuns', { body: { routine_id, run_status: 'failed' } });
  await runs(3, 'succeeded');
  expect(target.hits.map(({ json }) => json.twice).sort((a, b) => a - b)).toEqual([0, 4, 6]);
});

it("a worker gets the transform's body, and only the runs that it lets through", async () => {
  const { sendMany, runs, read, api } = await newRoutine(stack, { instruction: 'Count.', transform: DOUBLING });
  await sendMany(4, () => ({ word: 'two' }));
  await runs(4, 'queued');
  const claim = async () => (await api.call('claimRuns', { body: { wait_s: 20 } })).runs[0]!;
  const [first, second] = [await claim(), await claim()];
  expect([eventOf(first).twice, eventOf(second).twice]).toEqual([0, 6]);
  expect(second.prompt).toContain('"data":{"twice":6,"word":"two"}}');
  await api.call('reportOutcome', { run_id: second.run_id, body: { lease: second.lease, status: 'succeeded' } });
  expect((await read(second.run_id)).history).toMatchObject([
    { sent: { url: null, body: '{"twice":6,"word":"two"}' } },
  ]);
  expect((await read((await runs(1, 'failed'))[0]!.run_id)).history[0]!.reply).toContain('not two');
  await runs(1, 'cancelled');
});

it('a claim is not held up by a row of endless loops, and loses none of the runs behind them', async () => {
  const { sendMany, runs, api } = await newRoutine(stack, {
    target: { type: 'pull' },
    transform: 'export default ({ data }) => { while (data.n > 0 && data.n < 3); return { body: data }; }',
  });
  await sendMany(4);
  await runs(4, 'queued');
  const claim = async () => (await api.call('claimRuns', { body: { max: 10, wait_s: 20 } })).runs.map(eventOf);
  expect([await claim(), await claim()]).toMatchObject([[{ n: 0 }], [{ n: 3 }]]);
  await runs(2, 'failed');
});

it('a format says what the transform gives, and shows no routing key', async () => {
  const target = await newTarget();
  const { send, runs, read } = await newRoutine(stack, {
    target: { type: 'http', url: target.url, format: 'pagerduty', routing_key: 'R0UTING' },
    transform: 'export default ({ data }) => ({ body: `${data.host} is down` })',
  });
  await send({ host: 'db1' });
  expect(await target.got(1)).toMatchObject([
    { json: { routing_key: 'R0UTING', payload: { summary: 'db1 is down' } } },
  ]);
  const { history } = await read((await runs(1, 'succeeded'))[0]!.run_id);
  expect(JSON.parse(history[0]!.sent!.body).routing_key).toBe('[sealed]');
});

it('a format shows what was sent without a transform too', async () => {
  const target = await newTarget();
  const { send, runs, read } = await newRoutine(stack, {
    target: { type: 'http', secret_url: `${target.url}/T0KENT0KEN`, format: 'slack' },
  });
  await send({ host: 'db1' });
  const [hit] = await target.got(1);
  const { sent } = (await read((await runs(1, 'succeeded'))[0]!.run_id)).history[0]!;
  expect(JSON.parse(sent!.body)).toEqual(hit!.json);
  expect(JSON.stringify(sent)).not.toContain('T0KEN');
});

it('refuses code that cannot run, with its line, and a transform for the stream', async () => {
  const { change, send, runs, call } = await newRoutine(stack, { target: { type: 'pull' }, transform: DOUBLING });
  const broken = 'export default (event) => ({\n  body: ,\n})';
  const refusal = (text: string) => ({ status: 400, message: expect.stringContaining(text) });
  await expect(change({ transform: broken })).rejects.toMatchObject(refusal('transform: line 2: SyntaxError'));
  await expect(change({ target: { type: 'stream' } })).rejects.toMatchObject(refusal('transform: the stream'));
  await send({ n: 4 });
  const [{ evidence_id }] = await runs(1, 'queued');
  const tried = (transform: string) => call('/transforms/try', { transform, evidence_id });
  expect(await tried(DOUBLING)).toMatchObject({ status: 200, body: { body: '{"twice":8}' } });
  expect(await tried(broken)).toMatchObject({ status: 400, body: { line: 2 } });
  const stranger = await newRoutine(stack, {});
  expect((await stranger.call('/transforms/try', { transform: DOUBLING, evidence_id })).status).toBe(404);
  expect(await change({ target: { type: 'stream' }, transform: null })).toMatchObject({ transform: null });
});

it('the command line tries, saves, applies and exports a transform, and shows a proposed one', async () => {
  const [cli, target] = [await newTerminal(stack), await newTarget()];
  const hook = await webhookRoutine(cli, { target: { type: 'http', url: target.url } });
  const code = join(stack.dir, 'doubling.js');
  writeFileSync(code, DOUBLING);
  await hook.status('{"type":"order","data":{"n":21}}');
  const [{ receipt_id }] = await cli.receipts(1, { run_status: 'succeeded' });
  expect(await cli.text(['routines', 'try', 'hook', '--transform', code])).toContain('| {"twice":42}');
  await cli.text(['routines', 'edit', 'hook', '--transform', code]);
  expect(await cli.json(['routines', 'try', 'hook', '--event', receipt_id])).toMatchObject({ body: '{"twice":42}' });
  await hook.status('{"type":"order","data":{"n":5}}');
  const [latest] = await cli.receipts(2, { run_status: 'succeeded' });
  expect(await cli.text(['receipts', 'show', latest!.receipt_id])).toMatch(/\| POST http[^]*\| \{"twice":10\}/);

  const changes = async (file: string) => (await cli.json(['apply', file])).changes;
  const yaml = `routines:
  - { name: hook, trigger: webhook, target: { type: http, url: '${target.url}' }, transform: { file: doubling.js } }`;
  expect([await changes(cli.file(yaml)), await changes(cli.file(await cli.text(['export'])))]).toEqual([[], []]);
  writeFileSync(code, '\n\nexport default (');
  for (const flags of [['--dry-run'], []]) {
    expect((await cli.run(['apply', cli.file(yaml), ...flags])).stderr).toMatch(/:2: transform: line 3: SyntaxError/);
  }

  const { routine_id } = await cli.api.call('createRoutine', {
    body: { name: 'agent', trigger: { type: 'webhook' }, instruction: 'Count.' },
  });
  await cli.api.call('changeRoutine', { routine_id, query: { propose: 'true' }, body: { transform: DOUBLING } });
  expect(await cli.text(['routines', 'show', 'agent'])).toContain('|   if (data.n === 1) return null;');
});

it('the console shows the result as you type, and a failed request beside its answer', async () => {
  const target = await newTarget((_hit, response) => void response.writeHead(422).end('no such order'));
  const { api, routine_id, send, runs } = await newRoutine(stack, {
    target: { type: 'http', url: target.url, headers: { authorization: 'T0KEN' }, retry_delays_s: [] },
  });
  await send({ n: 21 });
  const [{ receipt_id }] = await runs(1, 'failed');
  const receipt = await browser.open(api, `/receipts/${receipt_id}`);
  await receipt.getByRole('group', { name: 'Sent', exact: true }).getByText('{"n":21}').waitFor();
  await receipt.getByRole('group', { name: 'Answered', exact: true }).getByText('no such order').waitFor();
  await receipt.getByText('Copy as curl').click();
  expect(await copyable(receipt, 'curl command')).toMatch(/^curl [^]*authorization: \[sealed\][^]*'\{"n":21\}'$/);

  const page = await browser.open(api, `/routines/${routine_id}`);
  await press(page, 'Add a transform');
  await fill(page, 'Transform', '\nexport default (');
  await expectText(page, 'line 2: SyntaxError');
  await fill(page, 'Transform', DOUBLING);
  await expectText(page, '{"twice":42}');
  await press(page, 'Save');
  await expectText(page, 'Saved.');
  expect((await api.call('readRoutine', { routine_id })).transform).toBe(DOUBLING);
});
