import { afterAll, afterEach, beforeAll, expect, jest } from '@jest/globals';
import { type Browser, chromium, type Locator, type Page } from 'playwright-core';
import { consoleUrl } from '#libs/api';
import { ApiClient } from '#libs/client';
import type { Role } from '#libs/model';
import { ensureBuilt } from '../../scripts/ready.js';
import { findChromium } from './chromium.js';
import { eventually } from './eventually.js';
import type { Stack } from './stack.js';
import type { Workspace } from './workspace.js';

/** A name for the test's own loopback server that the browser does not count as secure. */
export const PLAIN_HOST = 'hookwell.test';

const DESKTOP = { width: 1280, height: 800 };

export async function expectText(where: Page | Locator, ...texts: string[]): Promise<void> {
  const shown = () => ('goto' in where ? where.locator('body') : where).innerText();
  await eventually(async () => {
    const text = await shown();
    for (const each of texts) expect(text).toContain(each);
  });
}

export const press = (where: Page | Locator, name: string) => where.getByRole('button', { name, exact: true }).click();
export const fill = (where: Page | Locator, label: string, text: string) =>
  where.getByLabel(label, { exact: true }).fill(text);
export const copyable = (where: Page | Locator, name: string) =>
  where.getByRole('group', { name, exact: true }).locator('code').innerText();

export async function clientAs(workspace: Workspace, role: Role): Promise<ApiClient> {
  const { token } = await workspace.api.call('createToken', { body: { name: `the ${role}`, role } });
  return new ApiClient({ ...workspace.api.options, token });
}

/**
 * One Chromium for the spec file, and one tab where a test needs no more, since a new one costs more than most tests.
 * A test fails if any of its pages threw, broke the policy or opened an alert.
 */
export function useBrowser(stack: Stack) {
  ensureBuilt();
  jest.setTimeout(180_000);
  let browser: Browser;
  let first: Page;
  let taken = false;
  const faults: string[] = [];

  beforeAll(async () => {
    const { path, env } = await findChromium(console.error);
    const args = ['--disable-gpu', '--no-proxy-server', `--host-resolver-rules=MAP ${PLAIN_HOST} 127.0.0.1`];
    browser = await chromium.launch({ executablePath: path, env: { ...process.env, ...env }, args });
    const context = await browser.newContext({ viewport: DESKTOP, reducedMotion: 'reduce' });
    context.on('weberror', (error) => faults.push(String(error.error())));
    context.on('console', (message) => {
      if (message.type() === 'error' && !/^Failed to load resource|Cross-Origin-Opener/.test(message.text()))
        faults.push(message.text());
    });
    context.on('dialog', (dialog) => {
      if (dialog.type() === 'beforeunload') return void dialog.accept();
      faults.push(`alert: ${dialog.message()}`);
      void dialog.dismiss();
    });
    first = await context.newPage();
  }, 600_000);
  afterEach(async () => {
    if (!taken) return;
    taken = false;
    for (const page of first.context().pages()) {
      await page.evaluate('localStorage.clear()');
      if (page !== first) await page.close();
    }
    await first.setViewportSize(DESKTOP);
    expect(faults.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());

  /** A test's tabs share their storage, as a user's do. */
  async function tab(): Promise<Page> {
    const page = taken ? await first.context().newPage() : first;
    taken = true;
    return page;
  }

  /** Signs in by a link to this page, as the client's token. */
  async function open(api: ApiClient, path = '/', apiUrl = stack.apiUrl): Promise<Page> {
    const page = await tab();
    const { code } = await api.call('createSignInCode', {});
    await page.goto(`${consoleUrl(apiUrl, api.options.workspaceId, path)}#code=${code}`);
    return page;
  }

  return { tab, open };
}
