import type { Command } from 'commander';
import { listenerUrl, runUntilStopped } from '#libs/runtime';

async function relay(): Promise<void> {
  const { runRelay } = await import('#services/relay');
  await runUntilStopped(async (settings, logger) => {
    const running = await runRelay(settings, logger);
    logger.info(`the relay listens at ${listenerUrl(settings.host, settings.relayPort)}`);
    return running;
  });
}

export function define(command: Command): void {
  command
    .description(
      'Pass webhooks to the gateways that connect to it. It needs only HOOKWELL_RELAY_ACCOUNTS (name:token,...), and ' +
        'listens on HOOKWELL_RELAY_PORT. A gateway signs in with HOOKWELL_RELAY_URL and HOOKWELL_RELAY_TOKEN.',
    )
    .action(relay);
}
