import { statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { consoleUrl } from '#libs/api';
import { copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { quietPort, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { OIDC_CLIENT, startIdentityProvider } from '#test/identity-provider';
import { useStack } from '#test/stack';
import { newWorkspace } from '#test/workspace';

const person = (name: string, more = {}) => ({ name, email: `${name}@example.com`, email_verified: true, ...more });
const ACCOUNTS = {
  Ada: person('Ada'),
  Grace: person('Grace', { groups: ['eng'] }),
  Linus: person('Linus'),
  stranger: person('stranger', { groups: ['sales'] }),
  unverified: person('Margaret', { email_verified: false, groups: ['ops'] }),
};

const port = await quietPort();
const stack = useStack({
  HOOKWELL_OIDC_ISSUER: `http://127.0.0.1:${port}`,
  HOOKWELL_OIDC_CLIENT_ID: OIDC_CLIENT.client_id,
  HOOKWELL_OIDC_CLIENT_SECRET: OIDC_CLIENT.client_secret,
});
const browser = useBrowser(stack);
let provider;
beforeAll(async () => {
  provider = await startIdentityProvider(Number(port), `${stack.apiUrl}/api/v1/oidc/callback`, ACCOUNTS);
});
afterAll(() => provider?.stop());

const loginUrl = () => `${stack.apiUrl}/api/v1/oidc/login`;
const tokenOf = (page: Page) => page.evaluate<string | null>("localStorage.getItem('hookwell.token')");

async function visit(url: string, page?: Page) {
  page ??= await browser.tab();
  await page.context().clearCookies();
  await page.goto(url);
  return page;
}

async function identifyAs(page: Page, account: keyof typeof ACCOUNTS) {
  await fill(page, 'Account', account);
  await press(page, 'Continue');
  await page.waitForURL(`${stack.apiUrl}/**`);
}

/** What the control plane and dispatch answer. */
async function statusesOf(token: string | null, workspaceId: string) {
  const read = async (base: string, path: string) =>
    (await fetch(`${base}/api/v1/workspaces/${workspaceId}${path}`, { headers: { authorization: `Bearer ${token}` } }))
      .status;
  return [await read(stack.apiUrl, '/receipts'), await read(stack.runsUrl, '/runs/none')];
}

it('signs a member in to the page that they asked for, with their role, until they are removed', async () => {
  const workspace = await newWorkspace(stack);
  const admin = await browser.open(workspace.api, '/members', stack.apiUrl.replace('127.0.0.1', 'localhost'));
  await press(admin, 'New member');
  await fill(admin, 'Email', ' ADA@example.com ');
  await admin.getByLabel('Role', { exact: true }).selectOption('support');
  await press(admin, 'Add member');
  await expectText(admin, 'ada@example.com');

  const page = await visit(consoleUrl(stack.apiUrl, workspace.id, '/receipts'));
  await page.getByRole('link', { name: 'Sign in with your organization' }).click();
  await identifyAs(page, 'Ada');
  await expectText(page, 'Ada', 'support', 'Retry…', 'Replay…');
  expect(page.url()).toBe(consoleUrl(stack.apiUrl, workspace.id, '/receipts'));
  expect(await page.locator('body').innerText()).not.toMatch(/Stop…|Tokens|Members/);
  const token = await tokenOf(page);
  expect(await statusesOf(token, workspace.id)).toEqual([200, 404]);
  expect(await statusesOf(token, 'ws_default')).toEqual([404, 404]);

  await press(admin, 'Remove');
  await press(admin.getByRole('dialog'), 'Remove');
  await expectText(admin, 'No members yet');
  expect(await statusesOf(token, workspace.id)).toEqual([401, 401]);
  await expectText(page, 'Your session has ended');
  await admin.getByRole('link', { name: 'Audit trail' }).click();
  await expectText(admin, 'member.delete', 'session.start', 'ada@example.com', 'role: support');
  await admin.getByLabel('Action', { exact: true }).selectOption('session.*');
  await eventually(async () => expect(await admin.locator('tbody code').allInnerTexts()).toEqual(['session.start']));
  expect(stack.logs.join()).not.toContain(token);
});

it("asks what becomes of an admin's tokens, and keeps them on request", async () => {
  const workspace = await newWorkspace(stack);
  await workspace.api.call('createMember', { body: { email: 'ada@example.com', role: 'admin' } });
  const page = await visit(`${loginUrl()}?return_to=/members?workspace=${workspace.id}`);
  await identifyAs(page, 'Ada');
  await expectText(page, 'ada@example.com');
  const made = await workspace.request('POST', '/tokens', { name: 'ci', role: 'viewer' }, await tokenOf(page));
  await page.reload();
  await press(page, 'Role…');
  await page.getByLabel('Role', { exact: true }).selectOption('viewer');
  await expectText(page, 'They made these tokens: ci.');
  await page.getByText('Keep them working').click();
  await press(page, 'Save');
  await eventually(async () =>
    expect((await workspace.api.call('listMembers', {})).members).toMatchObject([{ role: 'viewer', tokens: [] }]),
  );
  expect(await statusesOf(made.body.token, workspace.id)).toEqual([200, 404]);
  await workspace.api.call('deleteWorkspace', {});
});

it('gives nothing to a stranger, or to an email that is not verified', async () => {
  const { api } = await newWorkspace(stack);
  await api.call('createMember', { body: { email: 'margaret@example.com', role: 'admin' } });
  await api.call('createMember', { body: { group: 'ops', role: 'admin' } });
  const page = await browser.tab();
  for (const [account, words] of [
    ['stranger', 'not a member'],
    ['unverified', 'has not verified your email'],
  ] as const) {
    await identifyAs(await visit(loginUrl(), page), account);
    await expectText(page, words);
    expect(await tokenOf(page)).toBeNull();
  }
});

it('signs in by group, stays on its own origin, and ends the session at sign-out', async () => {
  const workspace = await newWorkspace(stack);
  await workspace.api.call('createMember', { body: { group: 'eng', role: 'developer' } });
  const page = await visit(`${loginUrl()}?return_to=//localhost:${port}/`);
  await identifyAs(page, 'Grace');
  await expectText(page, 'Grace', 'developer');
  expect(page.url()).toBe(consoleUrl(stack.apiUrl, workspace.id, '/'));
  const token = await tokenOf(page);
  await press(page, 'Sign out');
  await expectText(page, 'Sign in with your organization');
  expect(await statusesOf(token, workspace.id)).toEqual([401, 401]);
});

it("finishes a sign-in only with the browser's own state, nonce and verifier", async () => {
  const { api } = await newWorkspace(stack);
  await api.call('createMember', { body: { email: 'linus@example.com', role: 'viewer' } });
  const page = await browser.tab();
  for (const field of ['state', 'nonce', 'verifier']) {
    await visit(loginUrl(), page);
    const cookie = (await page.context().cookies()).find(({ name }) => name === 'hookwell_login')!;
    await page.context().addCookies([{ ...cookie, value: cookie.value.replace(`${field}=`, `${field}=x`) }]);
    await identifyAs(page, 'Linus');
    await expectText(page, field === 'state' ? 'started in another browser' : 'could not be completed');
    expect(await tokenOf(page)).toBeNull();
  }
});

it("signs the command line in, whose changes then carry the person's email, and whose tokens go with them", async () => {
  const workspace = await newWorkspace(stack);
  const cli = await Sandbox.create();
  try {
    const env = { HOOKWELL_URL: stack.apiUrl, HOOKWELL_TOKEN: stack.operatorToken, HOOKWELL_WORKSPACE: workspace.id };
    await cli.json(['members', 'add', 'ada@example.com', '--role', 'admin'], { env });
    const login = await cli.start(['login', stack.apiUrl], { interactive: true }).printed('cli=true');
    const page = await visit(/http\S+/.exec(login.stderr)![0]);
    await identifyAs(page, 'Ada');
    login.child.stdin.end(`${await copyable(page, 'code')}\n`);
    expect((await login.ended).stdout).toContain(`as ada@example.com, with the role admin in ${workspace.id}`);
    expect(statSync(join(cli.dataDir, 'login.json')).mode & 0o777).toBe(0o600);
    const { token } = JSON.parse(cli.read('login.json'));

    const made = await cli.json(['tokens', 'add', 'ci', '--role', 'worker', '--expires', '2d']);
    expect(Date.parse(made.expires_at) - Date.parse(made.created_at)).toBeCloseTo(2 * 86_400_000, -5);
    expect((await cli.run(['audit'])).stdout).toMatch(/token\.create +ci +ada@example\.com +admin\n +role: worker/);
    const spare = await cli.json(['tokens', 'add', 'spare', '--role', 'admin']);
    const heir = (await workspace.request('POST', '/tokens', { name: 'heir', role: 'admin' }, spare.token)).body;
    expect(heir.made_by).toBe('ada@example.com');
    await cli.run(['logout']);
    expect(await statusesOf(token, workspace.id)).toEqual([401, 401]);

    expect(await statusesOf(heir.token, workspace.id)).toEqual([200, 404]);
    const demote = ['members', 'edit', 'ada@example.com', '--role', 'viewer'];
    expect((await cli.run(demote, { env })).stderr).toContain('--keep-tokens: ci, spare, heir');
    await cli.json(['members', 'remove', 'ada@example.com', '--yes'], { env });
    for (const each of [spare, heir]) expect(await statusesOf(each.token, workspace.id)).toEqual([401, 401]);
  } finally {
    await cli.dispose();
  }
});

it('is not there without its settings', async () => {
  const unset = { HOOKWELL_OIDC_ISSUER: '', HOOKWELL_OIDC_CLIENT_ID: '', HOOKWELL_OIDC_CLIENT_SECRET: '' };
  const { apiUrl, stop } = await stack.replica(['subscriptions'], unset);
  expect(await (await fetch(`${apiUrl}/api/v1/sign-in`)).json()).toEqual({ oidc_login_url: null });
  expect((await fetch(`${apiUrl}/api/v1/oidc/login`)).status).toBe(404);
  await stop();
});
