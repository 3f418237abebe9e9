import { once } from 'node:events';
import type { Command } from 'commander';
import type { Receipt } from '#libs/model';
import { stopSignal } from '#libs/runtime';
import { fateOf } from '../receipts/detail.js';
import { addFilters, type FilterOptions, filtersOf } from '../receipts/filters.js';
import { followReceipts } from '../receipts/follow.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { note, print } from '../shared/output.js';
import { fitRows } from '../shared/table.js';
import { workspaceOption } from '../shared/target.js';
import { limitOption } from '../shared/values.js';
import type { Options } from '../shared/verbs.js';

/** Rows are printed one at a time. Each is laid out with this one, so that their columns line up. */
const USUAL_ROW = [0, 0, 16, 20, 24].map((width) => ' '.repeat(width));

function nameOf(receipt: Receipt, catalog: Catalog): string {
  return catalog.routineName(receipt) ?? catalog.sourceName(receipt) ?? '-';
}

function lineOf(receipt: Receipt, catalog: Catalog): string {
  const { occurred_at, receipt_id, event_type } = receipt;
  return fitRows([[occurred_at, receipt_id, nameOf(receipt, catalog), event_type, fateOf(receipt)], USUAL_ROW])[0]!;
}

async function tail(options: Options & FilterOptions & { limit: number }): Promise<void> {
  const client = connect(options);
  let catalog = await Catalog.read(client);
  const filters = filtersOf(options, catalog);
  const wanted = Object.entries(filters) as [keyof Receipt, string][];
  const show = (receipts: Receipt[]): void => {
    const lines = receipts.map((receipt) => (options.json ? JSON.stringify(receipt) : lineOf(receipt, catalog)));
    if (lines.length > 0) print(lines.join('\n'));
  };

  // The position comes first, so the list may overlap what follows it, but leaves no gap.
  const { position } = await client.call('followReceipts', {});
  const query = Object.assign({ limit: options.limit }, filters);
  const recent = options.limit > 0 ? (await client.call('listReceipts', { query })).receipts : [];
  const shown = new Map(recent.map(({ receipt_id, revision }) => [receipt_id, revision]));
  show(recent.reverse());
  const stop = stopSignal();
  note('Waiting for events. Ctrl-C stops.');

  for await (const { receipts, skipped } of followReceipts(client, position, stop)) {
    if (skipped > 0) note(`warning: retention took ${skipped} ledger entries before they could be shown.`);
    const news = receipts.filter(
      (receipt) =>
        receipt.revision > (shown.get(receipt.receipt_id) ?? -1) &&
        wanted.every(([field, value]) => receipt[field] === value),
    );
    if (
      !options.json &&
      news.some((receipt) => nameOf(receipt, catalog) === (receipt.routine_id ?? receipt.connection_id))
    ) {
      catalog = await Catalog.read(client).catch(() => catalog);
    }
    show(news);
    if (process.stdout.writableNeedDrain) await once(process.stdout, 'drain', { signal: stop }).catch(() => {});
  }
}

export function define(command: Command): void {
  addFilters(command)
    .description(
      'Print a line for each new receipt and each change of its run, in the order of the ledger. It misses none, ' +
        'even in a burst or while the server restarts. Refused requests have no receipt: "refusals" lists them.',
    )
    .addOption(limitOption('how many earlier ones to start with', 10, 0))
    .addOption(workspaceOption())
    .option('--json', 'print each receipt as one line of JSON')
    .action(tail);
}
