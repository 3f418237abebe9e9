import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeEach, describe, expect, it } from '@jest/globals';
import { Webhook } from 'standardwebhooks';
import { keyOf, type RoutineEntity } from '#libs/config';
import { DAY_MS } from '#libs/model';
import { Keyring } from '#libs/secrets/keyring';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, type Workspace } from '#test/workspace';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
let ws: Workspace;
beforeEach(async () => void (ws = await newWorkspace(stack)));

const HOOK = { name: 'hook', trigger: { type: 'webhook' } };
const http = (more: object = {}) => ({ target: { type: 'http', url: `${stack.apiUrl}/nowhere`, ...more } });

/** The routine as the data plane gets it, and a way to open its secrets. */
async function inSnapshot(id: string) {
  const bucket = await stack.nats.jetstream().views.kv('HOOKWELL_CONFIG', { bindOnly: true });
  const entry = await bucket.get(keyOf({ kind: 'routine', workspace_id: ws.id, id, entity: null }));
  const { entity } = entry!.json<{ entity: RoutineEntity }>();
  const keyring = await Keyring.fromPem(await readFile(join(stack.dir, 'kek.private.pem'), 'utf8'));
  const open = async (ref: string | null) => (await keyring.open(ws.id, entity.sealed![ref!]!))!.reveal();
  return { ...entity, open };
}

