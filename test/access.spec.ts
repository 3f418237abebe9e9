import { expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ROUTES } from '#libs/api';
import { permits, ROLES } from '#libs/model';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newWorkspace } from '#test/workspace';

const stack = useStack();
const guarded = Object.values(ROUTES).filter(({ access }) => access !== 'public');
const inWorkspace = guarded.filter(({ path }) => path.includes(':workspace_id'));

async function statusOf(route, params, token?, { body = '{', query = '' } = {}) {
  const path = route.path.replace(/:(\w+)/g, (_, name) => encodeURIComponent(params[name] ?? 'none'));
  const response = await fetch(`${route.listener === 'runs' ? stack.runsUrl : stack.apiUrl}${path}${query}`, {
    method: route.method,
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: route.method === 'GET' ? undefined : body,
  });
  await response.body?.cancel();
  return response.status;
}

const tokenFor = async (workspace, role) =>
  (await workspace.api.call('createToken', { body: { name: role, role } })).token;

async function furnished() {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe();
  const { routine_id } = await source.routine();
  const { token_id } = await workspace.api.call('createToken', { body: { name: 'spare', role: 'viewer' } });
  await source.deliver();
  const [{ receipt_id, evidence_id, run_id }] = await workspace.receipts(1);
  return {
    workspace,
    params: { workspace_id: workspace.id, ...source.at, routine_id, token_id, receipt_id, evidence_id, run_id },
  };
}

it('answers 401 on every route without a valid token', async () => {
  for (const route of guarded) {
    const statuses = [
      await statusOf(route, { workspace_id: 'ws_default' }),
      await statusOf(route, { workspace_id: 'ws_default' }, 'hwt_wrong'),
    ];
    expect([route.path, ...statuses]).toEqual([route.path, 401, 401]);
  }
});

it("answers 404 on every route to one workspace's token on another's things", async () => {
  const [{ workspace, params }, other] = [await furnished(), await newWorkspace(stack)];
  const token = await tokenFor(other, 'admin');

  for (const route of inWorkspace)
    expect([route.path, await statusOf(route, params, token)]).toEqual([route.path, 404]);
  for (const route of inWorkspace.filter(
    ({ path, method }) => /:workspace_id.*:/.test(path) && ['GET', 'DELETE'].includes(method),
  )) {
    expect([route.path, await statusOf(route, { ...params, workspace_id: other.id }, token)]).toEqual([
      route.path,
      404,
    ]);
  }
  for (const query of [{}, { routine_id: params.routine_id }, { connection_id: params.connection_id }])
    expect(await other.allReceipts(query)).toEqual([]);
  expect((await other.request('GET', '/api/v1/workspaces', undefined, token)).body.workspaces).toMatchObject([
    { workspace_id: other.id },
  ]);
  await workspace.receipts(1);
});

/** What no route may give a role, whatever permission it asks for. Each pattern is tried on `METHOD path`. */
const NEVER = {
  viewer: /^(?!GET)|\/(bodies|tokens|members|subscribers)/,
  agent: /^(?!GET|.*\/routines)|^DELETE|\/(bodies|tokens|members|subscribers)/,
  worker: /^(?!POST .*\/runs\/)|\/(retry|replay|cancel|backfill)$/,
  support: /^(?!GET|.*\/(retry|replay|search)$)|\/(tokens|members|subscribers)/,
  developer: /^(?!GET|.*\/(batch|routines|runs|transforms|bodies\/search))|\/(tokens|members|subscribers)/,
  admin: /^(?!GET|.*:workspace_id\/)/,
  operator: /^$/,
};

it.each(ROLES)('lets a %s use exactly the routes that the role permits', async (role) => {
  const workspace = await newWorkspace(stack);
  const token = await tokenFor(workspace, role);
  // Deleting the workspace comes last.
  for (const route of guarded.toSorted(
    (a, b) => +a.path.endsWith(':workspace_id') - +b.path.endsWith(':workspace_id'),
  )) {
    const name = `${route.method} ${route.path}`;
    const allowed =
      route.access === 'token' ||
      ([route.access].flat().some((permission) => permits(role, permission as any)) && !NEVER[role].test(name));
    const status = await statusOf(route, { workspace_id: workspace.id }, token);
    expect([name, [401, 403].includes(status) ? status : 'allowed']).toEqual([name, allowed ? 'allowed' : 403]);
  }
});

