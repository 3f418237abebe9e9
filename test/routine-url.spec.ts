import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { seal } from '#libs/secrets';
import { eventually } from '#test/eventually';
import { routineHeaders, type Sending, webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { runMessages } from '#test/streams';
import { newWorkspace, type Workspace } from '#test/workspace';

const stack = useStack();
let ws: Workspace;
beforeEach(async () => void (ws = await newWorkspace(stack)));

const nowS = () => Math.floor(Date.now() / 1000);
const ofSize = (bytes: number) => `{"type":"t","data":"${'x'.repeat(bytes - 22)}"}`;
const runBodies = async (count: number) =>
  (await runMessages(stack.nats, ws.id, count)).map(({ data }) => Buffer.from(data));

/** A chunked request whose body the test writes at its own pace. */
function chunked(url: string, headers: Record<string, string>) {
  const request = httpRequest(url, { method: 'POST', headers });
  const status = once(request, 'response').then(([response]) => response.resume().statusCode as number);
  const write = (bytes: Buffer) => new Promise((done) => request.write(bytes, done));
  return { request, status, write };
}

describe("a routine's URL", () => {
  it('takes an event that is signed as OpenBot documents', async () => {
    const { status, secret, routine_id } = await webhookRoutine(ws, {
      event_type: 'deployment.completed',
      filters: [{ pointer: '/environment', value: 'production' }],
    });
    expect(secret).toMatch(/^whsec_[\w-]{43}$/);
    expect(await status({ type: 'deployment.completed', data: { environment: 'production' } })).toBe(202);

    const [receipt] = await ws.receipts(1);
    expect(receipt).toMatchObject({ routine_id, result: 'started', run_status: 'published', connection_id: null });
    expect(receipt).not.toHaveProperty('failed_filter');
    const { evidence } = await ws.api.call('readReceipt', { receipt_id: receipt!.receipt_id });
    expect(evidence).toMatchObject({ trust: 'fresh', type_signed: true, event_type: 'deployment.completed' });
  });

  it('answers 202 once and 200 to repeats, for each routine, also when copies race or were ignored', async () => {
    const [one, other] = [await webhookRoutine(ws), await webhookRoutine(ws, { event_type: 'another' })];
    const raced = await Promise.all(Array.from({ length: 8 }, () => one.status({ type: 'a' }, { id: 'd1' })));
    expect(raced.toSorted((a, b) => a - b)).toEqual([200, 200, 200, 200, 200, 200, 200, 202]);
    expect(await one.status({ type: 'changed' }, { id: 'd1' })).toBe(200);
    expect(await one.status({ type: 'a' }, { id: 'd2' })).toBe(202);
    expect(await other.status({ type: 'a' }, { id: 'd1' })).toBe(202);
    expect(await other.status({ type: 'another' }, { id: 'd1' })).toBe(200);
    await ws.receipts(3);
    await runBodies(2);
  });

  it('refuses by the table, and leaves the id free to be sent again', async () => {
    const routine = await webhookRoutine(ws);
    const signature = (value: string | null) => ({ headers: { 'X-OpenBot-Signature': value } });
    const good = { type: 't' };
    const cases: [number, string, object | string, Sending?][] = [
      [400, 'is empty', ''],
      [400, 'not valid JSON', '<a/>'],
      [400, 'not UTF-8', Buffer.from('{"type":"\xe9"}', 'latin1')],
      [400, 'JSON object', '[{"type":"t"}]'],
      [400, 'JSON object', 'null'],
      [400, 'type must', {}],
      [400, 'type must', { type: '' }],
      [400, 'type must', { type: 7 }],
      [400, 'type must', { type: 'x'.repeat(257) }],
      [400, 'occurredAt', { type: 't', occurredAt: 'yesterday' }],
      [400, 'occurredAt', { type: 't', occurredAt: 1_700_000_000 }],
      [400, '256 levels', `{"type":"t","data":${'['.repeat(10_000)}${']'.repeat(10_000)}}`],
      [401, 'no active key', good, { secret: 'whsec_wrong' }],
      [401, 'no active key', 'not JSON, and not read', { secret: 'whsec_wrong' }],
      [401, 'Signature', good, signature(null)],
      [401, 'Signature', good, signature('')],
      [401, 'Signature', good, signature('sha256=ab')],
      [401, 'Signature', good, signature(`sha256=${'é'.repeat(64)}`)],
      [401, 'Timestamp', good, { headers: { 'X-OpenBot-Timestamp': null } }],
      [401, 'Timestamp', good, { timestamp: 'now' }],
      [401, 'behind', good, { timestamp: nowS() - 310 }],
      [401, 'ahead', good, { timestamp: nowS() + 400 }],
      [401, 'Delivery-Id', good, { headers: { 'X-OpenBot-Delivery-Id': null } }],
      [401, 'Delivery-Id', good, { id: '-starts-badly' }],
      [401, 'Delivery-Id', good, { id: 'x'.repeat(257) }],
      [404, 'no webhook', good, { url: `${routine.url}0` }],
      [404, 'no webhook', good, { url: `${stack.gatewayUrl}/routines/${routine.routine_id}` }],
      [413, '65536 bytes', ofSize(65_537)],
      [415, 'application/json', good, { headers: { 'Content-Type': 'text/plain' } }],
      [415, 'application/json', good, { headers: { 'Content-Type': null } }],
      [415, 'application/json', good, { headers: { 'Content-Type': 'application/vnd.api+json' } }],
      [415, 'application/json', good, { headers: { 'Content-Type': 'application/jsonl' } }],
      [415, 'Content-Encoding', good, { headers: { 'Content-Encoding': 'gzip' } }],
    ];
    for (const [index, [status, cause, body, sending]] of cases.entries()) {
      const answer = await routine.send(body, { id: 'again', ...sending });
      expect({ index, ...answer }).toEqual({ index, status, detail: expect.stringContaining(cause) });
    }
    expect((await fetch(routine.url!)).status).toBe(404);
    expect(await routine.status(good, { id: 'again' })).toBe(202);
    await ws.receipts(1);
    expect(await ws.refusal('unsupported_encoding')).toMatchObject({ routine_id: routine.routine_id });
  });

  it('passes on, byte for byte, what real senders send', async () => {
    const routine = await webhookRoutine(ws);
    const cases: [string, Sending?][] = [
      ['{"type":"t"}', { headers: { 'Content-Type': 'Application/JSON; charset=UTF-8' } }],
      ['{"type":"t"}', { url: `${routine.url}/` }],
      ['{"type":"t"}', { url: `${routine.url}?from=ci`, timestamp: nowS() - 240 }],
      ['{"type":"t"}', { id: `a${'.:_-Z'.repeat(51)}` }],
      ['\uFEFF{"type":"t"}'],
      ['{ "type": "t", "data": { "u": "a\\/b" }, "unknown": 1, "occurredAt": "2026-10-07T10:00:00+02:00" }'],
      ['{"type":"\\u0000 \\ud800","data":"\\u0000\\udc00"}'],
      ['{"type":"line\\r\\nbreak and space"}'],
      [`{"type":"${'é'.repeat(200)}"}`],
      [`{"type":"${'😀'.repeat(256)}"}`],
      [ofSize(65_536)],
    ];
    for (const [body, sending] of cases) expect(await routine.status(body, sending)).toBe(202);
    expect(await runBodies(cases.length)).toEqual(cases.map(([body]) => Buffer.from(body)));
    const types = (await ws.receipts(cases.length)).map(({ event_type }) => event_type);
    expect(types).toEqual(expect.arrayContaining(['\0 \ud800', '😀'.repeat(256)]));
  });

  it('verifies a chunked body that is split inside a character, and refuses one past the cap before its end', async () => {
    const { url, secret } = await webhookRoutine(ws);
    const body = Buffer.from('{"type":"é"}');
    const split = chunked(url!, routineHeaders(secret!, body));
    await split.write(body.subarray(0, 10));
    split.request.end(body.subarray(10));
    expect(await split.status).toBe(202);
    expect(await runBodies(1)).toEqual([body]);

    const endless = chunked(url!, routineHeaders(secret!, body));
    await endless.write(Buffer.alloc(65_537));
    expect(await endless.status).toBe(413);
    endless.request.destroy();
  });

  it('answers 413 when the instruction and the event pass 100,000 characters, unless no run would start', async () => {
    const routine = await webhookRoutine(ws, { instruction: '😀'.repeat(50_000), event_type: 't' });
    expect(await routine.status(ofSize(49_000))).toBe(202);
    expect(await routine.send(ofSize(50_100), { id: 'long' })).toEqual({
      status: 413,
      detail: expect.stringContaining('100000 characters'),
    });
    expect(await routine.status({ type: 'other', data: 'x'.repeat(60_000) })).toBe(202);
    await ws.api.call('changeRoutine', { ...routine.at, body: { instruction: 'Be brief.' } });
    expect(await routine.status(ofSize(50_100), { id: 'long' })).toBe(202);
  });

  it('answers 429 past the limit, for that route alone', async () => {
    const [busy, quiet] = [await webhookRoutine(ws), await webhookRoutine(ws)];
    const gateway = await stack.replica(['ingest'], { HOOKWELL_RATE_LIMIT: '1' });
    const via = ({ url }: { url: string | null }) => ({ url: gateway.gatewayUrl + new URL(url!).pathname });
    const statuses = await Promise.all(Array.from({ length: 40 }, () => busy.status(undefined, via(busy))));
    expect(new Set(statuses)).toEqual(new Set([202, 429]));
    expect(await quiet.status(undefined, via(quiet))).toBe(202);
    await gateway.stop();
  });

  it('ends the old secret at once, also for a request whose body was still arriving', async () => {
    const routine = await webhookRoutine(ws);
    const body = Buffer.from('{"type":"t"}');
    const slow = chunked(routine.url!, routineHeaders(routine.secret!, body));
    await slow.write(body.subarray(0, 3));
    const { secret } = await ws.api.call('renewRoutineSecret', routine.at);
    slow.request.end(body.subarray(3));
    expect([await slow.status, await routine.status(), await routine.status(body, { secret })]).toEqual([
      401, 401, 202,
    ]);
  });

  it('ends with the trigger or the routine, and comes back as another', async () => {
    const routine = await webhookRoutine(ws);
    const change = (body: object) => ws.api.call('changeRoutine', { ...routine.at, body });
    const renamed = await change({ name: 'renamed', trigger: { type: 'webhook' }, event_type: 'ping' });
    expect([renamed.url, renamed.secret, await routine.status()]).toEqual([routine.url, undefined, 202]);

    const scheduled = await change({ trigger: { type: 'schedule', cron: '0 0 29 2 *' } });
    expect(scheduled).toMatchObject({ url: null, has_secret: false, event_type: 'ping' });
    expect((await ws.request('POST', `/routines/${routine.routine_id}/secret`)).status).toBe(409);

    const back = await change({ trigger: { type: 'webhook' } });
    const anew = { url: back.url!, secret: back.secret! };
    expect(await routine.status()).toBe(404);
    expect(await routine.status(undefined, { url: anew.url })).toBe(401);
    expect(await routine.status(undefined, anew)).toBe(202);
    await ws.receipts(2);

    await ws.api.call('deleteRoutine', routine.at);
    expect(await routine.status(undefined, anew)).toBe(404);
    expect(await ws.allReceipts()).toEqual([]);
    expect(await stack.sql('SELECT FROM subscriptions.secrets WHERE owner LIKE $1', [`%${ws.id}%`])).toEqual([]);
  });

  it('answers 503 while its secret cannot be read, until a new one is made', async () => {
    const routine = await webhookRoutine(ws);
    const foreign = await seal(stack.kek, 'ws_another', routine.secret!);
    await stack.sql('UPDATE subscriptions.secrets SET envelope = $1 WHERE owner LIKE $2', [foreign, `%${ws.id}%`]);
    await ws.api.call('changeRoutine', { ...routine.at, body: { name: 'published again' } });
    expect(await routine.send()).toEqual({ status: 503, detail: expect.stringContaining('secret cannot be read') });
    expect(await routine.status(undefined, await ws.api.call('renewRoutineSecret', routine.at))).toBe(202);
  });

  it('answers 503 while events cannot be recorded, and admits the id once afterwards', async () => {
    const routine = await webhookRoutine(ws);
    await stack.stop('data');
    expect(await routine.status(undefined, { id: 'late' })).toBe(503);
    await stack.start('data');
    await eventually(async () => expect(await routine.status(undefined, { id: 'late' })).toBe(200));
    await ws.receipts(1);
  });
});
