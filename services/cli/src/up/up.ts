import { rmSync } from 'node:fs';
import { signInUrl } from '#libs/api';
import { ApiClient } from '#libs/client';
import { DEFAULT_WORKSPACE_ID } from '#libs/model';
import { listenerUrl, type Settings, whenAborted } from '#libs/runtime';
import { findNats, findPostgres, lockFolder, stopOrphan, writePrivateFile } from '../servers/index.js';
import { type LocalFile, localFilePath } from '../shared/local-file.js';
import { commandName, formatTable, note, print } from '../shared/output.js';
import { installSubscribers } from './accounts.js';
import { ensureKek, ensureLedgerKey, ensureOperatorToken, makeDataFolder } from './data-folder.js';
import { Installation } from './installation.js';
import { assertPortsFree, untilListenersReady } from './listeners.js';
import { type Credentials, PROCESSES } from './processes.js';
import { pidFileOf } from './service-process.js';
import { notifyReady, printsToJournal } from './systemd.js';

/** Without a code, the console asks for a token. That is no reason to stop. */
async function consoleLink(settings: Settings, token: string): Promise<string> {
  // The link signs in as the operator, and more people can read the journal than the data folder.
  if (printsToJournal()) return settings.apiUrl;
  const workspaceId = DEFAULT_WORKSPACE_ID;
  const client = new ApiClient({ url: listenerUrl(settings.host, settings.apiPort), token, workspaceId });
  return client.call('createSignInCode', {}).then(
    (made) => signInUrl(settings.apiUrl, workspaceId, made),
    () => settings.apiUrl,
  );
}

function announce(settings: Settings, { natsUrl, operatorToken }: Credentials, link: string, metricsUrl: string): void {
  const local: LocalFile = {
    gateway_url: listenerUrl(settings.host, settings.gatewayPort),
    api_url: listenerUrl(settings.host, settings.apiPort),
    runs_url: listenerUrl(settings.host, settings.runsPort),
    metrics_url: metricsUrl,
    nats_url: natsUrl,
    workspace_id: DEFAULT_WORKSPACE_ID,
    token: operatorToken,
  };
  const file = localFilePath(settings.dataDir);
  writePrivateFile(file, `${JSON.stringify(local, null, 2)}\n`);

  const places = [
    ['Console', link],
    ['Webhooks', settings.relayUrl ? `through the relay at ${settings.relayUrl}` : settings.publicUrl],
    ['REST API', `${local.api_url}/api/v1`],
    ['Metrics', metricsUrl],
    ['Token and NATS URL', file],
  ];
  const steps = [
    [`${commandName()} add github`, 'get a URL and a secret for a vendor'],
    [`${commandName()} send`, 'post a signed sample to it'],
    [`${commandName()} receipts`, 'see what became of it'],
    [`${commandName()} console`, 'get a new sign-in link; each works once'],
  ];
  const where = process.env.HOOKWELL_DATA_DIR ? 'another terminal with the same HOOKWELL_DATA_DIR' : 'another terminal';
  print(
    `\nHookwell is ready. Ctrl-C stops it.\n\n${formatTable(places, '  ')}\n\n` +
      `Next, in ${where}:\n\n${formatTable(steps, '  ')}\n`,
  );
}

export async function up(settings: Settings): Promise<void> {
  const { dataDir } = settings;
  makeDataFolder(dataDir);
  process.once('exit', lockFolder(dataDir));
  for (const plan of PROCESSES) await stopOrphan(pidFileOf(dataDir, plan));
  await assertPortsFree(settings);
  rmSync(localFilePath(dataDir), { force: true });
  await ensureKek(settings);
  await ensureLedgerKey(settings);
  const operatorToken = ensureOperatorToken(settings);
  // Before signals are caught, so that Ctrl-C ends a download at once.
  if (!settings.databaseUrl) await findPostgres(note);
  if (!settings.natsUrl) await findNats(note);

  const installation = new Installation(settings);
  try {
    const servers = await installation.startServers();
    const credentials = {
      ...servers,
      operatorToken,
      kekPrivateFile: settings.kekPrivateFile,
      ledgerKeyFile: settings.ledgerKeyFile,
    };
    await installation.startProcesses(credentials);
    await untilListenersReady(settings, installation.stopping);
    if (!settings.natsUrl)
      await installSubscribers(dataDir, { url: listenerUrl(settings.host, settings.apiPort), token: operatorToken });
    announce(settings, credentials, await consoleLink(settings, operatorToken), await installation.serveMetrics());
    await notifyReady();
    await whenAborted(installation.stopping);
    note('Stopping: finishing what was accepted.');
  } catch (error) {
    installation.fail(error as Error);
  }
  await installation.stop();
  if (installation.failure) throw installation.failure;
  note('Stopped.');
}
