import type { Command } from 'commander';
import type { BodyMatch } from '#libs/api';
import { fateOf } from '../receipts/detail.js';
import { addFilters, type FilterOptions, filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { CliError } from '../shared/failure.js';
import { note, print, printJson, safe } from '../shared/output.js';
import { printTable } from '../shared/table.js';
import { addPaging, type PageOptions } from '../shared/values.js';
import { apiCommand, type Options } from '../shared/verbs.js';

function printMatch(match: BodyMatch, catalog: Catalog): void {
  const source = catalog.sourceName(match) ?? catalog.routineName(match);
  printTable([[match.received_at, source, match.event_type, match.delivery_id]]);
  print(`  | ${safe(match.excerpt.replace(/\s+/g, ' '))}`);
  const rows = match.receipts.map((receipt) => [receipt.receipt_id, catalog.routineName(receipt), fateOf(receipt)]);
  printTable(rows, '  ');
  print();
}

async function find(text: string, options: Options & FilterOptions & PageOptions): Promise<void> {
  const client = connect(options);
  const catalog = await Catalog.read(client);
  const filters = filtersOf(options, catalog);
  const matches: BodyMatch[] = [];
  let { cursor } = options;
  do {
    const body = Object.assign({ text, cursor, limit: options.limit - matches.length }, filters);
    const page = await client.call('searchBodies', { body });
    matches.push(...page.matches);
    if (!options.json) page.matches.forEach((match) => printMatch(match, catalog));
    cursor = page.next_cursor ?? undefined;
  } while (cursor && matches.length < options.limit);
  if (options.json) printJson({ matches, next_cursor: cursor ?? null });
  else if (cursor) note(`To search further back, add: --cursor ${cursor}`);
  if (matches.length === 0) {
    throw new CliError(`No stored body has "${safe(text)}". Case matters, and a refused request is not stored.`);
  }
}

export function define(command: Command): void {
  addPaging(addFilters(apiCommand(command)))
    .description('Search the stored bodies, newest first. Case matters. The exit code is 1 if none has the text.')
    .argument('<text>', 'such as an order number')
    .action(find);
}
