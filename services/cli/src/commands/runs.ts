import type { Command } from 'commander';
import { EVIDENCE_ID, type EvidenceId, type Receipt } from '#libs/model';
import { showReceipt } from '../receipts/detail.js';
import { addFilters, type FilterOptions, filtersOf } from '../receipts/filters.js';
import { Catalog } from '../shared/catalog.js';
import { type Client, connect } from '../shared/client.js';
import { yesOption } from '../shared/confirm.js';
import { type CountedOptions, countThenAct, type Step } from '../shared/counted.js';
import { CliError, EXIT } from '../shared/failure.js';
import { addPeriod, timeOption } from '../shared/values.js';
import { type Options, verb } from '../shared/verbs.js';

type BulkOptions = CountedOptions & FilterOptions;

const ACTIONS = {
  retry: { done: 'retried', summary: 'try failed, cancelled or retrying runs now, under their ids' },
  replay: { done: 'replayed', summary: 'make new runs of the same events' },
  cancel: { done: 'cancelled', summary: 'cancel runs that have not ended' },
} as const;

/** An event's receipts, but for those of replays. */
async function receiptsOfEvent(client: Client, evidenceId: EvidenceId): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  let cursor: string | undefined;
  do {
    const page = await client.call('listReceipts', { query: { evidence_id: evidenceId, cursor } });
    receipts.push(...page.receipts.filter((each) => !each.replay_of));
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  if (receipts.length === 0) throw new CliError(`This workspace has no event ${evidenceId}.`);
  return receipts;
}

/** The runs that the id of a run, a receipt or an event stands for. */
async function runIdsOf(client: Client, id: string): Promise<string[]> {
  let receipts: Receipt[];
  if (EVIDENCE_ID.test(id)) receipts = await receiptsOfEvent(client, id as EvidenceId);
  else if (id.startsWith('rcp_')) receipts = [await client.call('readReceipt', { receipt_id: id })];
  else return [id];
  const runIds = receipts.flatMap(({ run_id }) => run_id ?? []);
  if (runIds.length === 0) throw new CliError(`${id} started no run. "runs backfill" makes runs for ignored events.`);
  return runIds;
}

async function act(action: keyof typeof ACTIONS, ids: string[], options: BulkOptions): Promise<void> {
  const client = connect(options);
  const filters = filtersOf(options, await Catalog.read(client));
  if (ids.length === 0 && Object.keys(filters).length === 0) {
    throw new CliError('Say which runs: give their ids, or a filter such as --routine or --status.', EXIT.usage);
  }
  const runIds = new Set<string>();
  for (const id of ids) for (const runId of await runIdsOf(client, id)) runIds.add(runId);
  const run_ids = runIds.size > 0 ? [...runIds] : undefined;
  const step: Step = (request) => client.call(`${action}Runs`, { body: Object.assign({ run_ids }, filters, request) });
  const { done } = ACTIONS[action];
  const count = await countThenAct(step, { thing: 'run', done }, { ...options, yes: options.yes || ids.length > 0 });
  if (count < runIds.size) {
    throw new CliError(`${runIds.size - count} of those named cannot be ${done}. "runs show ID" says how one stands.`);
  }
}

async function backfill(routine: string, options: BulkOptions & { since: string }): Promise<void> {
  const client = connect(options);
  const { routine_id } = (await Catalog.read(client)).routine(routine);
  const { since, before } = options;
  const step: Step = (request) => client.call('backfillRuns', { body: { routine_id, since, before, ...request } });
  await countThenAct(step, { thing: 'run', done: 'made' }, options);
}

export function define(command: Command): void {
  command.alias('run');
  verb(command, 'show <id>', 'show a run with its attempts').action((id: string, options: Options) =>
    showReceipt(connect(options), id, options),
  );
  const counted = (usage: string, summary: string): Command =>
    verb(command, usage, summary).option('--dry-run', 'only count them').addOption(yesOption());
  for (const action of ['retry', 'replay', 'cancel'] as const) {
    addPeriod(addFilters(counted(action, ACTIONS[action].summary)))
      .argument(
        '[id...]',
        'runs, their receipts or their events. With filters instead, it shows the count and asks first',
      )
      .action((ids: string[], options: BulkOptions) => act(action, ids, options));
  }
  counted('backfill <routine>', "make runs for the source's stored events that match now and had none")
    .addOption(timeOption('--since <time>', 'from this age (2h, 7d), day or time').makeOptionMandatory())
    .addOption(timeOption('--before <time>', 'up to this age, day or time'))
    .action(backfill);
}
