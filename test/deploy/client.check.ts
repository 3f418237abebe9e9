import { randomUUID } from 'node:crypto';
import { cpSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { sign } from '@octokit/webhooks-methods';
import { ROOT, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { post } from '#test/workspace';
import { run } from './tools.js';

jest.setTimeout(600_000);

const INSTALL = ['install', '--engine-strict', '--strict-peer-deps', '--prefer-offline', '--no-audit', '--no-fund'];
const GITHUB = createRequire(import.meta.url)('@octokit/webhooks-examples') as { name: string; examples: any[] }[];

const sandbox = await Sandbox.create();
const app = join(sandbox.dir, 'app');
let tarball: string;

beforeAll(async () => {
  const packed = await run('npm', ['pack', '--json', '--pack-destination', sandbox.dir], join(ROOT, 'libs/client'));
  tarball = join(sandbox.dir, JSON.parse(packed)[0].filename);
  cpSync(join(ROOT, 'examples/nest'), app, {
    recursive: true,
    filter: (path) => !/\/nest\/(node_modules|dist)$/.test(path),
  });
  await run('npm', [...INSTALL, tarball], app);
});
afterAll(() => sandbox.dispose());

it('installs with nothing but the NATS client, and gives ESM and CommonJS the same classes', async () => {
  const project = join(sandbox.dir, 'plain');
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{}');
  await run('npm', [...INSTALL, tarball], project);
  const installed = readdirSync(join(project, 'node_modules')).filter((name) => !name.startsWith('.'));
  expect(installed).toEqual(['@hookwell', 'nats', 'nkeys.js', 'tweetnacl']);
  const script = `
    import { createRequire } from 'node:module';
    import { ApiError, subscribe, work } from '@hookwell/client';
    const required = createRequire(import.meta.url)('@hookwell/client');
    console.log(typeof subscribe, typeof work, required.ApiError === ApiError);`;
  expect(await run('node', ['--input-type=module', '-e', script], project)).toBe('function function true\n');
});

it.each([
  ['commonjs', 'node10', 'ts'],
  ['node16', 'node16', 'cts'],
  ['nodenext', 'nodenext', 'mts'],
  ['esnext', 'bundler', 'ts'],
])('has its types under module %s, resolution %s, in a .%s file', async (module, resolution, extension) => {
  const source = `
    import { clientFromEnv, subscribe, type WebhookEvent } from '@hookwell/client';
    import { HookwellModule, WebhookEvent as NestEvent } from '@hookwell/client/nest';
    export const event: WebhookEvent = new NestEvent({ type: 'push', body: Buffer.from('{}') });
    export async function use(): Promise<void> {
      const { receipts } = await clientFromEnv().call('listReceipts', { query: { run_status: 'failed' } });
      // @ts-expect-error
      receipts[0].no_such_field;
      // @ts-expect-error
      await clientFromEnv().call('createRoutine', { body: { name: 'x', trigger: { type: 'no_such_trigger' } } });
      // @ts-expect-error
      await subscribe((event) => event.no_such_field);
      // @ts-expect-error
      HookwellModule.forRoot({ concurrency: 'many' });
    }`;
  writeFileSync(join(app, `types.${extension}`), source);
  // With the libraries checked too, since a declaration that does not resolve is otherwise `any`.
  const options = ['--noEmit', '--strict', '--target', 'es2022', '--module', module, '--moduleResolution', resolution];
  expect(await run('node', ['node_modules/typescript/bin/tsc', ...options, `types.${extension}`], app)).toBe('');
});

it("runs examples/nest, which handles GitHub's form encoding and stops on SIGTERM", async () => {
  await Promise.all([run('npm', ['run', 'build'], app), sandbox.up()]);
  const { url, secret } = await sandbox.json(['add', 'github']);
  writeFileSync(join(app, '.env'), (await sandbox.run(['subscribers', 'add', 'app'])).stdout);
  const nest = sandbox.spawn('sh', ['-c', 'cd "$0" && exec node --env-file=.env dist/main.js', app]);

  const example = GITHUB.find(({ name }) => name === 'issues')!.examples.find(({ action }) => action === 'opened');
  const payload = JSON.stringify({ ...example, issue: { ...example.issue, title: 'Crème + brûlée' } });
  const body = new URLSearchParams({ payload }).toString();
  const headers = {
    'content-type': 'application/x-www-form-urlencoded',
    'x-github-event': 'issues',
    'x-github-delivery': randomUUID(),
    'x-hub-signature-256': await sign(secret, body),
  };
  expect(await post({ url, headers, body: Buffer.from(body) })).toMatchObject({ status: 200 });
  await nest.printed('Issue opened: "Crème + brûlée"');
  nest.child.kill('SIGTERM');
  expect((await nest.ended).stderr).toBe('');
  await eventually(async () =>
    expect((await sandbox.json(['subscribers'])).subscribers).toMatchObject([{ consumers: [{ waiting: 0 }, {}] }]),
  );
});
