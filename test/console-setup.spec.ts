import { describe, expect, it } from '@jest/globals';
import { consoleUrl, signInUrl } from '#libs/api';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { clientAs, copyable, expectText, fill, PLAIN_HOST, press, useBrowser } from '#test/browser';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';

const stack = useStack();
const browser = useBrowser(stack);

const sample = (profile: string, secret: string, url: string) =>
  sampleDelivery(findProfile(profile)!, secret, { url, nowMs: Date.now() });

describe('signing in', () => {
  it('by link leaves no token or code in an address or a log, and lets a waiting card through', async () => {
    const workspace = await newWorkspace(stack);
    const { routine_id } = await webhookRoutine(workspace, { name: 'Deploys' });
    const card = consoleUrl(stack.apiUrl, workspace.id, `/routines/${routine_id}`);
    const waiting = await browser.tab();
    await waiting.goto(card);
    await fill(waiting, 'Token or sign-in link', 'hwt_wrong');
    await press(waiting, 'Sign in');
    await expectText(waiting, 'does not know that token');

    const made = await workspace.api.call('createSignInCode', {});
    const link = signInUrl(stack.apiUrl, workspace.id, made);
    const page = await browser.tab();
    const sent: string[] = [];
    page.on('request', (request) => sent.push(`${request.url().split('#')[0]} ${request.headers().referer}`));
    await page.goto(link);
    await expectText(page, 'Overview');
    await expectText(waiting, 'Deploys', 'Send test event');
    expect([waiting.url(), page.url()]).toEqual([card, consoleUrl(stack.apiUrl, workspace.id, '/')]);
    for (const secret of [made.code, stack.operatorToken])
      expect([...sent, ...stack.logs].join()).not.toContain(secret);

    await press(page, 'Sign out');
    await page.goto(link);
    await expectText(page, 'has been used or has expired');
  });

  it('with a token made in the console works until it is revoked, and both show in the audit trail', async () => {
    const workspace = await newWorkspace(stack);
    const page = await browser.open(workspace.api);
    await expectText(page, 'Receive your first webhook');
    await page.keyboard.type('gt');
    await press(page, 'New token');
    await page.keyboard.type('on call\n');
    const token = await copyable(page, 'token');
    await page.keyboard.press('Escape');

    const other = await browser.tab();
    // Another origin, so another user.
    await other.goto(stack.apiUrl.replace('127.0.0.1', 'localhost'));
    await fill(other, 'Token or sign-in link', ` Bearer ${token} `);
    await other.keyboard.press('Enter');
    await expectText(other, 'on call', workspace.id);

    await press(page, 'Revoke');
    await press(page.getByRole('dialog'), 'Revoke');
    await expectText(page, 'No tokens yet');
    await other.reload();
    await expectText(other, 'no longer valid');
    await page.getByRole('link', { name: 'Audit trail' }).click();
    await expectText(page, 'token.create', 'token.delete');
  });
});

