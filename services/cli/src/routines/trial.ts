import type { Routine } from '#libs/api';
import { keptDataOf, recentEvents, type Verdict, verdictOf } from '#libs/client';
import { type Receipt, routineProblem, type Selection, storeFilters } from '#libs/model';
import { findReceipt } from '../receipts/detail.js';
import { Catalog } from '../shared/catalog.js';
import { type Client, connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { amount, note } from '../shared/output.js';
import { type Options, printList } from '../shared/verbs.js';
import { changesOf, readTransform } from './changes.js';
import type { SelectionOptions } from './options.js';
import { preview } from './preview.js';

export type TrialOptions = Options & SelectionOptions & { limit: number; transform?: string; event?: string };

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
  if (!trigger || trigger.type === 'schedule')
    throw new CliError('A schedule has no events to filter. To try a transform, give --event.', EXIT.usage);
  const selection = { trigger, event_type, filters: storeFilters(filters ?? []) };
  const problem = routineProblem(selection, Date.now());
  if (problem) throw new CliError(problem, EXIT.usage);
  return selection;
}

async function latestTaken(client: Client, selection: Selection, recent: Receipt[]): Promise<string> {
  for (const receipt of recent) {
    if ((await judge(client, selection, receipt)).verdict === 'starts') return receipt.evidence_id;
  }
  throw new CliError('No recent event would start the routine. Send one, or name one with --event.');
}

/** Runs the gateway's own matching over the latest events. Nothing is saved. */
export async function tryRoutine(
  wanted: string | undefined,
  { transform: file, event: eventId, ...options }: TrialOptions,
): Promise<void> {
  if (wanted === undefined && options.source === undefined && eventId === undefined)
    throw new CliError('Name a routine, or give --source.', EXIT.usage);
  const client = connect(options);
  const stored = wanted === undefined ? undefined : (await Catalog.read(client)).routine(wanted);
  const code = file === undefined ? undefined : await readTransform(file);
  if (eventId !== undefined) {
    const transform = code ?? stored?.transform ?? undefined;
    if (transform === undefined)
      throw new CliError('--event needs --transform, or a routine that has one.', EXIT.usage);
    return preview(client, transform, (await findReceipt(client, eventId)).evidence_id, options);
  }
  const selection = await selectionOf(client, options, stored);
  const { trigger } = selection;
  const filters =
    trigger.type === 'subscription'
      ? { connection_id: trigger.connection_id, subscription_id: trigger.subscription_id }
      : { routine_id: stored?.routine_id };
  const recent = await recentEvents(client, filters, options.limit, stored?.routine_id);
  if (code !== undefined) return preview(client, code, await latestTaken(client, selection, recent), options);
  const events = [];
  for (const receipt of recent) {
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
