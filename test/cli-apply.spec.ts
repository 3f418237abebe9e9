import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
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

const routinesNamed = (stem: string, count: number) =>
  `routines:\n${Array.from({ length: count }, (_, index) => `- { name: ${stem}${index}, trigger: alert }\n`).join('')}`;

it.each([
  [
    'routines:\n- { name: a, trigger: webhook }\n- name: b\n  trigger: webhook\n  target:\n    type: http\n    url: http://127.0.0.2/\n',
    '.yaml:7: target.url',
  ],
  [routinesNamed('r', 65), '.yaml:66: a workspace holds 64 routines at most'],
  ['sources:\n- vendor: github\n  retention_days: 99999', '.yaml:3: retention_days must be at most'],
  [
    'sources:\n- { vendor: github, path: /a }\n- { vendor: github, name: b, path: /a }',
    '.yaml:3: path: another source',
  ],
  [
    'sources: [{ vendor: github }]\nroutines:\n- name: a\n  trigger: { type: subscription, source: GitHub }\n  filters: [{ header: x-env, value: a }]',
    '.yaml:5: filters: the header x-env is not kept',
  ],
])("foresees the server's refusal %#, names its line, and changes nothing", async (text, refusal) => {
  const cli = await newTerminal(stack);
  for (const flags of [['--dry-run'], []])
    expect(await cli.run(['apply', cli.file(text), ...flags])).toMatchObject(failure(1, refusal));
  expect(await cli.json(['export'])).toEqual({ sources: [], routines: [] });
});

it('replaces every routine of a full workspace, and lists them in the order of the file', async () => {
  const cli = await newTerminal(stack);
  await cli.text(['apply', cli.file(routinesNamed('old', 64))]);
  await cli.text(['apply', cli.file(routinesNamed('new', 64)), '--prune', '--yes']);
  const { routines } = await cli.api.call('listRoutines', {});
  expect(routines.map(({ name }) => name)).toEqual(Array.from({ length: 64 }, (_, index) => `new${index}`));
});

it('exits with 1 under --check while anything would change, also for a token that only reads', async () => {
  const { cli } = await applied();
  const { token } = await cli.api.call('createToken', { body: { name: 'ci', role: 'viewer' } });
  const check = (text: string, env = {}) => cli.run(['apply', cli.file(text), '--check'], env);
  const edited = SAMPLE.replace('opened', 'closed');
  expect(await check(edited)).toMatchObject({ code: 1, stdout: expect.stringContaining('1 change would be made') });
  expect(await check(edited, { HOOKWELL_TOKEN: token })).toMatchObject(failure(1, 'limits were not checked'));
  expect(await check(SAMPLE, { HOOKWELL_TOKEN: token })).toMatchObject({ code: 0, stdout: 'No changes.\n' });
});

it('ends a hold or a pause only where the file says so', async () => {
  const { cli, routines } = await applied();
  const state = async () => (await routines()).find(({ name }) => name === 'Deployments');
  for (const verb of ['pause', 'hold']) await cli.text(['routines', verb, 'Deployments']);
  expect(await cli.run(['apply', cli.file(SAMPLE), '--check'])).toMatchObject(
    failure(0, '"Deployments" stays on hold'),
  );
  await cli.text(['apply', cli.file(SAMPLE.replace('/deployed', '/done'))]);
  expect(await state()).toMatchObject({ active: false, hold: true });
  await cli.text(['apply', cli.file(SAMPLE.replace('name: Deployments', 'name: Deployments\n    hold: false'))]);
  expect(await state()).toMatchObject({ active: false, hold: false });
});

it('takes any text from the environment, and expands nothing inside a string', async () => {
  const cli = await newTerminal(stack);
  const file = cli.file(`x-unused: { env: UNSET }
x-target: &target { type: http, url: { env: URL }, headers: { env: { env: AUTH } } }
sources: [{ vendor: { env: VENDOR }, keep_headers: [{ env: HEADER }] }]
routines:
- name: { env: NAME }
  trigger: { type: subscription, source: GitHub }
  filters: [{ pointer: /ref, value: { env: BRANCH } }]
  instruction: \${NAME} and { env NAME }
  target: *target`);
  const env = { URL: 'http://127.0.0.1:9/a', VENDOR: 'github', HEADER: 'x-a', NAME: 'a: b\r', BRANCH: '007' };
  expect(await cli.run(['apply', file], { ...env, BRANCH: '' })).toMatchObject(
    failure(2, ':7: the environment variable BRANCH'),
  );
  await cli.text(['apply', file], { ...env, AUTH: 'hunter2' });
  expect(await cli.json(['export'])).toMatchObject({
    sources: [{ vendor: 'github', keep_headers: ['x-a'] }],
    routines: [
      { name: 'a: b', filters: [{ value: '007' }], instruction: '${NAME} and { env NAME }', target: { url: env.URL } },
    ],
  });
  expect(await cli.text(['apply', file], env)).toBe('No changes.\n');
});

