import { describe, expect, it } from '@jest/globals';
import type { Page } from 'playwright-core';
import { consoleUrl } from '#libs/api';
import { sealCatchUp } from '#libs/client/sources';
import { sampleDelivery } from '#libs/signatures';
import { findProfile } from '#libs/vendors';
import { clientAs, copyable, expectText, fill, press, useBrowser } from '#test/browser';
import { eventually } from '#test/eventually';
import { webhookRoutine } from '#test/routines';
import { useTargets } from '#test/runs';
import { useStack } from '#test/stack';
import { mockStripe, TOKEN } from '#test/vendor-apis';
import { newWorkspace, post, type Workspace } from '#test/workspace';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
const browser = useBrowser(stack);
const newTarget = useTargets();

const button = (page: Page, name: string) => page.getByRole('button', { name, exact: true });
const valueOf = (page: Page, label: string) => page.getByLabel(label, { exact: true }).inputValue();
const choose = (page: Page, name: string) => page.locator('label', { has: page.getByRole('radio', { name }) }).click();
const visit = (page: Page, { id }: Workspace, path: string) => page.goto(consoleUrl(stack.apiUrl, id, path));
const audited = async ({ api }: Workspace, action: string) =>
  (await api.call('listAuditEvents', {})).audit_events.filter((event) => event.action === action);

/** Keeps the next such request from the server, until the function that it gives is called. */
async function delay(page: Page, url: RegExp) {
  let release!: () => void;
  const released = new Promise<void>((resolve) => (release = resolve));
  await page.route(url, (route) => released.then(() => route.continue()), { times: 1 });
  return release;
}

/** Lets the next such request take effect, and keeps its answer from the page. */
const loseAnswer = (page: Page, url: RegExp) =>
  page.route(url, (route) => route.fetch().then(() => route.abort()), { times: 1 });

const ROUTINE = { name: 'hook', trigger: { type: 'webhook' } } as const;

describe('an action in the console', () => {
  it('happens once on a double click or a second Enter, and when it is tried again after a lost answer', async () => {
    const workspace = await newWorkspace(stack);
    const routine = await webhookRoutine(workspace);
    await routine.send();
    const [{ receipt_id }] = await workspace.receipts(1);
    const page = await browser.open(workspace.api, `/receipts/${receipt_id}`);
    const keys: string[] = [];
    page.on('request', (request) => {
      if (request.method() === 'POST' && request.url().endsWith('/replay'))
        keys.push(request.headers()['idempotency-key']);
    });
    await loseAnswer(page, /\/replay$/);
    await press(page, 'Replay');
    await expectText(page.getByRole('status'), 'cannot be reached');
    await button(page, 'Replay').dblclick({ delay: 100 });
    await expectText(page.getByRole('status'), 'A new run is queued');
    expect(keys).toEqual([expect.any(String), keys[0]]);
    await eventually(async () => expect(await audited(workspace, 'runs.replay')).toHaveLength(1));
    await workspace.receipts(2);

    // An answer that changed nothing was not lost, so the next press must not ask for it again.
    await page.route(/\/replay$/, (route) => route.fulfill({ json: { count: 0, next_cursor: null } }), { times: 1 });
    await press(page, 'Replay');
    await expectText(page.getByRole('status'), 'Nothing changed');
    await press(page, 'Replay');
    await workspace.receipts(3);
    expect(new Set(keys).size).toBe(3);

    await visit(page, workspace, `/routines/${routine.routine_id}`);
    await button(page, 'Hold').dblclick({ delay: 100 });
    await button(page, 'End hold').waitFor();
    await fill(page, 'Name', 'Deploys');
    await button(page, 'Save').dblclick();
    await expectText(page.getByRole('status'), 'Saved');
    await button(page, 'Delete').press('Enter');
    await page.keyboard.press('Enter');
    await page.reload();
    expect(await workspace.api.call('readRoutine', routine.at)).toMatchObject({ name: 'Deploys', hold: true });
    expect(await audited(workspace, 'routine.update')).toHaveLength(2);
  });

  it('shows the secret that it installed, though the answer was lost or the field was edited meanwhile', async () => {
    const workspace = await newWorkspace(stack);
    const { connection_id } = await workspace.api.call('createConnection', { body: { connector: 'github' } });
    const page = await browser.open(workspace.api, `/sources/${connection_id}`);
    async function expectShownSecretWorks() {
      await expectText(page, 'Copy it now');
      const [secret, url] = [await copyable(page, 'secret'), await copyable(page, 'URL')];
      const delivery = sampleDelivery(findProfile('github_sha256')!, secret, { url, nowMs: Date.now() });
      await eventually(async () => expect((await post(delivery)).status).toBe(200));
    }
    await loseAnswer(page, /\/webhooks\/wsub_github/);
    await press(page, 'Seal and save');
    await expectShownSecretWorks();
    await press(page, 'Finish');

    await loseAnswer(page, /\/rotate/);
    await press(page, 'Rotate key');
    await press(page, 'Rotate');
    await expectShownSecretWorks();
    await press(page, 'Done');

    const release = await delay(page, /\/rotate/);
    await press(page, 'Rotate key');
    await press(page, 'Rotate');
    await fill(page, 'Secret', 'typed too late');
    release();
    await expectShownSecretWorks();
  });

  it('that accepts a proposal cannot be left before its secret is seen', async () => {
    const workspace = await newWorkspace(stack);
    const { routine_id } = await (await clientAs(workspace, 'agent')).call('createRoutine', { body: ROUTINE });
    const page = await browser.open(workspace.api, `/routines/${routine_id}`);
    const release = await delay(page, /\/secret\?/);
    await press(page, 'Accept and make the secret');
    await page.getByRole('link', { name: 'Tokens' }).click();
    await expectText(page, 'cannot be taken back');
    release();
    await expectText(page, 'Copy the secret');
  });

  it('says that it failed, also on the page that the user has gone on to', async () => {
    const workspace = await newWorkspace(stack);
    const routine = await webhookRoutine(workspace);
    const page = await browser.open(workspace.api, `/routines/${routine.routine_id}`);
    await button(page, 'Pause').waitFor();
    const release = await delay(page, /\/routines\/rtn_\w+\/test/);
    await press(page, 'Send test event');
    await page.getByRole('link', { name: 'Tokens' }).click();
    await workspace.api.call('deleteRoutine', routine.at);
    release();
    await expectText(page.getByRole('status'), 'not found');
  });

  it('cannot be cancelled or left once it is sent, so its secret is seen', async () => {
    const workspace = await newWorkspace(stack);
    const routine = await webhookRoutine(workspace);
    const page = await browser.open(workspace.api, `/routines/${routine.routine_id}`);
    const release = await delay(page, /\/secret$/);
    await press(page, 'Regenerate secret');
    await press(page.getByRole('dialog'), 'Regenerate secret');
    await eventually(async () => expect(await button(page, 'Cancel').isDisabled()).toBe(true));
    await press(page, 'Close');
    for (let times = 0; times < 3; times++) await page.keyboard.press('Escape');
    await expectText(page, 'cannot be taken back');
    release();
    expect(await routine.status({ type: 'ping' }, { secret: await copyable(page, 'secret') })).toBe(202);
  });
});

