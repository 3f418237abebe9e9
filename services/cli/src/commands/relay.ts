import type { Command } from 'commander';
import { createLogger, listenerUrl, readSettings } from '#libs/runtime';
import { stopSignal, whenAborted } from '../shared/stop-signal.js';

async function relay(): Promise<void> {
  const settings = readSettings();
  const { runRelay } = await import('#services/relay');
  const logger = await createLogger(settings.logLevel);
  const stop = stopSignal();
  const running = await runRelay(settings, logger);
  logger.info(`the relay listens at ${listenerUrl(settings.host, settings.relayPort)}`);
  await whenAborted(stop);
  await running.stop();
}

export function define(command: Command): void {
  command
    .description(
      'Pass webhooks to the gateways that connect to it. It needs only HOOKWELL_RELAY_ACCOUNTS (name:token,...), and ' +
        'listens on HOOKWELL_RELAY_PORT. A gateway signs in with HOOKWELL_RELAY_URL and HOOKWELL_RELAY_TOKEN.',
    )
    .action(relay);
}
