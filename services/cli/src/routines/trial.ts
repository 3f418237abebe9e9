import type { Routine } from '#libs/api';
import { keptDataOf, recentEvents, type Verdict, verdictOf } from '#libs/client';
import { type Receipt, routineProblem, type Selection, storeFilters } from '#libs/model';
import { Catalog } from '../shared/catalog.js';
import { type Client, connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { amount, note } from '../shared/output.js';
import { type Options, printList } from '../shared/verbs.js';
import { changesOf } from './changes.js';
import type { SelectionOptions } from './options.js';

export type TrialOptions = Options & SelectionOptions & { limit: number };

/** A body needs an admin's token, so it is read only where the verdict depends on it. */
async function judge(client: Client, selection: Selection, receipt: Receipt): Promise<Verdict> {
  const blind = verdictOf(selection, receipt);
  return blind.verdict === 'unknown' ? verdictOf(selection, receipt, await keptDataOf(client, receipt)) : blind;
}

async function selectionOf(client: Client, options: SelectionOptions, stored?: Routine): Promise<Selection> {
  const {
    trigger = stored?.trigger,
    event_type = stored?.event_type ?? null,
    filters = stored?.filters,
  } = await changesOf(client, options, stored);
  if (!trigger || trigger.type === 'schedule') throw new CliError('A schedule has no events to filter.', EXIT.usage);
  const selection = { trigger, event_type, filters: storeFilters(filters ?? []) };
  const problem = routineProblem(selection, Date.now());
  if (problem) throw new CliError(problem, EXIT.usage);
  return selection;
}

/** Runs the gateway's own matching over the latest events. Nothing is saved. */
export async function tryRoutine(wanted: string | undefined, options: TrialOptions): Promise<void> {
  if (wanted === undefined && options.source === undefined)
    throw new CliError('Name a routine, or give --source.', EXIT.usage);
  const client = connect(options);
  const stored = wanted === undefined ? undefined : (await Catalog.read(client)).routine(wanted);
  const selection = await selectionOf(client, options, stored);
  const { trigger } = selection;
  const filters =
    trigger.type === 'subscription'
      ? { connection_id: trigger.connection_id, subscription_id: trigger.subscription_id }
      : { routine_id: stored?.routine_id };
  const events = [];
  for (const receipt of await recentEvents(client, filters, options.limit, stored?.routine_id)) {
    const { occurred_at, event_type, receipt_id } = receipt;
    events.push({ occurred_at, event_type, receipt_id, ...(await judge(client, selection, receipt)) });
  }
  printList(
    options,
    { events },
    {
      headings: ['ARRIVED', 'EVENT', 'RECEIPT', 'VERDICT', 'WHY'],
      rows: events.map((event) => Object.values(event)),
      empty: 'There are no recent events to try. Send one, then try again.',
    },
  );
  const { length } = events.filter(({ verdict }) => verdict === 'starts');
  if (!options.json && events.length > 0)
    note(`${length} of the last ${amount(events.length, 'event')} would start it. Nothing was saved.`);
}