describe("a routine's settings", () => {
  it('have defaults, stay when a change leaves them out, and are cleared by null', async () => {
    expect((await webhookRoutine(ws)).target).toEqual({ type: 'stream' });
    const given = {
      instruction: 'Look.',
      event_type: 't',
      owner: { type: 'channel', id: 'ops' },
      filters: [{ pointer: '', value: 1 }],
      concurrency: 1,
      order_by: '/id',
      delay_s: 5,
      debounce: { wait_s: 30, by: '/id' },
    };
    const { routine_id } = await webhookRoutine(ws, given);
    const patch = async (body: object) => (await ws.request('PATCH', `/routines/${routine_id}`, body)).body;
    expect(await patch({ hold: true })).toMatchObject({ ...given, target: { type: 'pull' }, active: true, hold: true });
    const nulls = Object.fromEntries(Object.keys(given).map((name) => [name, null]));
    expect(await patch(nulls)).toMatchObject({ ...nulls, filters: [], target: { type: 'pull' } });
    const { trigger } = await patch({ trigger: { type: 'schedule', cron: ' 0 0 29 2 * ' } });
    expect(trigger).toEqual({ type: 'schedule', cron: '0 0 29 2 *', timezone: 'UTC' });
  });

  it('are refused with the cause, on making and on changing', async () => {
    const { routine_id } = await webhookRoutine(ws);
    const filter = (pointer: unknown, value: unknown) => ({ pointer, value });
    const cases: [string, object][] = [
      ['trigger must be an object whose type', { trigger: { type: 'toString' } }],
      ['trigger must be an object whose type', { trigger: [{ type: 'webhook' }] }],
      ['trigger must be an object whose type', { trigger: null }],
      ['cron should not exist', { trigger: { type: 'webhook', cron: '* * * * *' } }],
      ['no such subscription', { trigger: { type: 'subscription', connection_id: 'c', subscription_id: 's' } }],
      ['cron must be five', { trigger: { type: 'schedule', cron: 'daily' } }],
      ['timezone', { trigger: { type: 'schedule', cron: '* * * * *', timezone: 'Berlin' } }],
      ['JSON Pointer', { filters: [filter('environment', 1)] }],
      ['JSON Pointer', { filters: [filter('/a~2', 1)] }],
      ['JSON Pointer', { filters: [filter(5, 1)] }],
      ['JSON Pointer', { order_by: 'id' }],
      ['value must be', { filters: [filter('/a', {})] }],
      ['value must be', { filters: [filter('/a', undefined)] }],
      ['filters', { filters: [null] }],
      ['filters', { filters: [[]] }],
      ['filters', { filters: filter('/a', 1) }],
      ['128', { filters: Array.from({ length: 129 }, (_, index) => filter(`/${index}`, 1)) }],
      ['filters.1: no event can match', { filters: [filter('/a', 1), filter('/a', '1')] }],
      ['event_type', { event_type: '' }],
      ['instruction', { instruction: 'x'.repeat(100_001) }],
      ['owner', { owner: { type: 'person', id: 'a' } }],
      ['concurrency', { concurrency: 0 }],
      ['delay_s', { delay_s: '5' }],
      ['wait_s', { debounce: { by: '/id' } }],
      ['JSON Pointer', { debounce: { wait_s: 1, by: 'id' } }],
      ['active', { active: 'false' }],
      ['target must be an object whose type', { target: 'pull' }],
      ['HOOKWELL_ALLOW_TARGETS', http({ url: 'http://127.0.0.2/' })],
      ['target.url', http({ url: 'example' })],
      ['timeout_s', http({ timeout_s: '5' })],
      ['retry_delays_s', http({ retry_delays_s: [1, -1] })],
      ['HMAC profile', http({ sign_as: 'discord_ed25519' })],
      ['one line', http({ headers: { Authorization: 'a\r\nHost: b' } })],
      ['one line', http({ headers: { Authorization: { a: 1 } } })],
    ];
    for (const [cause, body] of cases) {
      const refused = { status: 400, body: { detail: expect.stringContaining(cause) } };
      expect(await ws.request('POST', '/routines', { ...HOOK, ...body })).toEqual(refused);
      expect(await ws.request('PATCH', `/routines/${routine_id}`, body)).toEqual(refused);
    }
    const infinite = await ws.request('PATCH', `/routines/${routine_id}`, '{"filters":[{"pointer":"","value":1e999}]}');
    expect(infinite.status).toBe(400);
  });

  it('fit one message of the broker at their largest', async () => {
    const routine = await webhookRoutine(ws, http({ headers: { A: 'x'.repeat(8000) } }));
    for (let renewal = 0; renewal < 6; renewal++) await ws.api.call('renewTargetSecret', routine.at);
    const patch = (letters: number) =>
      ws.request('PATCH', `/routines/${routine.routine_id}`, {
        trigger: { type: 'alert' },
        instruction: '\0'.repeat(100_000),
        filters: [{ pointer: '', value: 'x'.repeat(letters) }],
      });
    expect(await patch(384_000)).toMatchObject({ status: 413, body: { detail: expect.stringContaining('shorten') } });
    expect((await patch(381_000)).status).toBe(200);
    expect((await inSnapshot(routine.routine_id)).instruction).toHaveLength(100_000);
  });

  it('allow 64 routines in a workspace, also when requests race', async () => {
    const answers = await Promise.all(Array.from({ length: 66 }, () => ws.request('POST', '/routines', HOOK)));
    expect(answers.filter(({ status }) => status !== 201).map(({ status }) => status)).toEqual([409, 409]);
    expect(new Set(answers.flatMap(({ body }) => body.url ?? [])).size).toBe(64);
  });
});

