import { expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import type { Role } from '#libs/model';
import { PROFILES } from '#libs/vendors';
import { ALLOW_LOOPBACK, useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack(ALLOW_LOOPBACK);
const newTarget = useTargets();
const SECRET = 'lovelace';

it('gives support no way to a masked value, and an admin all of it', async () => {
  const workspace = await newTerminal(stack);
  const { api } = workspace;
  const source = await workspace.subscribe('github_sha256', { keep_headers: ['x-customer'] });
  const target = await newTarget(({ body }, response) => void response.writeHead(410).end(body));
  const http = { type: 'http', url: target.url };
  const transform = 'export default (event) => ({ body: event.data.customer.email })';
  await source.routine({ name: 'plain', target: http });
  await source.routine({ name: 'transformed', target: http, transform });
  const sample = source.sample({ extra: { customer: { email: SECRET, order: 'A-17' } } });
  await post({ ...sample, headers: { ...sample.headers, 'x-customer': SECRET } }, `${source.url}?who=${SECRET}`);
  const receipts = await workspace.receipts(2, { run_status: 'failed' });
  const { evidence_id, receipt_id } = receipts[0]!;
  const { body_sha256 } = (await api.call('readReceipt', { receipt_id })).evidence;
  const as = async (role: Role) =>
    new ApiClient({ ...api.options, token: (await api.call('createToken', { body: { name: role, role } })).token });
  const [support, developer, admin] = [await as('support'), await as('developer'), await as('admin')];
  const search = async (client: ApiClient, text: string) =>
    (await client.call('searchBodies', { body: { text } })).matches;
  async function allSeenBy(client: ApiClient) {
    const download = await client.fetch('readBody', { evidence_id });
    const runs = await Promise.all(receipts.map(({ run_id }) => client.call('readRun', { run_id: run_id! })));
    const seen = [
      await download.text(),
      download.headers.get('hookwell-query'),
      ...Object.values(await client.call('readBodyData', { evidence_id })),
      await search(client, 'A-17'),
      await client.call('readReceipt', { receipt_id }),
      ...runs.flatMap(({ history: [attempt] }) => [attempt!.reply, attempt!.sent]),
    ];
    return seen.map((each) => new RegExp(`${SECRET}|${body_sha256}`).test(JSON.stringify(each)));
  }
  expect(await allSeenBy(support)).not.toContain(false);

  expect((await workspace.run(['sources', 'edit', 'github', '--mask', 'email'])).stderr).toContain('JSON Pointer');
  await workspace.text(['sources', 'edit', 'github', '--mask', '/customer/email']);

  expect(await allSeenBy(admin)).not.toContain(false);
  expect(await allSeenBy(support)).not.toContain(true);
  expect((await search(support, 'A-17'))[0]!.excerpt).toContain('"email":"[masked]"');
  expect([await search(support, SECRET), await search(support, '"email":"l')]).toEqual([[], []]);
  expect(await search(admin, SECRET)).toHaveLength(1);
  expect(await developer.call('tryTransform', { body: { transform, evidence_id } })).toMatchObject({
    body: '[masked]',
  });
  const backfill = { routine_id: receipts[0]!.routine_id!, since: '2020-01-01T00:00:00Z', dry_run: true };
  for (const forbidden of [
    () => support.call('tryTransform', { body: { transform, evidence_id } }),
    () => support.call('backfillRuns', { body: backfill }),
    () => support.call('eraseBodies', { body: { text: SECRET, dry_run: true } }),
    () => support.fetch('exportLedger', {}),
  ])
    await expect(forbidden()).rejects.toMatchObject({ status: 403 });
  expect(await workspace.text(['export'])).toContain('/customer/email');
});

it('searches an event that its vendor encodes, within the mask', async () => {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe('wix_jwt', { mask: ['/email'] });
  await source.deliver({ extra: { email: SECRET, order: 'order A-17' } });
  const { token } = await workspace.api.call('createToken', { body: { name: 'support', role: 'support' } });
  const support = new ApiClient({ ...workspace.api.options, token });
  const excerpts = async (client: ApiClient, text: string) =>
    (await client.call('searchBodies', { body: { text } })).matches.map(({ excerpt }) => excerpt);
  expect(await excerpts(workspace.api, SECRET)).toEqual([expect.stringContaining(`"email":"${SECRET}"`)]);
  expect(await excerpts(support, SECRET)).toEqual([]);
  expect(await excerpts(support, 'order A-17')).toEqual([expect.stringContaining('"email":"[masked]"')]);
});

it.each([
  ['wix_jwt', (email: string) => ({ email })],
  ['braintree', (email: string) => ({ email })],
  ['github_sha256', (email: string) => ({ message: { data: btoa(JSON.stringify({ email })) } })],
])('erases a person whom a body of %s names only in an encoding', async (name, extraOf) => {
  const { api, subscribe } = await newWorkspace(stack);
  const source = await subscribe(PROFILES.find((profile) => profile.name.startsWith(name))!.name);
  for (const email of ['ada@example.com', 'eda@example.com']) await source.deliver({ extra: extraOf(email) });
  expect(await api.call('eraseBodies', { body: { text: 'ada@example.com' } })).toMatchObject({ count: 1 });
  expect(await api.call('eraseBodies', { body: { text: '@example.com', dry_run: true } })).toMatchObject({ count: 1 });
});
