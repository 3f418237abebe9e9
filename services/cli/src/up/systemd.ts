import { fstatSync } from 'node:fs';
import { run } from '../servers/index.js';
import { note } from '../shared/output.js';

/** Ends the start of a `Type=notify` unit. Node cannot write to that kind of socket, so systemd's own tool does. */
export async function notifyReady(): Promise<void> {
  if (!process.env.NOTIFY_SOCKET) return;
  await run('systemd-notify', ['--ready']).catch((error: Error) =>
    note(`warning: systemd was not told that Hookwell is ready. ${error.message}`),
  );
}

/** The variable alone does not say so: a terminal's shell can inherit it. */
export function printsToJournal(): boolean {
  const { dev, ino } = fstatSync(1);
  return process.env.JOURNAL_STREAM === `${dev}:${ino}`;
}