describe('a source', () => {
  async function choose(vendor: string) {
    const workspace = await newWorkspace(stack);
    const page = await browser.open(workspace.api, '/sources/new');
    await fill(page, 'Find a vendor', vendor);
    await page.keyboard.press('Enter');
    await press(page, 'Get its URL');
    const sent: string[] = [];
    page.on('request', (request) => sent.push(request.postData() ?? ''));
    return { page, sent, url: await copyable(page, 'URL') };
  }

  it('gets a secret that is sealed in the browser, shows its first event, and rotates with overlap', async () => {
    const { page, sent, url } = await choose('strip');
    const [first, second, third] = ['whsec_PlantedFirst', 'whsec_PlantedSecond', 'whsec_PlantedThird'];
    const statusWith = async (secret: string) => (await post(sample('stripe_v1', secret, url))).status;
    await fill(page, 'Secret', ` ${first} `);
    await press(page, 'Seal and save');
    await expectText(page, 'Listening');
    expect(await statusWith(first)).toBe(200);
    await expectText(page, 'The first event has arrived');
    await press(page, 'Finish');

    async function rotateTo(secret: string, overlap: string) {
      await press(page, 'Rotate key');
      await fill(page, 'Secret', secret);
      await page.getByLabel('Accept the old secret too').selectOption(overlap);
      await press(page, 'Rotate');
      await page.getByRole('dialog').waitFor({ state: 'detached' });
    }
    await rotateTo(second, '3600');
    await expectText(page, 'Accepted too until');
    expect([await statusWith(first), await statusWith(second)]).toEqual([200, 200]);
    await rotateTo(third, '0');
    expect([await statusWith(second), await statusWith(third)]).toEqual([401, 200]);
    expect(sent.join()).toContain('ciphertext_b64');
    expect(sent.join()).not.toContain('Planted');
  });

  it('answers at its URL before it has a secret, where the vendor gives one only then', async () => {
    const { page, url } = await choose('nylas');
    await press(page, 'Open the URL');
    await fill(page, 'Secret', 'from-nylas');
    expect(await (await fetch(`${url}?challenge=abc`)).text()).toBe('abc');
    await press(page, 'Seal and save');
    await expectText(page, 'Listening');
    expect(await post(sample('nylas_sha256', 'from-nylas', url))).toMatchObject({ status: 200 });
  });

  it('takes a topic in place of a secret, and says what one looks like', async () => {
    const { page } = await choose('amazon sns');
    await fill(page, 'Topic ARN', 'orders');
    await press(page, 'Seal and save');
    await expectText(page, 'the ARN of a topic');
    await fill(page, 'Topic ARN', 'arn:aws:sns:eu-west-1:123456789012:orders');
    await press(page, 'Seal and save');
    await expectText(page, 'Listening');
  });

  it('holds what comes under an expired key, and releases it after a rotation', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    const startMs = Date.now() - 30_000;
    const current_key = await workspace.key(source.secret, 'brief', startMs, startMs + 1000);
    await workspace.api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
    await source.deliver();
    const page = await browser.open(workspace.api, `/sources/${source.at.connection_id}`);
    await expectText(page, '1 event came under an expired key', 'once the key is rotated');

    await press(page, 'Rotate key');
    await press(page, 'Rotate');
    const secret = await copyable(page, 'secret');
    await press(page, 'Done');
    expect((await workspace.api.call('listConcerns', {})).concerns).toMatchObject([{ kind: 'deliveries_held' }]);
    await press(page, 'Release all');
    await expectText(page.getByRole('status'), 'Released 1 event');
    expect(await post(source.sample({}, secret))).toMatchObject({ status: 200 });
    await workspace.receipts(2);
  });

  it('renames a source and changes its settings, and releases what it held after it is deleted', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    await source.routine();
    const current_key = await workspace.key(source.secret, 'past', Date.now() - 2000, Date.now() - 1000);
    await workspace.api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
    await source.deliver();
    const page = await browser.open(workspace.api, `/sources/${source.at.connection_id}`);
    await press(page, 'Edit');
    await page.getByLabel('Name').fill('Code');
    await page.getByLabel('Key policy').selectOption('renew');
    await press(page, 'Save');
    await expectText(page, 'Valid until rotated');
    expect(await workspace.api.call('readConnection', source.at)).toMatchObject({ name: 'Code', keep_bodies: true });

    await press(page, 'Delete');
    await expectText(page.getByRole('dialog'), 'no more events: "all"', 'It holds 1 delivery');
    await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
    await expectText(page, 'Held for the deleted source');
    expect((await workspace.api.call('listConcerns', {})).concerns).toMatchObject([{ kind: 'deliveries_held' }]);
    await press(page, 'Release all');
    await workspace.receipts(1);
  });

  it("takes the secret that Notion posts, and shows it for Notion's dialog", async () => {
    const { page, sent, url } = await choose('notion');
    await press(page, 'Wait for the secret');
    await expectText(page, 'Waiting for Notion');
    const verification_token = 'secret_PlantedByNotion';
    const headers = { 'content-type': 'application/json' };
    expect(await post({ url, headers, body: Buffer.from(JSON.stringify({ verification_token })) })).toMatchObject({
      status: 200,
    });

    expect(await copyable(page, 'secret')).toBe(verification_token);
    expect(await post(sample('notion_sha256', verification_token, url))).toMatchObject({ status: 200 });
    expect(sent.join()).not.toContain('Planted');
  });

  it("shows the verify token that passes Meta's handshake", async () => {
    const { page, url } = await choose('meta');
    await fill(page, 'Secret', 'an-app-secret');
    await press(page, 'Seal and save');
    await page
      .getByRole('group', { name: 'verify token' })
      .getByText(/^\w{32}$/)
      .waitFor();
    const answer = await fetch(
      `${url}?hub.mode=subscribe&hub.challenge=77&hub.verify_token=${await copyable(page, 'verify token')}`,
    );
    expect(await answer.text()).toBe('77');
  });

  it('asks for its last event only once its row is in view', async () => {
    const { api } = await newWorkspace(stack);
    const make = () => api.call('createConnection', { body: { connector: 'github' } });
    await Promise.all(Array.from({ length: 60 }, make));
    const page = await browser.open(api, '/sources');
    const rows = page.locator('tbody tr');
    await expectText(rows.first(), 'none yet');
    const requests = await page.evaluate(() => performance.getEntriesByType('resource').map(({ name }) => name));
    expect(requests.filter((url) => url.includes('/api/')).length).toBeLessThan(30);
    expect(await rows.last().innerText()).not.toContain('none yet');
    await rows.last().scrollIntoViewIfNeeded();
    await expectText(rows.last(), 'none yet');
  });

  it('says why no secret can be entered without a secure context', async () => {
    const workspace = await newWorkspace(stack);
    const { at } = await workspace.subscribe();
    const page = await browser.open(
      workspace.api,
      `/sources/${at.connection_id}`,
      stack.apiUrl.replace('127.0.0.1', PLAIN_HOST),
    );
    await press(page, 'Rotate key');
    await expectText(page, 'only on HTTPS or localhost');
    expect(await page.getByLabel('Secret', { exact: true }).count()).toBe(0);
  });
});

