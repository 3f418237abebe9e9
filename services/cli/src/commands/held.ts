import type { Command } from 'commander';
import { type Client, connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { commandInWorkspace, jsonOption, note, print, printJson } from '../shared/output.js';
import { printTable } from '../shared/table.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { pathOf, type Place, settleHeld } from '../sources/held.js';
import { chooseSubscribed, listSubscribed } from '../sources/subscriptions.js';

interface Options extends TargetOptions, Confirmable {
  id?: string[];
  cursor?: string;
  json?: boolean;
}

/** A deleted subscription is named by its ids, as the counts show them. Without a name it is the only one that holds any. */
async function placeOf(client: Client, source: string | undefined): Promise<Place> {
  const { held } = await client.call('countHeld', {});
  const fitting = held.filter((each) => [undefined, pathOf(each), each.connection_id].includes(source));
  return fitting.length === 1 ? fitting[0]! : chooseSubscribed(await listSubscribed(client), source).at;
}

async function count(client: Client, options: Options): Promise<void> {
  const answer = await client.call('countHeld', {});
  if (options.json) return printJson(answer);
  if (answer.held.length === 0) return note('Nothing is held.');
  const rows = answer.held.map((each) => [pathOf(each), each.count, each.bytes, each.oldest_at]);
  printTable([['SOURCE', 'HELD', 'BYTES', 'SINCE'], ...rows]);
  note(
    `After "${commandInWorkspace('rotate SOURCE')}", admit them with "${commandInWorkspace('held release SOURCE')}".`,
  );
}

async function list(source: string | undefined, options: Options): Promise<void> {
  const client = connect(options);
  if (source === undefined) return count(client, options);
  const page = await client.call('listHeld', { ...(await placeOf(client, source)), query: { cursor: options.cursor } });
  if (options.json) return printJson(page);
  if (page.deliveries.length === 0) return note('Nothing is held.');
  const rows = page.deliveries.map((each) => [
    each.occurred_at,
    each.event_type,
    each.delivery_id,
    each.waiting ? 'valid' : 'expired',
    each.held_id,
  ]);
  printTable([['ARRIVED', 'EVENT', 'DELIVERY', 'KEY', 'ID'], ...rows]);
  if (page.next_cursor) note(`For older ones, add: --cursor ${page.next_cursor}`);
}

async function settle(
  operation: 'releaseHeld' | 'discardHeld',
  source: string | undefined,
  options: Options,
): Promise<void> {
  const client = connect(options);
  const place = await placeOf(client, source);
  if (operation === 'discardHeld') {
    await confirm(
      options,
      `${options.id ? 'These deliveries' : `All that an expired key verified for ${pathOf(place)}`} will be erased for good.`,
    );
  }
  const result = await settleHeld(client, operation, place, options.id);
  if (options.json) return printJson(result);
  const repeats = result.repeats > 0 ? `, of which ${result.repeats} had been admitted meanwhile` : '';
  print(`${operation === 'releaseHeld' ? 'Released' : 'Discarded'} ${result.count}${repeats}.`);
}

export function define(command: Command): void {
  command.description(
    'List, release or discard the deliveries that arrived under an expired key. No routine has seen them. ' +
      'For a routine that is on hold, see "routines release".',
  );
  const verb = (usage: string, description: string, isDefault = false): Command =>
    command.command(usage, { isDefault }).description(description).addOption(workspaceOption()).addOption(jsonOption());
  verb('list [source]', "count what each subscription holds, or list one subscription's", true)
    .option('--cursor <cursor>', 'continue an earlier list')
    .action(list);
  verb('release [source]', 'admit them, oldest first, once the key has been rotated')
    .option('--id <id...>', 'only these')
    .action((source: string | undefined, options: Options) => settle('releaseHeld', source, options));
  verb('discard <source>', 'erase for good what an expired key verified, and admit what waited behind it')
    .option('--id <id...>', 'only these')
    .addOption(yesOption())
    .action((source: string, options: Options) => settle('discardHeld', source, options));
}
