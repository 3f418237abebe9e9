// Jest loads this file outside its module mapping, so it is JavaScript and uses the built library.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ensureBuilt } from '../../scripts/ready.js';

/** One PostgreSQL for the whole run. Each spec file makes its own database, and starts its own nats-server. */
export default async function setUp({ testPathPatterns }) {
  ensureBuilt(['services/cli/src/servers']);
  const { findNats, freePort, startPostgres } = await import('#cli/servers');
  const onProgress = (message) => console.error(message);
  await findNats(onProgress);
  // Once, before the browser tests ask for it side by side. If it cannot be had, they fail and say what to install.
  if (!testPathPatterns.isSet()) await (await import('./chromium.js')).findChromium(onProgress).catch(() => {});

  const dir = mkdtempSync(join(tmpdir(), 'hookwell-test-'));
  const postgres = await startPostgres({ dir, port: await freePort(), onProgress });
  process.env.TEST_DATABASE_URL = postgres.url;

  // The server is in a process group of its own, so an interrupted run would leave it behind.
  const abandon = () => {
    process.kill(postgres.pid, 'SIGQUIT');
    rmSync(dir, { recursive: true, force: true, maxRetries: 5 });
  };
  process.once('exit', abandon);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => process.exit(1));

  globalThis.stopTestServers = async () => {
    process.off('exit', abandon);
    await postgres.stop();
    rmSync(dir, { recursive: true, force: true });
  };
}
