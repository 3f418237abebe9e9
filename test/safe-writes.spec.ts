import { describe, expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { clientAs } from '#test/browser';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace } from '#test/workspace';

const stack = useStack();

const CONFLICT = { status: 409 };
const ROUTINE = { name: 'hook', trigger: { type: 'webhook' } } as const;
const SENDER = { verify: { type: 'hmac', header: 'X-Acme-Signature' } } as const;

describe('an idempotency key', () => {
  it('gives racing requests through two replicas one effect and one answer, whose secret is not stored in clear', async () => {
    const workspace = await newWorkspace(stack);
    const replica = await stack.replica(['subscriptions']);
    const clients = [workspace.api, new ApiClient({ ...workspace.api.options, url: replica.apiUrl })];
    const input = { body: { name: 'deploy bot', role: 'viewer' }, idempotencyKey: 'first' } as const;
    const made = await Promise.all([...clients, ...clients].map((client) => client.call('createToken', input)));
    await replica.stop();

    expect(made).toEqual(Array(4).fill(made[0]));
    expect((await workspace.api.call('listTokens', {})).tokens).toHaveLength(1);
    const repeat = await workspace.api.fetch('createToken', input);
    expect([repeat.status, repeat.headers.get('idempotent-replayed')]).toEqual([201, 'true']);
    const rows = await stack.sql(`SELECT encode(sealed_answer, 'escape') AS text FROM subscriptions.idempotency_keys`);
    expect(rows).toHaveLength(1);
    expect(rows[0].text).not.toContain(made[0].token);
  });

  it('belongs to one token and one request for a day, and is free again after a refusal', async () => {
    const workspace = await newWorkspace(stack);
    const make = (name: string, api = workspace.api, idempotencyKey = 'second') =>
      api.call('createRoutine', { body: { ...ROUTINE, name }, idempotencyKey });
    await expect(make(' ')).rejects.toMatchObject({ status: 400 });
    await expect(make('a', workspace.api, 'k'.repeat(256))).rejects.toThrow('Idempotency-Key must be');
    const first = await make('a');
    await expect(make('b')).rejects.toThrow('used for another request');
    expect((await make('a', await clientAs(workspace, 'admin'))).secret).not.toBe(first.secret);

    await stack.sql(`UPDATE subscriptions.idempotency_keys SET created_at = now() - interval '25 hours'`);
    expect(await make('b')).toMatchObject({ name: 'b' });
    expect(await stack.sql('TABLE subscriptions.idempotency_keys')).toHaveLength(1);

    // As a replica leaves it that dies before it answers.
    await stack.sql(
      `UPDATE subscriptions.idempotency_keys SET sealed_answer = NULL, created_at = now() - interval '1 hour'`,
    );
    await expect(make('b')).rejects.toThrow('may have taken effect');
    expect((await workspace.api.call('listRoutines', {})).routines).toHaveLength(3);
  });
});

it('refuses a write with a version that is not the stored one, and takes one without', async () => {
  const workspace = await newWorkspace(stack);
  const { api } = workspace;
  const source = await workspace.subscribe();
  const { at } = await webhookRoutine(workspace);
  const provider = 'custom_acme';
  await api.call('putSender', { provider, body: SENDER, query: { only_new: 'true' } });
  const { member_id } = await api.call('createMember', { body: { group: 'ops', role: 'viewer' } });
  const roles = ['admin', 'support'] as const;
  const things = [
    [
      () => api.call('readRoutine', at),
      (n, query?) => api.call('changeRoutine', { ...at, query, body: { name: `n${n}` } }),
    ],
    [
      () => api.call('readConnection', source.at),
      (n, query?) => api.call('changeConnection', { ...source.at, query, body: { name: `n${n}` } }),
    ],
    [
      () => api.call('readSender', { provider }),
      (n, query?) => api.call('putSender', { provider, query, body: { ...SENDER, id: { pointer: `/n${n}` } } }),
    ],
    [
      async () => (await api.call('listMembers', {})).members[0],
      (n, query?) => api.call('changeMember', { member_id, query, body: { role: roles[n] } }),
    ],
  ] as const;
  for (const [read, write] of things) {
    const { version } = await read();
    const racing = await Promise.allSettled([write(0, { version }), write(1, { version })]);
    expect(racing.filter(({ status }) => status === 'rejected')).toMatchObject([{ reason: CONFLICT }]);
    expect((await write(0)).version).toBe((await read()).version);
  }
  await expect(api.call('putSender', { provider, body: SENDER, query: { only_new: 'true' } })).rejects.toMatchObject(
    CONFLICT,
  );
  const rotation = {
    ...source.at,
    body: { current_key: await workspace.key('another', 'k2', Date.now()), overlap_s: 0 },
  };
  await expect(api.call('rotateKey', { ...rotation, query: { version: 'k0' } })).rejects.toMatchObject(CONFLICT);
  await api.call('rotateKey', { ...rotation, query: { version: 'k1' } });
});
