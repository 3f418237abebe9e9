import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from '@jest/globals';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newTerminal } from '#test/terminal';
import { post } from '#test/workspace';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
const SAMPLE = readFileSync(join(import.meta.dirname, 'fixtures/workspace.yaml'), 'utf8');
const SECRETS = { GITHUB_SECRET: 'the-github-secret', DEPLOY_AUTH: 'Bearer hunter2' };
const failure = (code: number, words: string) => ({ code, stderr: expect.stringContaining(words) });

async function applied() {
  const cli = await newTerminal(stack);
  const { changes } = await cli.json(['apply', cli.file(SAMPLE)], SECRETS);
  const routines = async () => (await cli.api.call('listRoutines', {})).routines;
  return { cli, changes, routines };
}

it('makes a working workspace, and then has nothing to do and needs no secret', async () => {
  const { cli, changes, routines } = await applied();
  const sample = sampleDelivery(findProfile('github_sha256')!, SECRETS.GITHUB_SECRET, {
    url: changes[0].url,
    nowMs: Date.now(),
  });
  expect((await post(sample)).status).toBe(200);
  expect(changes[2]).toMatchObject({
    name: 'Deployments',
    secret: expect.any(String),
    target_secret: expect.any(String),
  });
  expect((await routines()).flatMap(({ filters }) => filters)).toContainEqual({
    pointer: '/repository/id',
    value: 9007199254740993n,
  });
  expect(await cli.text(['apply', cli.file(SAMPLE)])).toBe('No changes.\n');
  expect(await cli.text(['apply', cli.file(`\ufeff${SAMPLE.replaceAll('\n', '\r\n')}`)])).toBe('No changes.\n');
});

it('takes a name that was pasted with no-break spaces for the routine that it looks like', async () => {
  const { cli } = await applied();
  const pasted = SAMPLE.replace('Morning report', 'Morning\u00a0report').replaceAll('\n', '\r');
  expect((await cli.json(['apply', cli.file(pasted), '--prune'])).changes).toMatchObject([{ action: 'update' }]);
});

it('changes nothing in a dry run, or when a later entry is wrong', async () => {
  const cli = await newTerminal(stack);
  expect(await cli.text(['apply', cli.file(SAMPLE), '--dry-run'], SECRETS)).toContain('4 changes would be made');
  expect(await cli.run(['apply', cli.file(SAMPLE)], { GITHUB_SECRET: 's' })).toMatchObject(failure(2, '.yaml:24: '));
  expect(await cli.json(['export'])).toEqual({ sources: [], routines: [] });
});

it('sends only what differs, and puts back a default that the file leaves out', async () => {
  const { cli, routines } = await applied();
  const before = await routines();
  const edited = SAMPLE.replace('993', '992')
    .replace('    event_type: deployment.completed\n', '')
    .replace('/deployed', '/done');
  const { changes } = await cli.json(['apply', cli.file(edited)]);
  expect(changes.map(({ fields }: any) => Object.keys(fields))).toEqual([['filters'], ['event_type', 'target']]);
  const { url } = before.find(({ name }) => name === 'Deployments')!;
  const target = expect.objectContaining({ header_names: ['Authorization'] });
  expect(await routines()).toContainEqual(expect.objectContaining({ url, event_type: null, target }));
  expect(await cli.text(['apply', cli.file(edited), '--resend-headers'], SECRETS)).toContain('headers: sent again');
});

it('changes a source in place, and puts back a default that the file leaves out', async () => {
  const { cli, changes } = await applied();
  const { id } = changes[0];
  const read = () => cli.api.call('readConnection', { connection_id: id });
  expect(await read()).toMatchObject({ key_policy: 'renew' });
  const apply = (fields: string) =>
    cli.text(['apply', cli.file(`sources:\n- { vendor: github, id: ${id}, ${fields} }`)]);
  expect(await apply('name: Code, key_policy: expire, keep_bodies: false')).toContain('name: "GitHub" -> "Code"');
  expect((await cli.json(['export'])).sources).toMatchObject([
    { name: 'Code', key_policy: 'expire', keep_bodies: false },
  ]);
  await apply('name: Code');
  expect(await read()).toMatchObject({ key_policy: 'renew', keep_bodies: true });
});

it('lifts a window that a caller stated only where the file says renew', async () => {
  const cli = await newTerminal(stack);
  await cli.subscribe('github_sha256', { name: 'GitHub' });
  expect(await cli.text(['apply', cli.file('sources: [{ vendor: github }]')])).toBe('No changes.\n');
  const renew = cli.file('sources: [{ vendor: github, key_policy: renew }]');
  expect(await cli.text(['apply', renew])).toContain('key_policy: "expire" -> "renew"');
});

