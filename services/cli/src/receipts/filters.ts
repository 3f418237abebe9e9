import { type Command, Option } from 'commander';
import type { ReceiptFilters } from '#libs/api/documents';
import { type Result, RESULTS, RUN_STATUSES, type RunStatus } from '#libs/model';
import type { Catalog } from '../shared/catalog.js';

export interface FilterOptions {
  routine?: string;
  source?: string;
  subscription?: string;
  type?: string;
  delivery?: string;
  evidence?: string;
  result?: Result;
  status?: RunStatus;
  since?: string;
  before?: string;
}

export function addFilters(command: Command): Command {
  return command
    .option('--routine <routine>', "only this routine's, by name or id")
    .option('--source <source>', "only this source's, by name, vendor or id")
    .option('--subscription <id>', "only this subscription's")
    .option('--type <type>', 'only events of this type')
    .option('--delivery <id>', "only the event with this id of the sender's")
    .option('--evidence <id>', 'only the event with this evidence id')
    .addOption(new Option('--result <result>', 'only with this result').choices(RESULTS))
    .addOption(new Option('--status <status>', 'only runs in this state').choices(RUN_STATUSES));
}

/** Has only the filters that were given. */
export function filtersOf(options: FilterOptions, catalog: Catalog): ReceiptFilters {
  const filters: ReceiptFilters = {
    routine_id: options.routine === undefined ? undefined : catalog.routine(options.routine).routine_id,
    connection_id: options.source === undefined ? undefined : catalog.source(options.source).connection_id,
    subscription_id: options.subscription,
    event_type: options.type,
    delivery_id: options.delivery,
    evidence_id: options.evidence,
    result: options.result,
    run_status: options.status,
    since: options.since,
    before: options.before,
  };
  return Object.fromEntries(Object.entries(filters).filter(([, value]) => value !== undefined));
}
