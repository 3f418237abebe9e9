import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { consoleUrl } from '#libs/api';
import { clientAs, expectText, fill, press, useBrowser } from '#test/browser';
import { eventually } from '#test/eventually';
import { webhookRoutine } from '#test/routines';
import { useStack } from '#test/stack';
import { newWorkspace, post, type Workspace } from '#test/workspace';
import { PAGE_PATHS } from '../services/console/src/shell/paths.js';

const stack = useStack({ HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32' });
const browser = useBrowser(stack);

const SCREENS = { desktop: { width: 1280, height: 800 }, phone: { width: 360, height: 740 } };
const MIN_TAP_PIXELS = 42;

const hangsUp = createServer((request) => request.socket.destroy());
let workspace: Workspace;
/** A value for each parameter of a page's path. */
let ids: Record<string, string>;
let proposedPath: string;

// Something in every list, so that no page is checked only in its empty state.
beforeAll(async () => {
  await once(hangsUp.listen(0, '127.0.0.1'), 'listening');
  workspace = await newWorkspace(stack);
  const { api } = workspace;
  const source = await workspace.subscribe('github_sha256', { name: 'GitHub' });
  const url = `http://127.0.0.1:${(hangsUp.address() as AddressInfo).port}/hooks/github`;
  const { routine_id } = await source.routine({ name: 'Deploys', target: { type: 'http', url, retry_delays_s: [] } });
  const filters = [{ any: [{ pointer: '/action', value: 'opened' }] }];
  const triage = await source.routine({ name: 'Triage', instruction: 'Label it.', hold: true, filters });
  proposedPath = `/routines/${triage.routine_id}`;
  const agent = await clientAs(workspace, 'agent');
  await agent.call('changeRoutine', { routine_id: triage.routine_id, body: { instruction: 'Close it.', hold: false } });
  await api.call('createMember', { body: { email: 'a.rather.long.address@example.com', role: 'viewer' } });
  await api.call('putSender', { provider: 'custom_acme', body: { verify: { type: 'hmac', header: 'X-Acme' } } });
  await post(source.sample({}, 'wrong'));
  await source.deliver();
  const [{ receipt_id }] = await workspace.receipts(1, { run_status: 'failed' });
  const current_key = await workspace.key(source.secret, 'past', Date.now() - 2000, Date.now() - 1000);
  await api.call('rotateKey', { ...source.at, body: { current_key, overlap_s: 0 } });
  await source.deliver();
  await workspace.refusal('signature_mismatch');
  ids = { connection_id: source.at.connection_id, routine_id, receipt_id, provider: 'custom_acme' };
});
afterAll(() => hangsUp.close());

function filled(pattern: string): string {
  return pattern.replace(/:(\w+)/g, (_all, name: string) => {
    if (!ids[name]) throw new Error(`${pattern} needs an example of ${name}.`);
    return ids[name];
  });
}

/** What is wider than the screen, and on a phone, what is hidden or too small to tap. It runs in the page. */
function layoutFaults(minTap: number): string[] {
  const all = (selector: string) => [...document.querySelectorAll<HTMLElement>(selector)];
  const faults = document.documentElement.scrollWidth > innerWidth ? ['the page scrolls sideways'] : [];
  for (const control of all('button, .button, input, select, textarea, summary, nav a')) {
    const { width, height } = (control.closest('label') ?? control).getBoundingClientRect();
    if (control.checkVisibility() && Math.min(width, height) < minTap) faults.push(`small: ${control.outerHTML}`);
  }
  for (const cell of all('td')) {
    const hasValue = !/^–?$/.test(cell.textContent.trim());
    if (hasValue && !cell.checkVisibility()) faults.push(`hidden: ${cell.outerHTML}`);
  }
  return faults;
}

/** Checks what the page shows now, on each screen and in each theme. `TEST_SCREENSHOTS=DIR` saves pictures of it. */
async function faultsOf(page: Page, name: string): Promise<string[]> {
  await page.getByRole('heading', { level: 1, includeHidden: true }).waitFor({ state: 'attached' });
  await eventually(async () => expect(await page.getByRole('progressbar').count()).toBe(0));
  await page.evaluate("for (const each of document.querySelectorAll('details:not([open]) > summary')) each.click()");
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(axe.source);
  const faults: string[] = [];
  for (const [screen, size] of Object.entries(SCREENS)) {
    await page.setViewportSize(size);
    const found = await page.evaluate(layoutFaults, screen === 'phone' ? MIN_TAP_PIXELS : 0);
    for (const colorScheme of ['dark', 'light'] as const) {
      await page.emulateMedia({ colorScheme });
      const violations = await page.evaluate<axe.Result[]>(
        "axe.run({ preload: false, resultTypes: ['violations'] }).then(({ violations }) => violations)",
      );
      found.push(...violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme}, ${id}: ${html}`)));
      const [dir, file] = [process.env.TEST_SCREENSHOTS, `${screen}-${colorScheme}-${name.replace(/\W+/g, '_')}.png`];
      if (dir) await page.screenshot({ path: join(dir, file), fullPage: true });
    }
    faults.push(...found.map((fault) => `${screen}, ${fault.slice(0, 200)}`));
  }
  return faults;
}

describe('passes axe in both themes, and fits a phone:', () => {
  it.each([...PAGE_PATHS, '/no/such/page'])('%s', async (pattern) => {
    const page = await browser.open(workspace.api, filled(pattern));
    expect(await faultsOf(page, pattern)).toEqual([]);
    expect((await page.title()).startsWith('Not found')).toBe(pattern === '/no/such/page');
  });

  it('a routine with a proposal', async () => {
    expect(await faultsOf(await browser.open(workspace.api, proposedPath), 'proposal')).toEqual([]);
  });

  it("a source's set-up", async () => {
    const { api } = await newWorkspace(stack);
    const { connection_id } = await api.call('createConnection', { body: { connector: 'github' } });
    expect(await faultsOf(await browser.open(api, `/sources/${connection_id}`), 'set-up')).toEqual([]);
  });

  it('the sign-in form', async () => {
    const page = await browser.tab();
    await page.goto(stack.apiUrl);
    expect(await faultsOf(page, 'sign-in')).toEqual([]);
  });

  it('a dialog with an error', async () => {
    const page = await browser.open(workspace.api, filled('/sources/:connection_id'));
    await press(page, 'Edit');
    await fill(page, 'Largest body', '1 MB');
    await press(page, 'Save');
    await expectText(page.getByRole('dialog').getByRole('alert'), '“Largest body” must be a whole number.');
    expect(await faultsOf(page, 'dialog')).toEqual([]);
  });
});

it('switches the theme at each press, in every tab, and keeps it', async () => {
  const page = await browser.open(workspace.api);
  const other = await browser.open(workspace.api);
  const expectDark = (tab: Page, isDark: boolean) =>
    eventually(async () => {
      const background = await tab.evaluate<string>('getComputedStyle(document.body).backgroundColor');
      expect(Number(/\d+/.exec(background)![0]) < 128).toBe(isDark);
    });
  await expectDark(page, false);
  await press(page, 'Switch theme');
  for (const tab of [page, other]) await expectDark(tab, true);
  await other.reload();
  await expectDark(other, true);
  await press(other, 'Switch theme');
  for (const tab of [page, other]) await expectDark(tab, false);

  await other.emulateMedia({ colorScheme: 'dark' });
  await expectDark(other, true);
  await press(other, 'Switch theme');
  await expectDark(other, false);
});

it("says what is wrong beside the field and in the form's words, whoever finds it", async () => {
  const page = await browser.open((await newWorkspace(stack)).api, '/routines/new');
  async function expectBeside(label: string, words: string) {
    await press(page, 'Save routine');
    const field = page.locator('.field', { has: page.getByLabel(label, { exact: true }) });
    await expectText(field.getByRole('alert'), words);
    expect(await field.locator(':focus[aria-invalid=true]').count()).toBe(1);
    expect(await page.getByRole('alert').count()).toBe(1);
  }
  await fill(page, 'Name', 'Deploys');
  await page.getByText('More options').click();
  await fill(page, 'Runs at once', '1.5');
  await page.getByText('More options').click();
  await expectBeside('Runs at once', '“Runs at once” must be a whole number.');
  await fill(page, 'Runs at once', '');
  await page.getByRole('alert').waitFor({ state: 'detached' });

  // Only the server finds these.
  await page.getByLabel('An endpoint').check();
  await expectBeside('Endpoint URL', 'Give it, or a “Secret URL”.');
  await fill(page, 'Endpoint URL', 'example.com/hooks');
  await expectBeside('Endpoint URL', 'http');
});

it('says in words why a target gave no answer', async () => {
  const page = await browser.open(workspace.api, filled('/receipts/:receipt_id'));
  await expectText(page, 'the other side closed the connection');
  expect(await page.getByRole('main').innerText()).not.toMatch(/UND_ERR|ECONN/);
});

it('says what becomes of events under a hold, a pause and both', async () => {
  const own = await newWorkspace(stack);
  const { routine_id } = await webhookRoutine(own, { hold: true, active: false });
  const page = await browser.open(own.api, `/routines/${routine_id}`);
  const flow = page.getByRole('region', { name: 'Flow' });
  await expectText(flow, 'Paused and on hold. New events are ignored');
  await press(page, 'Resume');
  await expectText(flow, 'On hold. New events are kept');
});

it('gives a browser a page at an unknown address, and a program JSON', async () => {
  const answerTo = async (path: string, accept: string) => {
    const { status, headers } = await fetch(stack.apiUrl + path, { headers: { accept } });
    return `${status} ${headers.get('content-type')!.split(';')[0]}`;
  };
  for (const path of ['/source', '/apis/v1/']) expect(await answerTo(path, 'text/html,*/*')).toBe('404 text/html');
  expect(await answerTo('/source', '*/*')).toBe('404 application/json');
  expect(await answerTo('/api/v1/nothing', 'text/html')).toBe('404 application/json');
});

it('says that it is loading while its script, the session or a list is on its way', async () => {
  await expectText(await browser.open(workspace.api), 'Overview');
  const page = await browser.tab();
  for (const slow of ['**/assets/index-*.js', '**/api/v1/workspaces', '**/tokens']) {
    const asked = new Promise<() => Promise<void>>(
      (resolve) => void page.route(slow, (route) => resolve(() => route.continue()), { times: 1 }),
    );
    await page.goto(consoleUrl(stack.apiUrl, workspace.id, '/tokens'), { waitUntil: 'commit' });
    const answer = await asked;
    await expectText(page, 'Loading…');
    await answer();
    await expectText(page, 'the agent');
  }
});
