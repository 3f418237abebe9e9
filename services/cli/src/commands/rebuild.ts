import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command } from 'commander';
import type { RebuildProgress } from '#libs/api';
import { connect } from '../shared/client.js';
import { CliError } from '../shared/failure.js';
import { jsonOption, note, print, printJson } from '../shared/output.js';

const LOOK_EVERY_MS = 250;
const STALL_MS = 60_000;
const BAR_WIDTH = 20;

function barOf({ done, total }: RebuildProgress): string {
  const filled = total === 0 ? BAR_WIDTH : Math.floor((BAR_WIDTH * done) / total);
  return `[${'#'.repeat(filled).padEnd(BAR_WIDTH, '-')}]`;
}

/** Redraws one line at a terminal. Elsewhere it prints a line each time that the bar grows. */
function draw(progress: RebuildProgress, before?: RebuildProgress): void {
  const text = `${barOf(progress)} ${progress.done} of ${progress.total} ledger entries`;
  if (process.stderr.isTTY) process.stderr.write(`\r${text}${progress.done < progress.total ? '' : '\n'}`);
  else if (!before || barOf(before) !== barOf(progress)) note(text);
}

async function rebuild(_what: string, options: { json?: boolean }): Promise<void> {
  const client = connect({});
  let progress = await client.call('rebuildReceipts', {});
  draw(progress);
  for (let movedAtMs = Date.now(); progress.done < progress.total;) {
    await sleep(LOOK_EVERY_MS);
    const before = progress;
    progress = await client.call('readRebuild', {});
    draw(progress, before);
    if (progress.done !== before.done) movedAtMs = Date.now();
    if (Date.now() - movedAtMs > STALL_MS) {
      throw new CliError(
        "The rebuild has not moved for a minute. The server's log says why, and it goes on by itself.",
      );
    }
  }
  if (options.json) printJson(progress);
  else print(`Rebuilt the receipts from ${progress.total} ledger entries.`);
}

export function define(command: Command): void {
  command
    .description(
      "Drop every workspace's receipts and project them again from the ledger. Deliveries go on meanwhile, and lists " +
        'are incomplete until it ends. Ctrl-C only stops the watching. Needs an operator token.',
    )
    .addArgument(new Argument('<what>', 'the projection').choices(['receipts']))
    .addOption(jsonOption())
    .action(rebuild);
}
