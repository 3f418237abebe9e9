import { type Command, Option } from 'commander';
import type { Info } from '#libs/api';
import { ApiError } from '#libs/client';
import { permits } from '#libs/model';
import { sendSteps } from '../apply/batch.js';
import { readPresent } from '../apply/export.js';
import { type Plan, planOf, type PlanOptions } from '../apply/plan.js';
import { describeChange } from '../apply/report.js';
import type { Change, Step } from '../apply/steps.js';
import { checkTransforms, inlineTransforms } from '../apply/transform-files.js';
import { inlineVariables } from '../apply/variables.js';
import { namesOwnSender, readWanted } from '../apply/wanted.js';
import { YamlFile } from '../apply/yaml-file.js';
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
  check?: boolean;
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

/** Has the server check the steps by all of its rules, if the token may make them. */
async function foresee(client: Client, file: YamlFile, steps: Step[], info: Info): Promise<void> {
  try {
    await sendSteps(client, file, steps, { info, dryRun: true });
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 403) throw error;
    note("This token may not make these changes, so the server's limits were not checked.");
  }
}

function report(changes: Change[], { unlisted, stopped }: Plan, { json, dryRun = false }: ApplyOptions): void {
  if (json) printJson({ dry_run: dryRun, changes, unlisted });
  else if (changes.length > 0) print(changes.map(describeChange).join('\n'));
  if (changes.some(({ secret, target_secret }) => secret ?? target_secret)) note('These secrets are shown only now.');
  for (const { name, field } of stopped) {
    const [state, end] = field === 'hold' ? ['on hold', 'hold: false'] : ['paused', 'active: true'];
    note(safe(`The routine "${name}" stays ${state}; "${end}" in the file would end that.`));
  }
  if (json) return;
  for (const { kind, name, id } of unlisted)
    note(safe(`The ${kind} "${name}"${id ? ` (${id})` : ''} is not in the file. It stays; --prune deletes it.`));
}

async function apply(path: string, options: ApplyOptions): Promise<void> {
  const file = new YamlFile(path === '-' ? 'stdin' : path, await readTextFile(path, MAX_FILE_BYTES));
  inlineVariables(file);
  await inlineTransforms(file);
  const wanted = readWanted(file, namesOwnSender(file) ? await ownSenders(connect(options)) : []);
  const client = connect(options);
  const [present, info] = await Promise.all([readPresent(client), client.call('readInfo', {})]);
  const { held } = options.prune ? await client.call('countHeld', {}) : {};
  const plan = planOf(file, wanted, present, info, { ...options, held });
  const { steps } = plan;
  await checkTransforms(file, steps);

  if (options.dryRun || steps.length === 0) {
    report(
      steps.map(({ change }) => change),
      plan,
      options,
    );
    if (steps.length > 0) await foresee(client, file, steps, info);
  } else {
    await getConsent(client, steps, options);
    const taken = await sendSteps(client, file, steps, { info, dryRun: false });
    const changes = taken.map(({ made, result }, index) => {
      const { secret, target_secret, verify_token, ...rest } = made?.(result) ?? {};
      return { ...steps[index]!.change, ...rest, ...(!options.hideSecrets && { secret, target_secret, verify_token }) };
    });
    report(changes, plan, options);
    for (const { afterwards, result } of taken) afterwards?.(result);
  }
  const outcome = `${amount(steps.length, 'change')} ${options.dryRun ? 'would be made' : 'made'}.`;
  if (!options.json) print(steps.length === 0 ? 'No changes.' : outcome);
  if (options.check && steps.length > 0) throw new CliError(`The workspace does not match ${safe(file.name)}.`);
}

export function define(command: Command): void {
  apiCommand(command)
    .description(
      'Make and change senders, sources and routines until they match the file: every change, or none. "export" writes ' +
        'one to start from. Any text may be { env: NAME }. A secret must be, and is read only when a source or a sealed ' +
        'setting is new: "rotate" changes a source\'s.',
    )
    .argument('<file>', 'or - for stdin')
    .option('--dry-run', 'show the changes and have the server check them, but make none')
    .addOption(
      new Option('--check', 'as --dry-run, and exit with 1 if anything would change').implies({ dryRun: true }),
    )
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