describe("a routine's secrets", () => {
  it('are shown once, and are nowhere in plaintext', async () => {
    const headers = { Authorization: 'Bearer of-the-target' };
    const routine = await webhookRoutine(ws, http({ headers }));
    const entity = await inSnapshot(routine.routine_id);
    expect(await entity.open(entity.target_secrets[0]!.secret_ref)).toBe(routine.target_secret);
    expect(JSON.parse(await entity.open(entity.setting_refs.headers))).toEqual(headers);
    expect(routine.target).toMatchObject({ header_names: ['Authorization'], timeout_s: 30, sign_as: null });
    expect(new Webhook(routine.target_secret!).sign('id', new Date(), '{}')).toMatch(/^v1,/);

    const everywhere = JSON.stringify([
      entity,
      stack.logs,
      await ws.api.call('listRoutines', {}),
      await ws.api.call('changeRoutine', { ...routine.at, body: { name: 'renamed' } }),
      await ws.api.call('listAuditEvents', {}),
      await stack.sql('SELECT event FROM subscriptions.events UNION ALL SELECT envelope FROM subscriptions.secrets'),
    ]);
    for (const secret of [routine.secret, routine.target_secret, 'of-the-target'])
      expect(everywhere).not.toContain(secret);
  });

  it('keep the old target secret for a day, and the one in use through repeated renewals', async () => {
    const routine = await webhookRoutine(ws, http());
    let newest = '';
    for (let renewal = 0; renewal < 7; renewal++) newest = (await ws.api.call('renewTargetSecret', routine.at)).secret;
    const { target_secrets, open } = await inSnapshot(routine.routine_id);
    const [current, oldest] = [target_secrets[0]!, target_secrets.at(-1)!];
    expect(target_secrets).toHaveLength(5);
    expect([await open(current.secret_ref), current.not_after_ms]).toEqual([newest, null]);
    expect(await open(oldest.secret_ref)).toBe(routine.target_secret);
    expect(Math.abs(oldest.not_after_ms! - Date.now() - DAY_MS)).toBeLessThan(60_000);
  });

  it("follow the target: headers stay with their server, and a secret suits the vendor's SDK", async () => {
    const routine = await webhookRoutine(ws, http({ headers: { 'X-Key': 'k' } }));
    const patch = (body: object) => ws.request('PATCH', `/routines/${routine.routine_id}`, body);
    const { body: resent } = await patch({ target: { ...(routine.target as object), sign_as: 'stripe_v1' } });
    expect([resent.target.header_names, resent.target_secret]).toEqual([['X-Key'], undefined]);
    expect(await patch(http({ url: `${stack.runsUrl}/nowhere` }))).toMatchObject({ status: 400 });
    expect((await patch(http({ sign_as: 'contentful_sha256' }))).body.target_secret).toMatch(/^[0-9a-f]{64}$/);
    const entity = await inSnapshot(routine.routine_id);
    expect(await entity.open(entity.setting_refs.headers)).toBe('{"X-Key":"k"}');

    expect((await patch(http({ headers: null }))).body.target.header_names).toEqual([]);
    await patch({ target: { type: 'pull' } });
    const { sealed, secret_ref } = await inSnapshot(routine.routine_id);
    expect(Object.keys(sealed!)).toEqual([secret_ref]);
    expect((await ws.request('POST', `/routines/${routine.routine_id}/target-secret`)).status).toBe(409);
  });
});

