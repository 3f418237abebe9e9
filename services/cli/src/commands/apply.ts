import type { Command } from 'commander';
import { ApiError } from '#libs/client';
import { permits } from '#libs/model';
import { readPresent } from '../apply/export.js';
import { planOf, type PlanOptions } from '../apply/plan.js';
import { describeChange } from '../apply/report.js';
import type { Change, Step } from '../apply/steps.js';
import { checkTransforms, inlineTransforms } from '../apply/transform-files.js';
import { namesOwnSender, readWanted } from '../apply/wanted.js';
import { pathIn, YamlFile } from '../apply/yaml-file.js';
import { type Client, connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { CliError } from '../shared/failure.js';
import { amount, note, print, printJson, safe } from '../shared/output.js';
import { readTextFile } from '../shared/text-file.js';
import { apiCommand, type Options } from '../shared/verbs.js';
import { ownSenders } from '../sources/profiles.js';

/** Above what the most routines with the longest instructions need. */
const MAX_FILE_BYTES = 32 * 1024 * 1024;

interface ApplyOptions extends Options, PlanOptions, Confirmable {
  dryRun?: boolean;
  hideSecrets?: boolean;
}

async function getConsent(client: Client, steps: Step[], options: ApplyOptions): Promise<void> {
  // An agent's writes would be taken as proposals, and made anew each time.
  const { actor } = await client.call('listWorkspaces', {});
  if (!permits(actor.role, 'routine.manage'))
    throw new CliError(`It takes an admin's token to apply a file. This one has the role ${actor.role}.`);
  const losses = steps.filter(({ change }) => change.loses);
  if (losses.length === 0 || options.yes) return;
  note(losses.map(({ change }) => describeChange(change)).join('\n'));
  await confirm(options, `${amount(losses.length, 'change')} cannot be undone.`);
}

async function take(
  client: Client,
  file: YamlFile,
  { change, path, run }: Step,
  options: ApplyOptions,
): Promise<Change> {
  try {
    const { secret, target_secret, verify_token, ...made } = await run(client);
    return { ...change, ...made, ...(!options.hideSecrets && { secret, target_secret, verify_token }) };
  } catch (error) {
    if (!(error instanceof ApiError) || !path) throw error;
    throw new CliError(`${file.placeOf([...path, ...pathIn(error.message)])}: ${safe(error.message)}`);
  }
}

async function apply(path: string, options: ApplyOptions): Promise<void> {
  const file = new YamlFile(path === '-' ? 'stdin' : path, await readTextFile(path, MAX_FILE_BYTES));
  await inlineTransforms(file);
  const wanted = readWanted(file, namesOwnSender(file) ? await ownSenders(connect(options)) : []);
  const client = connect(options);
  const [present, info] = await Promise.all([readPresent(client), client.call('readInfo', {})]);
  const { held } = options.prune ? await client.call('countHeld', {}) : {};
  const { steps, unlisted } = planOf(file, wanted, present, info, { ...options, held });
  await checkTransforms(file, steps);
  const { dryRun = false } = options;
  if (!dryRun && steps.length > 0) await getConsent(client, steps, options);

  const changes: Change[] = [];
  try {
    for (const step of steps) {
      const change = dryRun ? step.change : await take(client, file, step, options);
      changes.push(change);
      if (!options.json) print(describeChange(change));
    }
  } finally {
    // Also after a failure, since what was made has secrets that are shown only now.
    if (options.json) printJson({ dry_run: dryRun, changes, unlisted });
    if (changes.some(({ secret, target_secret }) => secret ?? target_secret)) note('These secrets are shown only now.');
    if (changes.length < steps.length)
      note(`Made ${changes.length} of ${amount(steps.length, 'change')}. Applying again makes the rest.`);
  }
  if (options.json) return;
  for (const { kind, name, id } of unlisted)
    note(safe(`The ${kind} "${name}"${id ? ` (${id})` : ''} is not in the file. It stays; --prune deletes it.`));
  if (steps.length === 0) print('No changes.');
  else print(`${amount(steps.length, 'change')} ${dryRun ? 'would be made' : 'made'}.`);
}

export function define(command: Command): void {
  apiCommand(command)
    .description(
      'Make and change senders, sources and routines until they match the file. "export" writes one to start from. Secrets ' +
        'are named as { env: NAME }, and read only when a source or a sealed setting is new: "rotate" changes a source\'s.',
    )
    .argument('<file>', 'or - for stdin')
    .option('--dry-run', 'show the changes, and make none')
    .option('--prune', 'also delete what the file does not list, after asking')
    .option(
      '--resend-secrets',
      "send targets' sealed settings and API tokens again, since a changed value is not noticed",
    )
    .option('--resend-headers', 'the same')
    .option('--hide-secrets', 'do not print the secrets that Hookwell makes, as for a CI log')
    .addOption(yesOption())
    .action(apply);
}
