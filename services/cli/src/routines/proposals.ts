import type { Routine } from '#libs/api';
import type { Catalog } from '../shared/catalog.js';
import type { Client } from '../shared/client.js';
import { confirm, type Confirmable } from '../shared/confirm.js';
import { CliError } from '../shared/failure.js';
import { note, safe } from '../shared/output.js';
import { type Options, printDone } from '../shared/verbs.js';
import { describeRoutine, printSecrets } from './words.js';

export interface Chosen {
  client: Client;
  catalog: Catalog;
  routine: Routine;
}

export interface ReviewOptions extends Options, Confirmable {
  proposal?: string;
}

/** Shows the proposal and asks. The request names the one that was shown, so a later one is not decided unseen. */
async function review(
  { routine, catalog }: Chosen,
  options: ReviewOptions,
  sentence: string,
): Promise<{ routine_id: string; query: { proposal_id: string; version: string } }> {
  if (!routine.proposal) throw new CliError(`Nothing is proposed for "${safe(routine.name)}".`);
  if (!options.json || !options.yes) note(`${describeRoutine(routine, catalog)}\n`);
  await confirm(options, sentence);
  return {
    routine_id: routine.routine_id,
    query: { proposal_id: options.proposal ?? routine.proposal.proposal_id, version: routine.version },
  };
}

/** A new URL is of no use without a secret, and making the first one accepts the routine. */
export async function accept(chosen: Chosen, options: ReviewOptions): Promise<void> {
  const { client, routine } = chosen;
  const seen = await review(chosen, options, 'This proposal will take effect.');
  const sentence = `Accepted the proposal for "${routine.name}".`;
  if (routine.accepted || routine.trigger.type !== 'webhook') {
    return printDone(options, await client.call('acceptProposal', seen), sentence);
  }
  const { secret } = await client.call('renewRoutineSecret', seen);
  const after = await client.call('readRoutine', { routine_id: routine.routine_id }).catch(() => routine);
  printDone(options, { ...after, secret }, sentence);
  if (!options.json) printSecrets({ url: routine.url, secret });
}

export async function reject(chosen: Chosen, options: ReviewOptions): Promise<void> {
  const seen = await review(chosen, options, 'This proposal will be discarded.');
  const sentence = `Rejected the proposal for "${chosen.routine.name}".`;
  printDone(options, await chosen.client.call('rejectProposal', seen), sentence);
}
