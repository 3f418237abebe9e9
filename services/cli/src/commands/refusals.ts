import type { Command } from 'commander';
import type { RefusalCount } from '#libs/api';
import { causeOf } from '#libs/model';
import { filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { amount, formatTable, note, print, printJson, safe } from '../shared/output.js';
import { apiCommand, type Options } from '../shared/verbs.js';

function printRefusal(refusal: RefusalCount, catalog: Catalog): void {
  const { title, advice } = causeOf(refusal.cause);
  const name = catalog.sourceName(refusal) ?? catalog.routineName(refusal);
  print(safe(`${name}: ${title} (${amount(refusal.count, 'request')})`));
  if (advice) print(`  ${advice}`);
  const rows = refusal.samples.map(({ occurred_at, status, detail, claimed_id, original_evidence_id }) => [
    occurred_at,
    status,
    detail,
    claimed_id === null ? '' : `id ${claimed_id}`,
    original_evidence_id ? `repeats ${original_evidence_id}` : '',
  ]);
  print(`${formatTable(rows, '  ')}\n`);
}

async function list(options: Options & { source?: string; routine?: string }): Promise<void> {
  const client = connect(options);
  const [catalog, all] = await Promise.all([Catalog.read(client), client.call('listRefusals', {})]);
  const wanted = Object.entries(filtersOf(options, catalog)) as [keyof RefusalCount, string][];
  const refusals = all.refusals.filter((refusal) => wanted.every(([field, value]) => refusal[field] === value));
  if (options.json) return printJson({ refusals });
  if (refusals.length === 0) note('No request was refused or repeated.');
  for (const refusal of refusals) printRefusal(refusal, catalog);
}

export function define(command: Command): void {
  apiCommand(command)
    .option('--source <source>', "only this source's, by name, vendor or id")
    .option('--routine <routine>', "only those at this routine's own URL")
    .action(list);
}