describe('an edit in the console', () => {
  it("undoes no other admin's unseen, and survives the conflict", async () => {
    const workspace = await newWorkspace(stack);
    const { api } = workspace;
    const source = await workspace.subscribe('github_sha256', { name: 'Code' });
    const routine = await webhookRoutine(workspace, { name: 'Deploys' });
    const page = await browser.open(api, `/routines/${routine.routine_id}`);
    const saveOver = async (before: string, now: string, read: () => Promise<{ name: string }>) => {
      await press(page, 'Save');
      await expectText(page.getByRole('group', { name: 'Before' }), before);
      await expectText(page.getByRole('group', { name: 'Now' }), now);
      expect((await read()).name).toBe(now);
      await press(page, 'Keep my edits');
      await press(page, 'Save');
      await eventually(async () => expect((await read()).name).toBe('Mine'));
    };
    await fill(page, 'Name', 'Mine');
    await api.call('changeRoutine', { ...routine.at, body: { name: 'Theirs', event_type: 'deployed' } });
    await saveOver('Deploys', 'Theirs', () => api.call('readRoutine', routine.at));
    expect(await api.call('readRoutine', routine.at)).toMatchObject({ event_type: 'deployed' });

    await visit(page, workspace, `/sources/${source.at.connection_id}`);
    await press(page, 'Edit');
    await fill(page, 'Name', 'Mine');
    await api.call('changeConnection', { ...source.at, body: { name: 'Theirs' } });
    await saveOver('Code', 'Theirs', () => api.call('readConnection', source.at));
  });

  it("that is kept after a conflict leaves the other admin's URL and sealed headers in the target", async () => {
    const workspace = await newWorkspace(stack);
    const { api } = workspace;
    const { url } = await newTarget();
    const routine = await webhookRoutine(workspace, { target: { type: 'http', url } });
    const page = await browser.open(api, `/routines/${routine.routine_id}`);
    await page.getByText('More options').click();
    await fill(page, 'Time-out in seconds', '7');
    const target = { type: 'http', url: `${url}/new`, headers: { Authorization: 'Bearer a' } } as const;
    const theirs = await api.call('changeRoutine', { ...routine.at, body: { target } });
    await press(page, 'Save');
    await press(page, 'Keep my edits');
    await press(page, 'Save');
    await expectText(page.getByRole('status'), 'Saved');
    expect((await api.call('readRoutine', routine.at)).target).toEqual({ ...theirs.target, timeout_s: 7 });
  });

  it("that is kept after a conflict leaves the other admin's settings for catching up", async () => {
    const workspace = await newWorkspace(stack);
    const { api } = workspace;
    const source = await workspace.subscribe('stripe_v1');
    const { at } = source;
    const [before, now] = [await mockStripe(source), await mockStripe(source)];
    const store = async (api_url: string) => {
      const catch_up = await sealCatchUp(api, { api_url }, TOKEN);
      await api.call('changeConnection', { ...at, body: { catch_up } });
    };
    await store(before.url);
    const page = await browser.open(api, `/sources/${at.connection_id}`);
    await press(page, 'Change');
    await fill(page, 'Event types', 'invoice.*');
    await store(now.url);
    await press(page, 'Save and catch up');
    await press(page, 'Keep my edits');
    expect([await valueOf(page, 'API URL'), await valueOf(page, 'Event types')]).toEqual([now.url, 'invoice.*']);
  });

  it('is not left for a new workspace without asking', async () => {
    const page = await browser.open((await newWorkspace(stack)).api, '/routines/new');
    await fill(page, 'Name', 'Half done');
    await press(page, 'New workspace');
    await expectText(page, 'Leave without saving?');
    await press(page, 'Keep editing');
    expect(await valueOf(page, 'Name')).toBe('Half done');
  });

  it("of a source's secret is not offered once another tab has saved one", async () => {
    const workspace = await newWorkspace(stack);
    const { connection_id } = await workspace.api.call('createConnection', { body: { connector: 'nylas' } });
    const first = await browser.open(workspace.api, `/sources/${connection_id}`);
    await press(first, 'Open the URL');
    await fill(first, 'Secret', 'too late');
    const second = await browser.open(workspace.api, `/sources/${connection_id}`);
    await press(second, 'Finish setting up');
    await fill(second, 'Secret', 'from-nylas');
    const release = await delay(first, /\/webhooks\/wsub_nylas/);
    await press(first, 'Seal and save');
    await press(second, 'Seal and save');
    await expectText(second, 'The secret is sealed');
    release();
    await expectText(first, 'saved in another tab');
    const url = await copyable(second, 'URL');
    const delivery = sampleDelivery(findProfile('nylas_sha256')!, 'from-nylas', { url, nowMs: Date.now() });
    expect((await post(delivery)).status).toBe(200);
  });

  it('survives shortcuts, links, Back, Escape and a switch of trigger or target, and keeps sealed headers', async () => {
    const workspace = await newWorkspace(stack);
    const target = { type: 'http', url: 'http://127.0.0.1:9/in', headers: { Authorization: 'Bearer a' } };
    const routine = await webhookRoutine(workspace, { name: 'Deploys', target });
    const page = await browser.open(workspace.api, '/routines');
    await page.getByRole('link', { name: 'Deploys' }).click();
    await fill(page, 'Event type', 'deployed');
    await press(page, 'Add filter');
    await fill(page, 'Pointer 1', '/env');
    await fill(page, 'Value 1', 'production');
    const radios = page.getByRole('radiogroup', { name: 'Target' }).locator('label');
    const http = await radios.filter({ has: page.locator(':checked') }).innerText();
    for (const name of ['Schedule', 'Webhook', ...(await radios.allInnerTexts()), http]) await choose(page, name);

    const ways = [
      async () => {
        await page.getByRole('heading', { level: 1 }).click();
        await page.keyboard.type('gs');
      },
      () => page.getByRole('link', { name: 'Tokens' }).click(),
      () => page.evaluate('history.back()'),
    ];
    for (const leave of ways) {
      await leave();
      await press(page, 'Keep editing');
    }
    expect([await valueOf(page, 'Event type'), await valueOf(page, 'Value 1')]).toEqual(['deployed', 'production']);

    await page.getByText('More options').click();
    await page.getByLabel('Headers, as stored').selectOption('replace');
    await press(page, 'Save');
    await expectText(page, 'Headers must not be empty');
    await page.getByLabel('Headers, as stored').selectOption('keep');
    await press(page, 'Save');
    await expectText(page.getByRole('status'), 'Saved');
    expect(await workspace.api.call('readRoutine', routine.at)).toMatchObject({
      event_type: 'deployed',
      target: routine.target,
    });

    await fill(page, 'Name', 'Not wanted');
    await page.evaluate('history.back()');
    await press(page, 'Discard');
    await page.getByRole('heading', { name: 'Routines', level: 1 }).waitFor();
    await page.getByRole('link', { name: 'Tokens' }).click();
    await press(page, 'New token');
    await fill(page, 'Name', 'on call');
    await page.keyboard.press('Escape');
    await press(page, 'Keep editing');
    expect(await valueOf(page, 'Name')).toBe('on call');
  });

  it('shows a secret only in the tab that saved it, and claims no routine that was not made', async () => {
    const workspace = await newWorkspace(stack);
    const { connection_id } = await workspace.api.call('createConnection', { body: { connector: 'github' } });
    const first = await browser.open(workspace.api, `/sources/${connection_id}`);
    await button(first, 'Seal and save').waitFor();
    const second = await browser.open(workspace.api, `/sources/${connection_id}`);
    const release = await delay(second, /\/webhooks\/wsub_github/);
    await press(second, 'Seal and save');

    const failure = { status: 503, json: { detail: 'the database is away' } };
    await first.route(/\/routines$/, (route) =>
      route.request().method() === 'POST' ? route.fulfill(failure) : route.continue(),
    );
    await press(first, 'Seal and save');
    const secret = await copyable(first, 'secret');
    await expectText(first, 'The database is away', 'No routine takes its events');
    await first.unrouteAll();

    release();
    await expectText(second, 'this page cannot show it');
    expect(await second.getByRole('group', { name: 'secret', exact: true }).count()).toBe(0);
    const url = await copyable(first, 'URL');
    const delivery = sampleDelivery(findProfile('github_sha256')!, secret, { url, nowMs: Date.now() });
    expect((await post(delivery)).status).toBe(200);
  });
});

