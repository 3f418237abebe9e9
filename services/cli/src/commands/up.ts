import type { Command } from 'commander';
import { readSettings } from '#libs/runtime';
import { up } from '../up/up.js';

export function define(command: Command): void {
  command
    .description(
      'Run every service, and restart any that dies. Starts a private PostgreSQL and nats-server unless ' +
        'HOOKWELL_DATABASE_URL and HOOKWELL_NATS_URL are set. Ctrl-C stops it all.',
    )
    .action(() => up(readSettings()));
}