describe('a proposal', () => {
  let asAgent: (method: string, path: string, body?: object) => ReturnType<Workspace['request']>;
  beforeEach(async () => {
    const { token } = await ws.api.call('createToken', { body: { name: 'helper', role: 'agent' } });
    asAgent = (method, path, body) => ws.request(method, path, body, token);
  });

  it('lists a routine with its URL and no secret, and its first secret accepts it', async () => {
    const { status, body: made } = await asAgent('POST', '/routines', HOOK);
    const path = `/routines/${made.routine_id}`;
    expect([status, made.secret]).toEqual([201, undefined]);
    expect((await ws.api.call('listRoutines', {})).routines).toMatchObject([
      { url: made.url, accepted: false, active: false, has_secret: false, target: { type: 'pull' } },
    ]);
    const { status: sendTo } = await webhookRoutine(ws);
    expect(await sendTo(undefined, { url: made.url })).toBe(401);
    expect((await ws.request('POST', `${path}/test`)).status).toBe(409);
    expect((await asAgent('PATCH', path, { event_type: 'ping' })).body).toMatchObject({ url: made.url, active: false });

    const stale = await ws.request('POST', `${path}/secret?proposal_id=${made.proposal.proposal_id}`);
    expect(stale.status).toBe(409);
    const { secret } = (await ws.request('POST', `${path}/secret`)).body;
    expect(await sendTo(undefined, { url: made.url, secret })).toBe(202);
    expect(await ws.receipts(1)).toMatchObject([{ result: 'started', run_status: 'queued' }]);
    expect((await asAgent('GET', path)).body).toMatchObject({ accepted: true, proposal: null, event_type: 'ping' });
  });

  it('changes nothing until it is accepted, and then keeps the URL and the secret', async () => {
    const routine = await webhookRoutine(ws, { instruction: 'Look.' });
    const path = `/routines/${routine.routine_id}`;
    await asAgent('PATCH', path, { event_type: 'other' });
    const { body } = await asAgent('PATCH', path, { filters: [{ pointer: '', value: null }] });
    expect(body).toMatchObject({ event_type: null, filters: [], proposal: { proposed_by: { name: 'helper' } } });
    expect(body.proposal.changes).toEqual({ event_type: 'other', filters: [{ pointer: '', value: null }] });
    await routine.send();

    const accepted = await ws.request('POST', `${path}/accept?proposal_id=${body.proposal.proposal_id}`);
    expect(accepted).toMatchObject({ status: 200, body: { url: routine.url, event_type: 'other', proposal: null } });
    await routine.send();
    expect(await ws.receipts(2)).toMatchObject([{ reason: 'event_type' }, { result: 'started' }]);
    expect((await ws.request('POST', `${path}/accept`)).status).toBe(409);
    const { audit_events } = await ws.api.call('listAuditEvents', { query: { limit: 2 } });
    expect(audit_events).toMatchObject([{ action: 'routine.accept' }, { action: 'routine.propose' }]);
  });

  it("sees none of a subscription's events until it is accepted", async () => {
    const source = await ws.subscribe();
    const { body } = await asAgent('POST', '/routines', { name: 'a', trigger: { type: 'subscription', ...source.at } });
    await source.deliver();
    await ws.api.call('acceptProposal', { routine_id: body.routine_id });
    await source.deliver();
    expect(await ws.receipts(2)).toMatchObject([{ result: 'started' }, { result: 'recorded' }]);
  });

  it('can be asked for with any token, and rejected', async () => {
    const { body: made } = await ws.request('POST', '/routines?propose=true', HOOK);
    expect([made.accepted, made.secret]).toEqual([false, undefined]);
    expect((await ws.request('POST', '/routines?propose=yes', HOOK)).status).toBe(400);
    expect(await ws.api.call('rejectProposal', { routine_id: made.routine_id })).toEqual({ routines: [] });

    const { at } = await webhookRoutine(ws, { instruction: 'Look.' });
    await ws.api.call('changeRoutine', { ...at, query: { propose: 'true' }, body: { instruction: 'Leap.' } });
    expect((await ws.api.call('rejectProposal', at)).routines).toMatchObject([
      { instruction: 'Look.', proposal: null },
    ]);
  });

  it('is all that an agent may make, and only for a pull target', async () => {
    const [pull, stream] = [await webhookRoutine(ws, { instruction: 'Look.' }), await webhookRoutine(ws)];
    const path = `/routines/${pull.routine_id}`;
    const attempts = [
      asAgent('POST', '/routines', { ...HOOK, ...http() }),
      asAgent('POST', '/routines', { ...HOOK, target: { type: 'stream' } }),
      asAgent('PATCH', `${path}?propose=false`, { target: { type: 'stream' } }),
      asAgent('PATCH', `/routines/${stream.routine_id}`, { target: { type: 'pull' } }),
      asAgent('DELETE', path),
      ...['secret', 'target-secret', 'test', 'accept', 'reject'].map((verb) => asAgent('POST', `${path}/${verb}`)),
    ];
    expect((await Promise.all(attempts)).map(({ status }) => status)).toEqual(attempts.map(() => 403));

    await asAgent('PATCH', path, { event_type: 't' });
    await ws.request('PATCH', path, { target: { type: 'stream' } });
    expect((await ws.request('POST', `${path}/accept`)).status).toBe(409);
  });
});

it('takes a routine back as it was read, but no secret of the caller’s choosing', async () => {
  const { routine_id, secret } = (await ws.request('POST', '/routines', { ...HOOK, ...http() })).body;
  const path = `/routines/${routine_id}`;
  const read = (await ws.request('GET', path)).body;

  const changed = await ws.request('PATCH', path, { ...read, name: 'new', accepted: false, routine_id: 'rtn_other' });
  expect(changed).toEqual({
    status: 200,
    body: { ...read, name: 'new', version: expect.not.stringMatching(read.version) },
  });
  const copy = await ws.request('POST', '/routines', read);
  expect(copy).toMatchObject({ status: 201, body: { target: read.target } });
  expect(copy.body.url).not.toBe(read.url);
  expect((await ws.request('PATCH', path, { secret })).status).toBe(400);
});