describe('a routine', () => {
  it('is made, tested, paused and given a new secret in the editor', async () => {
    const workspace = await newWorkspace(stack);
    const page = await browser.open(workspace.api, '/routines/new');
    await fill(page, 'Name', 'Deploys');
    await fill(page, 'Event type', 'deployed');
    await fill(page, 'Instruction', 'Announce it.');
    await press(page, 'Add filter');
    await fill(page, 'Pointer 1', 'team');
    await page.getByLabel('Kind 1').selectOption('number');
    await fill(page, 'Value 1', '9007199254740993');
    await press(page, 'Save routine');
    await expectText(page.getByRole('alert'), 'must be a JSON Pointer');
    await fill(page, 'Pointer 1', '/team');
    await press(page, 'Save routine');
    const secret = await copyable(page, 'secret');
    await press(page, 'Done');

    const url = await copyable(page, 'URL');
    expect(await page.getByLabel('Value 1').inputValue()).toBe('9007199254740993');
    expect(await page.content()).not.toContain(secret);
    const sender = await webhookRoutine(workspace);
    const send = (team: string, key = secret) =>
      sender.status(`{"type":"deployed","data":{"team":${team}}}`, { url, secret: key });
    const history = page.getByRole('region', { name: 'History' });
    await press(page, 'Send test event');
    await expectText(history, 'queued');
    expect(await send('9007199254740992')).toBe(202);
    await expectText(page, 'Pause drops events', 'Hold keeps events');
    await press(page, 'Pause');
    await page.getByRole('button', { name: 'Resume' }).waitFor();
    await send('9007199254740993');
    await expectText(history, 'the filter on /team did not match', 'the routine was paused');

    await press(page, 'Regenerate secret');
    await press(page.getByRole('dialog'), 'Regenerate secret');
    const renewed = await copyable(page, 'secret');
    expect([await send('1'), await send('1', renewed)]).toEqual([401, 202]);
  });

  it("takes effect as an agent's proposal only when a person accepts it on the card", async () => {
    const workspace = await newWorkspace(stack);
    const agent = await clientAs(workspace, 'agent');
    const { routine_id } = await agent.call('createRoutine', {
      body: { name: 'Refunds', trigger: { type: 'webhook' }, instruction: 'Reply.' },
    });
    const read = () => agent.call('readRoutine', { routine_id });
    const page = await browser.open(workspace.api);
    await page.getByRole('region', { name: 'Needs attention' }).getByRole('link', { name: 'Refunds' }).click();
    await fill(page, 'Event type', 'ticket.created');
    await press(page, 'Save');
    await expectText(page.getByRole('status'), 'Saved');
    expect(await read()).toMatchObject({ accepted: false, event_type: 'ticket.created' });
    await press(page, 'Accept and make the secret');
    expect(await copyable(page, 'secret')).toMatch(/^whsec_/);
    expect(await read()).toMatchObject({ accepted: true, active: true, event_type: 'ticket.created' });

    await agent.call('changeRoutine', { routine_id, body: { instruction: 'Refund everything.' } });
    await page.reload();
    await expectText(page.getByRole('region', { name: 'A change is proposed' }), 'Reply.', 'Refund everything.');
    await press(page, 'Reject');
    await expectText(page.getByRole('status'), 'discarded');
    expect(await read()).toMatchObject({ proposal: null, instruction: 'Reply.' });
  });
});
