import type { Command } from 'commander';
import type { RefusalCount, RefusalSample } from '#libs/api';
import { causeOf } from '#libs/model';
import { filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { amount, note, print, printJson, safe } from '../shared/output.js';
import { fitRows, terminalWidth, widthOf } from '../shared/table.js';
import { apiCommand, type Options } from '../shared/verbs.js';

function idsOf({ claimed_id, original_evidence_id }: RefusalSample): string[] {
  return [claimed_id === null ? '' : `id ${claimed_id}`, original_evidence_id ? `repeats ${original_evidence_id}` : ''];
}

/** The reason is never cut. Where the terminal has no room for it in its row, it goes below. */
function sampleLines(samples: RefusalSample[]): string[] {
  const rows = samples.map((sample) => [sample.occurred_at, sample.status, sample.detail, ...idsOf(sample)]);
  const whole = fitRows(rows, '  ', Infinity);
  if (whole.every((line) => widthOf(line) <= terminalWidth())) return whole;
  const short = samples.map((sample) => [sample.occurred_at, sample.status, ...idsOf(sample)]);
  return fitRows(short, '  ').flatMap((line, row) => [line, `    ${safe(samples[row]!.detail)}`]);
}

function printRefusal(refusal: RefusalCount, catalog: Catalog): void {
  const { title, advice } = causeOf(refusal.cause);
  const name = catalog.sourceName(refusal) ?? catalog.routineName(refusal);
  print(safe(`${name}: ${title} (${amount(refusal.count, 'request')})`));
  if (advice) print(`  ${advice}`);
  print(`${sampleLines(refusal.samples).join('\n')}\n`);
}

async function list(options: Options & { source?: string; routine?: string; delivery?: string }): Promise<void> {
  const client = connect(options);
  const catalog = await Catalog.read(client);
  const answer = await client.call('listRefusals', { query: filtersOf(options, catalog) });
  if (options.json) return printJson(answer);
  const { refusals, unsearched } = answer;
  if (refusals.length === 0)
    note(options.delivery ? 'No kept id has that text.' : 'No request was refused or repeated.');
  for (const refusal of refusals) printRefusal(refusal, catalog);
  if (unsearched) note(`${amount(unsearched, 'request')} could not be searched, for want of a kept id.`);
}

export function define(command: Command): void {
  apiCommand(command)
    .option('--source <source>', "only this source's, by name, vendor or id")
    .option('--routine <routine>', "only those at this routine's own URL")
    .option('--delivery <id>', "only those that claimed this id of the sender's, or a part of it")
    .action(list);
}
