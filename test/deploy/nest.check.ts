import { existsSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, jest } from '@jest/globals';
import { SERVICES } from '#libs/runtime';
import { quietPort, ROOT, Sandbox } from '#test/cli';
import { eventually } from '#test/eventually';
import { useStack } from '#test/stack';
import { newWorkspace, post } from '#test/workspace';
import { copySources, run } from './tools.js';

jest.setTimeout(600_000);

const NEST = join(ROOT, 'node_modules/.bin/nest');
const stack = useStack();
const clone = mkdtempSync(join(tmpdir(), 'hookwell-nest-'));

beforeAll(() => {
  copySources(clone);
  symlinkSync(join(ROOT, 'node_modules'), join(clone, 'node_modules'));
});
afterAll(() => rmSync(clone, { recursive: true }));

it("builds every service's application with `nest build`", async () => {
  await run(NEST, ['build', 'ingest'], clone);
  const { projects } = JSON.parse(readFileSync(join(clone, 'nest-cli.json'), 'utf8'));
  for (const name of [...SERVICES, 'relay']) {
    const { type, sourceRoot, entryFile } = projects[name];
    expect([name, type, existsSync(join(clone, 'dist', sourceRoot, `${entryFile}.js`))]).toEqual([
      name,
      'application',
      true,
    ]);
  }
});

it('admits a delivery through `nest start ingest`, and stops on Ctrl-C', async () => {
  const [sandbox, port] = [await Sandbox.create(), await quietPort()];
  try {
    sandbox.user.cwd = clone;
    const env = { ...stack.env, HOOKWELL_GATEWAY_PORT: port };
    const nest = await sandbox.spawn(NEST, ['start', 'ingest'], { env }).printed('"started"');
    const workspace = await newWorkspace(stack);
    const request = (await workspace.subscribe()).sample();
    const url = Object.assign(new URL(request.url), { port }).href;
    await eventually(async () => expect(await post({ ...request, url })).toMatchObject({ status: 200 }));
    await workspace.receipts(1);
    await nest.interrupt();
    await expect(fetch(url)).rejects.toThrow('fetch failed');
  } finally {
    await sandbox.dispose();
  }
});
