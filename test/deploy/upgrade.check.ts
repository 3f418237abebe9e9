import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it, jest } from '@jest/globals';
import { ApiClient } from '#libs/client';
import { ROOT } from '#test/cli';
import { eventually } from '#test/eventually';
import { addSourceWithHandler, OneServer, stopUnit } from './one-server.js';
import { sendDuring } from './senders.js';
import { run } from './tools.js';

jest.setTimeout(900_000);

/** Version 0.1.0. */
const RELEASE = '84db4a832be842429ab52012176549fae6fc33bf';

const server = await OneServer.create();
const { sandbox } = server;
afterAll(() => server.dispose());

async function buildRelease(dir: string): Promise<void> {
  await run('git', ['cat-file', '-e', `${RELEASE}^{commit}`]).catch(() => {
    throw new Error(`This check builds commit ${RELEASE}, which this clone lacks. Run "git fetch --unshallow".`);
  });
  mkdirSync(dir);
  await run('git', ['archive', `--output=${dir}.tar`, RELEASE]);
  await run('tar', ['-xf', `${dir}.tar`], dir);
  await run(process.execPath, ['scripts/setup.js'], dir);
}

it('upgrades from the last release as docs/server.md says, with no sender refused and no run lost', async () => {
  sandbox.user.cwd = join(sandbox.dir, 'release');
  await buildRelease(sandbox.user.cwd);
  const env = { HOOKWELL_ALLOW_TARGETS: '127.0.0.1/32', HOOKWELL_PUBLIC_URL: server.url };
  const old = await sandbox.up({ env });
  await server.serve(`${server.url} {\n\treverse_proxy 127.0.0.1:${sandbox.env.HOOKWELL_GATEWAY_PORT}\n}\n`);
  const { source, handler, untilHandled } = await addSourceWithHandler(sandbox);
  sandbox.user.cwd = ROOT;

  // So that the old version leaves runs that are queued or waiting for a retry.
  handler.isUp = false;
  const sent = await sendDuring(server.sendersOf(source, [100, 100, 100, 100, 200_000, 200_000]), async () => {
    await server.serve();
    expect((await stopUnit(old)).code).toBe(0);
    await server.startUnit('hookwell.service', env).printed('Hookwell is ready');
    handler.isUp = true;
  });

  expect(sent.map(({ status }) => status).filter((status) => status !== 200)).toEqual([]);
  await untilHandled(sent);
  const { api_url, token, workspace_id } = sandbox.local();
  const api = new ApiClient({ url: api_url, token, workspaceId: workspace_id });
  // One receipt for the routine that `add` makes and one for the handler's, so each event was admitted once.
  for (const { id } of sent) {
    const list = () => api.call('listReceipts', { query: { delivery_id: id } });
    await eventually(async () => expect((await list()).receipts).toHaveLength(2));
  }
  expect(await sandbox.run(['ledger', 'verify'])).toMatchObject({ code: 0 });
});