it('refuses a token from its expires_at on, on both listeners', async () => {
  const workspace = await newWorkspace(stack);
  const make = (afterMs) =>
    workspace.api.call('createToken', {
      body: { name: 'brief', role: 'support', expires_at: new Date(Date.now() + afterMs).toISOString() },
    });
  const statuses = ({ token }) =>
    Promise.all(
      [ROUTES.listReceipts, ROUTES.readRun].map((route) => statusOf(route, { workspace_id: workspace.id }, token)),
    );
  const [lasting, brief] = [await make(3_600_000), await make(1000)];
  expect(brief.name).toBe('brief (2)');
  await eventually(async () => expect(await statuses(brief)).toEqual([401, 401]));
  expect(await statuses(lasting)).toEqual([200, 404]);
});

it("keeps an admin from making or ending an operator's token", async () => {
  const workspace = await newWorkspace(stack);
  const admin = await tokenFor(workspace, 'admin');
  const { token_id } = await workspace.api.call('createToken', { body: { name: 'o', role: 'operator' } });
  expect((await workspace.request('POST', '/tokens', { name: 'mine', role: 'operator' }, admin)).status).toBe(403);
  expect((await workspace.request('DELETE', `/tokens/${token_id}`, undefined, admin)).status).toBe(403);
});

it('obeys a new or revoked token at once in a service that did not take the write', async () => {
  const workspace = await newWorkspace(stack);
  const { apiUrl, stop } = await stack.replica(['receipts']);
  const read = async (token) =>
    (
      await fetch(`${apiUrl}/api/v1/workspaces/${workspace.id}/receipts`, {
        headers: { authorization: `Bearer ${token}` },
      })
    ).status;
  for (let round = 0; round < 10; round++) {
    const { token, token_id } = await workspace.api.call('createToken', { body: { name: 'brief', role: 'viewer' } });
    expect(await read(token)).toBe(200);
    expect(JSON.stringify(await workspace.api.call('listTokens', {}))).not.toContain(token);
    await workspace.api.call('deleteToken', { token_id });
    expect(await read(token)).toBe(401);
  }
  await stop();
});

it('refuses a workspace id that is taken or malformed', async () => {
  const workspace = await newWorkspace(stack);
  const make = async (workspace_id) => (await workspace.request('POST', '/api/v1/workspaces', { workspace_id })).status;
  expect(await Promise.all([workspace.id, 'ws_a.b', 'ws_a\n', 'acme', 7].map(make))).toEqual([409, 400, 400, 400, 400]);
});

it('never answers 5xx to any id, query or body', async () => {
  const { params } = await furnished();
  const text = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('\0', '%', '__proto__', '-1', '9'.repeat(30), '0000-01-01T00:00:00Z'),
  );
  const field = fc.constantFrom(
    'name',
    'role',
    'connector',
    'trigger',
    'target',
    'spec',
    'limit',
    'cursor',
    'before',
    'since',
    'event_type',
    'delivery_id',
    'run_ids',
    'text',
  );
  const routes = inWorkspace.filter(({ method }) => method !== 'DELETE');
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...routes),
      fc.option(text, { freq: 2 }),
      fc.dictionary(field, text, { maxKeys: 1 }),
      fc.dictionary(field, fc.jsonValue()),
      async (route, id, query, body) => {
        const ids =
          id === null
            ? params
            : {
                ...Object.fromEntries(Object.keys(params).map((name) => [name, id])),
                workspace_id: params.workspace_id,
              };
        const input = { body: JSON.stringify(body), query: `?${new URLSearchParams(query).toString()}` };
        expect(await statusOf(route, ids, stack.operatorToken, input)).toBeLessThan(500);
      },
    ),
    { seed: 7, numRuns: 400 },
  );
});

it('has health routes on every listener, without a token', async () => {
  for (const url of [stack.gatewayUrl, stack.apiUrl]) {
    expect([(await fetch(`${url}/healthz`)).status, (await fetch(`${url}/readyz`)).status]).toEqual([200, 200]);
  }
});