it('names, on the first line of an export, a schema that the export fits', async () => {
  const { cli } = await applied();
  const exported = await cli.text(['export']);
  const [, url] = /^# yaml-language-server: \$schema=(\S+)\n/.exec(exported)!;
  const fits = new Ajv({ strict: false }).compile((await (await fetch(url)).json()) as object);
  expect(fits(parse(exported)) || fits.errors).toBe(true);
  expect(exported).not.toContain('max_body_bytes');
});

it("links to the console by the server's HOOKWELL_API_URL, or else by the command's", async () => {
  const cli = await newTerminal(stack);
  const origin = async (env = {}) => new URL((await cli.json(['console'], env)).url).origin;
  expect(await origin()).toBe(stack.apiUrl);
  expect(await origin({ HOOKWELL_API_URL: 'https://own.example/' })).toBe('https://own.example');
  const { apiUrl, stop } = await stack.replica(['subscriptions'], { HOOKWELL_API_URL: 'https://hooks.example' });
  expect(await origin({ HOOKWELL_URL: apiUrl })).toBe('https://hooks.example');
  await stop();
});

it("fits a list to a terminal's width, and leaves it whole in a pipe", async () => {
  const cli = await newTerminal(stack);
  const name = 'long'.repeat(50);
  const { routine_id } = await webhookRoutine(cli, { name });
  const listOn = async (terminal: object) => {
    const { isTTY, columns } = process.stdout;
    Object.assign(process.stdout, terminal);
    return cli.text(['routines']).finally(() => Object.assign(process.stdout, { isTTY, columns }));
  };
  expect(await listOn({ isTTY: false, columns: 80 })).toContain(name);
  const fitted = await listOn({ isTTY: true, columns: 80 });
  expect(fitted).toContain(routine_id);
  expect(Math.max(...fitted.split('\n').map(({ length }) => length))).toBe(80);
});

describe('a batch', () => {
  const routine = { operation: 'createRoutine', body: { name: 'a', trigger: { type: 'webhook' } } };
  const connection = { operation: 'createConnection', ref: 'new_1', body: { connector: 'github' } };

  it.each([
    [{ writes: [routine], dry_run: 'true' }, 400, 'dry_run: true or false'],
    [{ writes: [routine], dryRun: true }, 400, 'dry_run: true or false'],
    [{ writes: [routine, null] }, 400, 'writes.1: operation must be one of'],
    [{ writes: [{ operation: 'createToken', body: {} }] }, 400, 'writes.0: operation must be one of'],
    [{ writes: [{ ...routine, routine_id: 'a' }] }, 400, 'writes.0: createRoutine takes only body'],
    [{ writes: [{ operation: 'deleteRoutine' }] }, 400, 'writes.0: routine_id must be text'],
    [{ writes: [{ ...routine, body: { name: 'a' } }] }, 400, 'writes.0: trigger must be'],
    [{ writes: [connection, connection] }, 400, 'writes.1: ref: an earlier write has it'],
    [{ writes: [routine, { operation: 'deleteRoutine', routine_id: 'rtn_none' }] }, 404, 'writes.1: routine not found'],
    [{ writes: Array.from({ length: 10_001 }, () => 0) }, 413, 'more than the 10000'],
  ])('refuses the wrong document %#, and makes none of it', async (batch, status, detail) => {
    const cli = await newTerminal(stack);
    expect(await cli.request('POST', '/batch', batch)).toMatchObject({
      status,
      body: { detail: expect.stringContaining(detail) },
    });
    expect(await cli.json(['export'])).toEqual({ sources: [], routines: [] });
  });

  it('needs the permission of each of its writes', async () => {
    const { api, request } = await newTerminal(stack);
    const { token } = await api.call('createToken', { body: { name: 'dev', role: 'developer' } });
    expect((await request('POST', '/batch', { writes: [routine, connection] }, token)).status).toBe(403);
    expect((await request('POST', '/batch', { writes: [routine] }, token)).status).toBe(200);
  });

  it('audits each write against the one before it', async () => {
    const { api, request } = await newTerminal(stack);
    const rename = (name: string) => ({ operation: 'changeConnection', connection_id: 'new_1', body: { name } });
    await request('POST', '/batch', { writes: [connection, rename('b'), rename('c')] });

    expect((await api.call('listAuditEvents', { query: { limit: 2 } })).audit_events).toMatchObject([
      { changes: [{ field: 'name', from: 'b', to: 'c' }] },
      { changes: [{ field: 'name', from: 'github', to: 'b' }] },
    ]);
  });

  it('is obeyed by the gateway, to its last write, as soon as it has answered', async () => {
    const cli = await newTerminal(stack);
    const sources = Array.from({ length: 150 }, (_, index) => `- { name: s${index}, vendor: github }\n`);
    const { url, secret } = (await cli.json(['apply', cli.file(`sources:\n${sources.join('')}`)])).changes.at(-1);
    const sample = sampleDelivery(findProfile('github_sha256')!, secret, { url, nowMs: Date.now() });
    expect((await post(sample)).status).toBe(200);
  });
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
