import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from '@jest/globals';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '#libs/model';
import { importPublicKek, sealCredential } from '#libs/secrets';
import { generateKek } from '#libs/secrets/keyring';
import { expectText, fill, press, useBrowser } from '#test/browser';
import { Sandbox } from '#test/cli';
import { useClock } from '#test/clock';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { HOOK, mockGithub, mockStripe, TOKEN } from '#test/vendor-apis';
import { newWorkspace, type Workspace } from '#test/workspace';

const clock = useClock();
const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1' });
const browser = useBrowser(stack);
const sandbox = await Sandbox.create();
afterAll(() => sandbox.dispose());

const envOf = ({ id }: Workspace, more = {}) => ({
  env: { HOOKWELL_URL: stack.apiUrl, HOOKWELL_TOKEN: stack.operatorToken, HOOKWELL_WORKSPACE: id, ...more },
});

async function prepare<Mock extends { url: string }>(profile: string, mockOf: (source: any) => Promise<Mock>) {
  const workspace = await newWorkspace(stack);
  const source = await workspace.subscribe(profile, { key_policy: 'renew' });
  const [mock, { api }, { connection_id }] = [await mockOf(source), workspace, source.at];
  const own = { api_url: mock.url, ...(profile.startsWith('github') && { hook: HOOK }) };
  async function enable(more = {}, token = TOKEN) {
    const catch_up = { credential: await sealCredential(stack.kek, workspace.id, token), ...own, ...more };
    return api.call('changeConnection', { connection_id, body: { catch_up } });
  }
  return {
    workspace,
    source,
    api,
    mock,
    connection_id,
    enable,
    now: () => api.call('catchUp', { connection_id }),
    status: () => api.call('readCatchUp', { connection_id }),
    ids: async (count: number) => (await workspace.receipts(count)).map((each) => each.delivery_id).reverse(),
    concerns: async () =>
      (await api.call('listConcerns', {})).concerns.filter(({ kind }) => kind === 'catch_up_failing'),
  };
}

const github = () => prepare('github_sha256', mockGithub);
const stripe = () => prepare('stripe_v1', mockStripe);

