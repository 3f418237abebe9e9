import type { Counted } from '#libs/api';
import { confirm, type Confirmable } from './confirm.js';
import { amount, note } from './output.js';
import { type Options, printDone } from './verbs.js';

export interface CountedOptions extends Options, Confirmable {
  dryRun?: boolean;
}

export type Step = (request: { dry_run: boolean; cursor?: string }) => Promise<Counted>;

/** The server stops when it runs out of time, and says where to go on. */
async function total(step: Step, thing: string, dry_run: boolean): Promise<number> {
  let count = 0;
  let cursor: string | undefined;
  do {
    const answer = await step({ dry_run, cursor }).catch((error: unknown) => {
      if (!dry_run && count > 0) note(`It stopped after ${amount(count, thing)}.`);
      throw error;
    });
    count += answer.count;
    cursor = answer.next_cursor ?? undefined;
  } while (cursor);
  return count;
}

/** Counts by a dry run, asks, and acts. `done` says what happens to each `thing`, as in "retried". */
export async function countThenAct(
  step: Step,
  { thing, done }: { thing: string; done: string },
  options: CountedOptions,
): Promise<number> {
  if (options.dryRun || !options.yes) {
    const count = await total(step, thing, true);
    const sentence = `${amount(count, thing)} would be ${done}.`;
    if (options.dryRun || count === 0) {
      printDone(options, { count, dry_run: options.dryRun ?? false }, sentence);
      return count;
    }
    await confirm(options, sentence);
  }
  const count = await total(step, thing, false);
  printDone(options, { count, dry_run: false }, `${amount(count, thing)} ${done}.`);
  return count;
}