it('deletes only with --prune and --yes, and spares a source that a routine needs', async () => {
  const { cli, routines } = await applied();
  const file = cli.file(
    `sources: []\n${SAMPLE.slice(SAMPLE.indexOf('routines:'), SAMPLE.indexOf('  - name: Deployments'))}`,
  );
  expect(await cli.run(['apply', file])).toMatchObject(failure(0, '"Deployments"'));
  expect(await cli.run(['apply', file, '--prune'])).toMatchObject(failure(2, '2 changes cannot be undone'));
  expect(await routines()).toHaveLength(3);
  await cli.text(['apply', file, '--prune', '--yes']);
  expect(await cli.json(['export'])).toMatchObject({
    sources: [{ name: 'GitHub' }],
    routines: [{ name: 'Triage new issues' }],
  });
});

it('exports without secrets what it reads as no change, here and in another workspace', async () => {
  const { cli } = await applied();
  const instruction = ' tab\there\r\n\u202e\u0085 \n\n';
  await webhookRoutine(cli, {
    instruction,
    hold: true,
    filters: [
      { pointer: '/a', value: '007' },
      { pointer: '/b', value: 1e21 },
    ],
  });
  await webhookRoutine(cli, { target: { type: 'http', url: 'http://127.0.0.1:9', retry_delays_s: [] } });
  await (await cli.subscribe('github_sha256', { name: 'GitHub', keep_bodies: false })).routine();
  await cli.subscribe('square_sha256');
  const exported = await cli.text(['export']);
  expect(exported).not.toMatch(/hunter2|the-github-secret|whsec_/);
  expect(await cli.run(['apply', cli.file(exported), '--prune'])).toMatchObject({ stdout: 'No changes.\n' });

  const other = await newTerminal(stack);
  const env = Object.fromEntries([...exported.matchAll(/env: (\w+)/g)].map(([, name]) => [name, 'some-secret']));
  expect(await other.text(['apply', other.file(exported), '--hide-secrets'], env)).not.toContain('whsec_');
  expect(await other.text(['apply', other.file(exported)])).toBe('No changes.\n');
  const withoutIds = (text: string) => text.replace(/(conn|rtn)_\w+/g, 'ID');
  expect(withoutIds(await other.text(['export']))).toBe(withoutIds(exported));
});

it("names the line of the server's refusal, and still shows the secrets that were made", async () => {
  const cli = await newTerminal(stack);
  const file = cli.file(
    'routines:\n- { name: a, trigger: webhook }\n- name: b\n  trigger: webhook\n  target:\n    type: http\n    url: http://127.0.0.2/\n',
  );
  const result = await cli.run(['apply', file, '--json']);
  expect(result).toMatchObject(failure(1, '.yaml:7: target.url'));
  expect(JSON.parse(result.stdout).changes).toMatchObject([{ name: 'a', secret: expect.any(String) }]);
});

it("refuses to change a source's vendor, or to apply with an agent's token", async () => {
  const { cli } = await applied();
  const changed = cli.file(SAMPLE.replace('vendor: github', 'vendor: stripe'));
  expect(await cli.run(['apply', changed])).toMatchObject(failure(2, '.yaml:3: vendor is "github"'));
  const { token } = await cli.api.call('createToken', { body: { name: 'a', role: 'agent' } });
  const asAgent = await cli.run(['apply', cli.file(SAMPLE.replace('opened', 'closed'))], { HOOKWELL_TOKEN: token });
  expect(asAgent).toMatchObject(failure(1, "admin's token"));
});

it('exports, applies and clears the delay and the debounce that the command line set', async () => {
  const cli = await newTerminal(stack);
  const stored = async () => (await cli.api.call('listRoutines', {})).routines[0];
  await cli.text(['routines', 'add', 'Deploy', '--delay', '5', '--debounce', '30', '--debounce-by', '/repository/id']);
  await cli.text(['routines', 'edit', 'Deploy', '--debounce', '60']);
  expect(await cli.text(['routines', 'show', 'Deploy'])).toMatch(/Debounced by +\/repository\/id/);
  const exported = cli.file(await cli.text(['export']));
  expect(await cli.text(['apply', exported])).toBe('No changes.\n');
  await cli.text(['routines', 'edit', 'Deploy', '--clear', 'delay', '--clear', 'debounce']);
  expect(await stored()).toMatchObject({ delay_s: null, debounce: null });
  await cli.text(['apply', exported]);
  expect(await stored()).toMatchObject({ delay_s: 5, debounce: { wait_s: 60, by: '/repository/id' } });
});