describe('GitHub', () => {
  it('is asked once for each delivery without a 2xx, on every page, and later only for newer pages', async () => {
    const { mock, enable, now, ids, status } = await github();
    await enable();
    expect(await now()).toEqual({ count: 0 });
    const old = { agoMs: HOUR_MS };
    const missed = [
      await mock.happen(502, { agoMs: 2 * HOUR_MS }),
      await mock.happen(0, old),
      await mock.happen(302, old),
    ];
    mock.list(missed[0]!, 503, Date.now() - HOUR_MS);
    const resentByHand = await mock.happen(502, { ...old, arrives: true });
    const timedOut = await mock.happen(0, { ...old, arrives: true });
    const fine = [await mock.happen(200, old), await mock.happen(200, old), await mock.happen(200, old)];
    mock.list(resentByHand, 200);

    expect(await now()).toEqual({ count: 4 });
    expect(await ids(8)).toEqual([resentByHand, timedOut, ...fine, ...missed]);
    mock.requests.length = 0;
    expect(await now()).toEqual({ count: 0 });
    expect(mock.requests).toHaveLength(2);
    expect(await status()).toMatchObject({ count: 4, waiting: 0, problem: null });
  });

  it('goes on from the page where a rate limit stopped it, and asks nothing until the limit ends', async () => {
    const { mock, enable, now, ids } = await github();
    await enable();
    for (let count = 0; count < 5; count++) await mock.happen(502);
    const reset = String(Math.ceil(Date.now() / 1000) + 120);
    const limit = { status: 403, headers: { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset } };
    mock.interfere = (_method, url) => (url.searchParams.has('cursor') ? limit : undefined);
    for (let count = 0; count < 2; count++) await expect(now()).rejects.toThrow('rate limit lasts until');
    expect(mock.requests).toHaveLength(2);
    mock.interfere = () => undefined;
    clock.advance(3 * MINUTE_MS);
    await ids(5);
    expect(mock.requests[2]).toContain('cursor=');
  });

  it('sends its token to no other server, by a link or a redirect, and still asks for what it has seen', async () => {
    const [{ mock, enable, now, ids }, other] = await Promise.all([github(), github()]);
    await enable();
    const guid = await mock.happen(502);
    const elsewhere = `${other.mock.url}/${HOOK}/deliveries`;
    const body = await (
      await fetch(`${mock.url}/${HOOK}/deliveries`, { headers: { authorization: `Bearer ${TOKEN}` } })
    ).text();
    const rows = [{ ...JSON.parse(body)[0], id: BigInt(/"id":(\d+)/.exec(body)![1]!) }];
    mock.interfere = (method) =>
      method === 'GET' ? { body: rows, headers: { link: `<${elsewhere}>; rel="next"` } } : undefined;
    await expect(now()).rejects.toThrow('another server');
    expect(await ids(1)).toEqual([guid]);
    mock.interfere = () => ({ status: 301, headers: { location: elsewhere } });
    await expect(now()).rejects.toThrow('redirects are not followed');
    expect(other.mock.requests).toEqual([]);
  });

  it('catches up after an outage of the gateway or the data plane, beside a source that hangs', async () => {
    const [{ mock, enable, now, ids, status }, slow] = await Promise.all([github(), github()]);
    slow.mock.interfere = () => new Promise(() => {});
    await Promise.all([enable(), slow.enable()]);
    await mock.happen(401, { secret: 'a wrong secret' });
    expect(await now()).toEqual({ count: 1 });
    for (const [index, group] of (['gateway', 'data'] as const).entries()) {
      await stack.stop(group);
      const guid = await mock.happen(502);
      await stack.start(group);
      expect((await ids(index + 1)).at(-1)).toBe(guid);
    }
    // What the gateway itself refuses is not asked for at each restart.
    expect(mock.asked()).toBe(3);
    expect((await status()).waiting).toBeGreaterThan(0);
    expect(slow.mock.requests).not.toEqual([]);
  });
});

