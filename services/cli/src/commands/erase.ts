import type { Command } from 'commander';
import { EVIDENCE_ID } from '#libs/model';
import { findReceipt } from '../receipts/detail.js';
import { addFilters, type FilterOptions, filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { yesOption } from '../shared/confirm.js';
import { countThenAct, type CountedOptions } from '../shared/counted.js';
import { CliError, EXIT } from '../shared/failure.js';
import { note } from '../shared/output.js';
import { addPeriod } from '../shared/values.js';
import { apiCommand } from '../shared/verbs.js';

async function erase(ids: string[], options: CountedOptions & FilterOptions & { text?: string }): Promise<void> {
  const { text } = options;
  if ((text === undefined) === (ids.length === 0))
    throw new CliError('Give either --text, or the ids of events, receipts or runs.', EXIT.usage);
  const client = connect(options);
  const evidenceIds: string[] = [];
  for (const id of ids) evidenceIds.push(EVIDENCE_ID.test(id) ? id : (await findReceipt(client, id)).evidence_id);
  const chosen = text === undefined ? { evidence_ids: evidenceIds } : { text };
  const request = Object.assign(chosen, filtersOf(options, await Catalog.read(client)));
  await countThenAct(
    async (more) => {
      const answer = await client.call('eraseBodies', { body: Object.assign({}, request, more) });
      if (answer.unfinished)
        note('warning: a service is slow or down. The erasure is stored, and completes by itself.');
      return answer;
    },
    { thing: 'event', done: 'erased for good' },
    options,
  );
}

export function define(command: Command): void {
  addPeriod(addFilters(apiCommand(command)))
    .description("Erase events' bodies for good, from everywhere that Hookwell keeps them. It counts first, and asks.")
    .argument('[id...]', 'events, receipts or runs')
    .option('--text <text>', 'every event that mentions this, such as an email address; case matters')
    .option('--dry-run', 'count, and change nothing')
    .addOption(yesOption())
    .action(erase);
}
