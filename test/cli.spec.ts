import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { Keyring } from '#libs/secrets/keyring';
import { CLI, type Running, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';

const sandbox = await Sandbox.create();
let api: ApiClient;

beforeAll(async () => {
  await sandbox.up();
  const { api_url, token } = sandbox.local();
  api = new ApiClient({ url: api_url!, token: token!, workspaceId: 'ws_default' });
});
afterAll(() => sandbox.dispose());

const failure = (code: number, words: string) => ({ code, stderr: expect.stringContaining(words) });
const connections = async () => (await api.call('listConnections', {})).connections;

describe('seal-webhook-key', () => {
  const seal = (input: string | Buffer) => sandbox.run(['seal-webhook-key', '--workspace', 'ws_acme'], { input });

  it.each([
    ['sesame', 'sesame'],
    ['\ufeffsesame\r\n', 'sesame'],
    [' sésame \n\n', ' sésame \n'],
  ])('seals %j for one workspace, less one line end', async (input, secret) => {
    const credential = JSON.parse((await seal(input)).stdout);
    const keyring = await Keyring.fromPem(sandbox.read('kek.private.pem'));
    expect((await keyring.open('ws_acme', credential))?.reveal()).toBe(secret);
    expect(await keyring.open('ws_default', credential)).toBeUndefined();
  });

  it.each([
    ['empty', '\n'],
    ['too long', 'x'.repeat(1_000_000)],
    ['not UTF-8', Buffer.from('\ufeffsesame', 'utf16le')],
  ])('refuses a secret that is %s', async (words, input) => {
    expect(await seal(input)).toMatchObject({ ...failure(2, words), stdout: '' });
  });
});

describe('add and send', () => {
  it("prints the URL before it reads a vendor's secret, and keeps that only sealed", async () => {
    const adding = await sandbox.start(['add', 'Stripe'], { interactive: true }).printed('/wsub_stripe');
    adding.child.stdin.end('whsec_planted0secret\n');
    expect((await adding.ended).code).toBe(0);
    expect(await sandbox.json(['send', 'stripe'])).toMatchObject({ status: 200 });

    const kept = join(sandbox.dataDir, 'sample-keys/ws_default');
    const files = readdirSync(kept).map((name) => readFileSync(join(kept, name), 'utf8'));
    expect(files).toHaveLength(1);
    expect(files.join() + adding.stdout + adding.stderr).not.toContain('planted');
    const wrong = await sandbox.run(['send', 'stripe'], { env: { HOOKWELL_SECRET: 'whsec_other' } });
    expect(wrong).toMatchObject(failure(1, 'answered 401'));
  });

  it('advises next steps that stay in the workspace that --workspace named', async () => {
    await sandbox.json(['workspaces', 'add', 'ws_advised']);
    const follow = ({ stderr }: Running, label: string) =>
      sandbox.run(new RegExp(`${label}: hookwell (.+)`).exec(stderr)![1]!.split(' '));

    const added = await sandbox.run(['add', 'github', '--name', 'Advised', '--workspace=ws_advised']);
    const sent = await follow(added, 'To try it');
    expect(sent.code).toBe(0);
    await eventually(async () => expect((await follow(sent, 'To see its receipt')).stdout).toContain('Advised'));
  });

  it('signs for the public URL where the vendor does', async () => {
    const env = { HOOKWELL_SECRET: 'square-signature-key' };
    const added = await sandbox.json(['add', 'square', '--public-url', 'https://hooks.example.com/'], { env });
    expect(added.url).toMatch(/^https:\/\/hooks\.example\.com\/webhooks\/ws_default\/conn_/);
    expect(await sandbox.json(['send', added.url])).toMatchObject({ status: 200 });
  });

  it("sends a broker's event for the connection that was named", async () => {
    await sandbox.json(['add', 'nango', '--upstream-id', 'acme-1', '--connector', 'hubspot'], { input: 'nango-key' });
    const before = (await sandbox.json(['receipts'])).receipts.length;
    await sandbox.json(['send', 'hubspot']);
    await eventually(async () => expect((await sandbox.json(['receipts'])).receipts.length).toBeGreaterThan(before));
  });

  it.each([
    [['githib'], 'Choose from'],
    [['square'], '--public-url'],
    [['square', '--public-url', 'http://example.com'], 'must be an https:// URL'],
    [['nango'], '--upstream-id'],
    [['github', '--name', ' '], 'name must be'],
    [['stripe'], 'The secret is empty. Pipe it in, or set HOOKWELL_SECRET.'],
  ])('says what is wrong with add %j, and leaves nothing behind', async (args, words) => {
    const before = await connections();
    expect(await sandbox.run(['add', ...args])).toMatchObject(failure(2, words));
    expect(await connections()).toEqual(before);
  });

  it('asks which subscription is meant, and erases the kept key of a deleted one', async () => {
    const { connection_id } = await sandbox.json(['add', 'github']);
    const keptKeys = () => readdirSync(join(sandbox.dataDir, 'sample-keys/ws_default')).length;
    const before = keptKeys();
    await api.call('deleteConnection', { connection_id });
    expect(await sandbox.run(['send'])).toMatchObject(failure(2, 'wsub_stripe'));
    expect(keptKeys()).toBe(before - 1);
  });

  it("shows a sender's text as text", async () => {
    const file = join(sandbox.dir, 'event.json');
    writeFileSync(file, JSON.stringify({ id: 'evt_marks', type: 'paid\u202e' }));
    await sandbox.json(['send', 'stripe', '--file', file]);
    await eventually(async () => expect((await sandbox.run(['receipts'])).stdout).toContain('paid\\u202e'));
  });
});

describe('the command line', () => {
  async function packagesLoadedBy(...args: string[]): Promise<string[]> {
    const listLoaded = `import { createRequire } from 'node:module';
      process.on('exit', () => console.error(Object.keys(createRequire('/').cache).join()));`;
    const preload = ['--import', `data:text/javascript,${encodeURIComponent(listLoaded)}`];
    const { stderr } = await sandbox.spawn(process.execPath, [...preload, CLI, ...args]).ended;
    expect(stderr).toContain('node_modules/commander');
    return [...new Set(stderr.match(/(?<=node_modules\/)[^/]+/g))];
  }

  it('loads no server code to talk to the API', async () => {
    for (const command of ['receipts', 'doctor', 'mcp'])
      expect((await packagesLoadedBy(command)).join()).not.toMatch(/@nestjs|fastify|typeorm|\bpg\b|nats|pino/);
  });

  it('loads no command to list them, and only its own to explain one', async () => {
    expect(await packagesLoadedBy('--help')).toEqual(['commander']);
    expect(await packagesLoadedBy('help', 'send')).not.toContain('class-validator');
    expect((await sandbox.run(['help', 'send'])).stdout).toContain('--content-type');
  });

  it('tells a wrong token, a wrong command and a missing setting apart', async () => {
    expect(await sandbox.run(['receipts'], { env: { HOOKWELL_TOKEN: 'wrong' } })).toMatchObject(
      failure(1, 'HOOKWELL_TOKEN'),
    );
    expect(await sandbox.run(['reciepts'])).toMatchObject(failure(2, 'Did you mean receipts?'));
    expect(await sandbox.run(['serve', 'ingress'])).toMatchObject(failure(2, 'ingest, evidence'));
    expect(await sandbox.run(['serve', 'evidence'])).toMatchObject(failure(1, 'Set HOOKWELL_'));
  });
});