describe('Stripe', () => {
  it('gives the events that the source lacks, of the types it has received, in order and once beside retries', async () => {
    const { workspace, source, api, mock, enable, now, ids } = await stripe();
    await source.routine({ filters: [{ pointer: '/type', value: 'invoice.paid' }] });
    await enable();
    mock.happen('invoice.paid', { agoMs: HOUR_MS });
    const missed = [mock.happen('invoice.paid', { data: { amount: 2n ** 60n } })];
    expect(await now()).toEqual({ count: 0 });
    const received = mock.happen();
    await mock.send(received);
    mock.happen('customer.created');
    for (let count = 0; count < 7; count++) missed.push(mock.happen());

    expect(await now()).toEqual({ count: 8 });
    expect((await mock.send(missed[3]!)).headers.has('hookwell-repeat-of')).toBe(true);
    expect(await now()).toEqual({ count: 0 });
    expect(await ids(9)).toEqual([received, ...missed]);
    const { receipt_id } = (await workspace.allReceipts({ delivery_id: missed[0] }))[0]!;
    const { evidence, result } = await api.call('readReceipt', { receipt_id });
    expect([result, evidence.trust]).toEqual(['started', 'fetched']);
    const body = await api.fetch('readBody', { evidence_id: evidence.evidence_id });
    expect(await body.text()).toContain('"amount":1152921504606846976');

    await enable({ event_types: ['customer.*'] });
    expect(await now()).toEqual({ count: 1 });
  });

  it('loses nothing to a page that fails, and waits as long as Retry-After says', async () => {
    const { mock, enable, now, ids } = await stripe();
    await enable({ event_types: ['invoice.paid'] });
    const missed = Array.from({ length: 7 }, () => mock.happen());
    mock.interfere = (_method, url) => (url.searchParams.has('ending_before') ? { status: 500 } : undefined);
    await expect(now()).rejects.toMatchObject({
      status: 503,
      message: 'catching up stopped after 1: Stripe answered 500',
    });
    mock.interfere = () => ({ body: { data: 'none' } });
    await expect(now()).rejects.toThrow('check api_url');
    const times: number[] = [];
    mock.interfere = () =>
      times.push(Date.now()) === 1 ? { status: 429, headers: { 'retry-after': '1' } } : undefined;
    expect(await now()).toEqual({ count: 6 });
    expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(990);
    expect(await ids(7)).toEqual(missed);
  });

  it('waits while deliveries are held, and then fetches only what was not released', async () => {
    const { workspace, source, api, mock, connection_id, enable, now, ids, concerns } = await stripe();
    await enable({ event_types: ['*'] });
    const current_key = await workspace.key(source.secret, 'k0', Date.now() - 31 * DAY_MS);
    await api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
    await api.call('changeConnection', { connection_id, body: { key_policy: 'expire' } });
    const [held, missed] = [mock.happen(), mock.happen()];
    await mock.send(held);
    await api.call('changeConnection', { connection_id, body: { key_policy: 'renew' } });
    await expect(now()).rejects.toMatchObject({ status: 409 });
    expect(await concerns()).toEqual([]);
    await api.call('releaseHeld', { ...source.at, body: {} });
    expect(await now()).toEqual({ count: 1 });
    expect(await ids(2)).toEqual([held, missed]);
  });

  it('does not bring back a held delivery that was erased, once its replay marker has expired', async () => {
    const { workspace, source, api, mock, connection_id, enable, now, ids } = await stripe();
    const current_key = await workspace.key(source.secret, 'k0', Date.now() - 31 * DAY_MS);
    await api.call('putSubscription', { ...source.at, body: { ...source.document, current_key } });
    await api.call('changeConnection', { connection_id, body: { key_policy: 'expire' } });
    const [erased, missed] = [mock.happen(), mock.happen()];
    await mock.send(erased);
    expect(await api.call('eraseBodies', { body: { text: erased } })).toMatchObject({ count: 1 });
    await api.call('changeConnection', { connection_id, body: { key_policy: 'renew' } });
    await stack.sql('DELETE FROM evidence.markers');
    await enable({ event_types: ['*'] });
    await now();
    expect(await ids(1)).toEqual([missed]);
  });

  it('says that a token is refused, and admits nothing twice once replay markers have expired', async () => {
    const { mock, enable, now, ids, concerns } = await stripe();
    await enable({}, 'sk_revoked');
    const [received, missed] = [mock.happen(), mock.happen()];
    await mock.send(received);
    await expect(now()).rejects.toMatchObject({ status: 409, message: expect.stringContaining('refused the token') });
    expect(await concerns()).toMatchObject([{ severity: 'problem' }]);
    await enable();
    expect(await concerns()).toEqual([]);
    // No request is made: the round comes by the clock.
    clock.advance(10 * DAY_MS);
    expect(await ids(2)).toEqual([received, missed]);
    expect(await now()).toEqual({ count: 0 });
    await ids(2);
  });
});