describe('a mistake', () => {
  it('is refused by the API, and mended or refused by the form; a backfill says what a pause does', async () => {
    const workspace = await newWorkspace(stack);
    const source = await workspace.subscribe();
    for (const type of ['issues, push', 'push ', 'push\u200b'])
      await expect(source.routine({}, { event_types: [type] })).rejects.toMatchObject({ status: 400 });
    const { routine_id } = await source.routine({ active: false });
    const page = await browser.open(workspace.api, `/routines/${routine_id}`);
    await expectText(page, 'A paused routine takes none');
    expect(await button(page, 'Backfill…').isDisabled()).toBe(true);

    await fill(page, 'Any of these types', 'issues, push ');
    await press(page, 'Add filter');
    await press(page, 'Save');
    await expectText(page, 'Filter 1 is empty');
    await fill(page, 'Pointer 1', '/action ');
    await fill(page, 'Value 1', 'opened ');
    await press(page, 'Save');
    await expectText(page.getByRole('status'), 'Saved');
    expect(await workspace.api.call('readRoutine', { routine_id })).toMatchObject({
      trigger: { event_types: ['issues', 'push'] },
      filters: [{ pointer: '/action', value: 'opened' }],
    });
  });

  it("in a broker's id for a connection is named as the form names it", async () => {
    const page = await browser.open((await newWorkspace(stack)).api, '/sources/new');
    await page.getByRole('button', { name: 'Composio' }).click();
    await fill(page, "Composio's id for the connection", 'two words');
    await press(page, 'Get its URL');
    await expectText(page.getByRole('alert'), "“Composio's id for the connection” must be 1 to 255");
  });

  it('in a proposal is shown to the reviewer, whose own edits are not passed over', async () => {
    const workspace = await newWorkspace(stack);
    const agent = await clientAs(workspace, 'agent');
    const body = { ...ROUTINE, name: 'Re\u2060funds', instruction: 'Reply.\u{e0041}\ufe00 👩‍💻', hold: true };
    const { routine_id } = await agent.call('createRoutine', { body });
    const page = await browser.open(workspace.api, `/routines/${routine_id}`);
    const panel = page.locator('.proposal');
    await expectText(
      panel,
      'Re⟨U+2060⟩funds',
      'Reply.⟨U+E0041⟩⟨U+FE00⟩ 👩‍💻',
      'invisible characters',
      'puts the routine on hold',
    );
    await fill(page, 'Instruction', 'Reply.');
    expect(await button(page, 'Accept and make the secret').isDisabled()).toBe(true);
    await press(page, 'Save');
    await press(page, 'Accept and make the secret');
    await press(page, 'Done');
    expect(await agent.call('readRoutine', { routine_id })).toMatchObject({ accepted: true, instruction: 'Reply.' });

    await agent.call('changeRoutine', { routine_id, body: { trigger: { type: 'alert' } } });
    await page.reload();
    await expectText(panel, "Accepting ends the routine's URL");
    expect(await panel.innerText()).not.toMatch(/invisible|on hold/);
  });
});
