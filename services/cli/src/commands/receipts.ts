import type { Command } from 'commander';
import { findReceipt, showReceipt } from '../receipts/detail.js';
import { addFilters, type FilterOptions, filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { commandInWorkspace, note, print, safe } from '../shared/output.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { addPaging, type PageOptions, pageOf } from '../shared/values.js';
import { listVerb, type Options, printList, verb } from '../shared/verbs.js';

async function list(options: Options & FilterOptions & PageOptions): Promise<void> {
  const client = connect(options);
  const catalog = await Catalog.read(client);
  const filters = filtersOf(options, catalog);
  const page = await client.call('listReceipts', { query: Object.assign(pageOf(options), filters) });
  const filtered = Object.keys(filters).length > 0;
  printList(options, page, {
    headings: ['ARRIVED', 'ROUTINE', 'EVENT', 'RESULT', 'RUN', 'RECEIPT'],
    rows: page.receipts.map((receipt) => [
      receipt.occurred_at,
      catalog.routineName(receipt),
      receipt.test ? `${receipt.event_type ?? ''} (test)`.trim() : receipt.event_type,
      receipt.reason
        ? `${receipt.result} (${`${receipt.reason} ${receipt.failed_filter ?? ''}`.trim()})`
        : receipt.result,
      receipt.run_status,
      receipt.receipt_id,
    ]),
    empty: filtered ? 'No receipt fits.' : `No receipts yet. "${commandInWorkspace('send')}" posts a sample event.`,
  });
}

async function body(id: string, options: TargetOptions): Promise<void> {
  const client = connect(options);
  const evidence_id = id.startsWith('evd_') ? id : (await findReceipt(client, id)).evidence_id;
  const response = await client.fetch('readBody', { evidence_id });
  const bytes = Buffer.from(await response.arrayBuffer());
  const query = response.headers.get('hookwell-query');
  if (query) note(`Query: ${safe(query)}`);
  if (process.stdout.isTTY) print(bytes.toString().replaceAll('\r\n', '\n').replaceAll('\t', '  '));
  else process.stdout.write(bytes);
}

export function define(command: Command): void {
  addPaging(addFilters(listVerb(command, 'list receipts, newest first'))).action(list);
  verb(command, 'show <id>', "show a receipt's evidence, outcome and attempts, by its id or its run's").action(
    (id: string, options: Options) => showReceipt(connect(options), id, options),
  );
  command
    .command('body <id>')
    .summary("print an event's body")
    .description(
      'Print the body of a receipt, a run or an evidence id. A pipe or a file gets the exact bytes; a terminal gets ' +
        "control characters as escapes. The sender's query goes to stderr.",
    )
    .addOption(workspaceOption())
    .action(body);
}