describe('the setting', () => {
  it('never shows its credential, sends it to no new server, and erases it', async () => {
    const { workspace, mock, connection_id, enable, now } = await github();
    const path = `/connections/${connection_id}`;
    const change = (catch_up: unknown) => workspace.request('PATCH', path, { catch_up });
    const credential = await sealCredential(stack.kek, workspace.id, TOKEN);
    const catch_up = { api_url: mock.url, hook: HOOK };
    await expect(now()).rejects.toMatchObject({ status: 409 });
    for (const wrong of [
      { credential: undefined },
      { credential: TOKEN },
      { hook: null },
      { hook: 'repos/a/../hooks/1' },
    ])
      expect((await change({ credential, ...catch_up, ...wrong })).status).toBe(400);
    for (const api_url of ['http://127.0.0.2:1', `${mock.url}?a=1`, 'ftp://127.0.0.1'])
      expect((await change({ credential, hook: HOOK, api_url })).status).toBe(400);
    const create = (connector: string) =>
      workspace.request('POST', '/connections', { connector, catch_up: { credential, ...catch_up } });
    expect((await create('slack')).status).toBe(400);

    const answers = [await create('github'), await enable(), await change(catch_up)];
    for (const each of [path, '/connections', '/sources']) answers.push(await workspace.request('GET', each));
    for (const answer of answers) expect(JSON.stringify(answer)).toContain(`"catch_up":${JSON.stringify(catch_up)}`);
    const events = await stack.sql('SELECT event FROM subscriptions.events');
    expect(JSON.stringify([answers, events])).not.toContain(credential.ciphertext_b64);
    expect(JSON.stringify(answers)).not.toContain('secret_refs');
    expect(await now()).toEqual({ count: 0 });
    expect(stack.logs.join()).not.toContain(TOKEN);
    expect((await change({ hook: HOOK, api_url: 'http://127.0.0.1:1' })).body.detail).toContain('another server');

    const secrets = () => stack.sql('SELECT FROM subscriptions.secrets');
    const { length } = await secrets();
    expect((await change(null)).body.catch_up).toBeNull();
    expect(await secrets()).toHaveLength(length - 1);
  });

  it('keeps its credential through a replacement of the KEK', async () => {
    const { api, enable, now } = await github();
    await enable();
    const fresh = generateKek();
    const [privateFile, publicFile] = [join(stack.dir, 'kek.private.pem'), join(stack.dir, 'kek.public.pem')];
    writeFileSync(privateFile, fresh.privatePem + readFileSync(privateFile, 'utf8'));
    writeFileSync(publicFile, fresh.publicPem + stack.kek.pem);
    stack.kek = await importPublicKek(fresh.publicPem);
    await api.call('replaceKek', { body: { kek_id: stack.kek.id } });
    await stack.stop('data');
    writeFileSync(privateFile, fresh.privatePem);
    await stack.start('data');
    expect(await now()).toEqual({ count: 0 });
  });

  it('is made by the CLI, exported, and applied elsewhere', async () => {
    const { workspace, mock } = await github();
    await mock.happen(502);
    const page = 'https://github.example/acme/widgets/settings/hooks/12?tab=deliveries';
    const args = ['sources', 'catch-up', 'github', '--hook', page, '--api-url', mock.url];
    expect(await sandbox.json(args, { ...envOf(workspace), input: `${TOKEN}\r\n` })).toEqual({ count: 1 });
    const file = join(sandbox.dir, 'hookwell.yaml');
    writeFileSync(file, (await sandbox.run(['export'], envOf(workspace))).stdout);
    expect(await sandbox.json(['apply', file], envOf(workspace))).toMatchObject({ changes: [] });

    const other = await newWorkspace(stack);
    await sandbox.json(['apply', file], envOf(other, { GITHUB_SECRET: 'a secret', GITHUB_API_TOKEN: TOKEN }));
    const [made] = (await other.api.call('listConnections', {})).connections;
    expect(made!.catch_up).toEqual({ api_url: mock.url, hook: HOOK });
    expect(await other.api.call('catchUp', made!)).toEqual({ count: 0 });
  });

  it('is made in the console, which says when the token is refused', async () => {
    const { api, mock, connection_id } = await stripe();
    mock.happen();
    const page = await browser.open(api, `/sources/${connection_id}`);
    await press(page, 'Set up catching up');
    await fill(page, 'API URL', mock.url);
    await fill(page, 'Event types', 'invoice.*');
    await fill(page, 'API token', 'sk_revoked');
    await press(page, 'Save and catch up');
    await expectText(page, 'refused the token');
    await fill(page, 'API token', TOKEN);
    await press(page, 'Save and catch up');
    await expectText(page, '1 event fetched');
    await eventually(async () => expect(await page.getByRole('dialog').count()).toBe(0));
  });
});
