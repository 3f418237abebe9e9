import { type Command, Option } from 'commander';
import type { RoutineWithSecrets } from '#libs/api';
import type { NewRoutine } from '#libs/api/documents';
import { changesOf } from '../routines/changes.js';
import { addSelection, addSettings, CLEARED, type SettingOptions } from '../routines/options.js';
import { accept, type Chosen, reject, type ReviewOptions } from '../routines/proposals.js';
import { CLEARED_OF_TARGET } from '../routines/target-options.js';
import type { TrialOptions } from '../routines/trial.js';
import { describeRoutine, printSecrets, stateOf, targetInWords, triggerInWords } from '../routines/words.js';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandInWorkspace, note, print, printJson } from '../shared/output.js';
import { readTextFile } from '../shared/text-file.js';
import { limitOption } from '../shared/values.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

const MAX_TEST_BODY_BYTES = 128 * 1024;

const SWITCHES = [
  [
    'pause',
    { active: false },
    'drop new events for good, and keep its queued runs waiting; "hold" drops nothing',
    'is paused: it ignores events, and its queued runs wait',
  ],
  ['resume', { active: true }, 'end a pause', 'takes events again'],
  [
    'hold',
    { hold: true },
    'keep new events, and queue their runs until "release"; "pause" drops them',
    'is on hold, and queues its runs',
  ],
  [
    'release',
    { hold: false },
    'end a hold, and send what was queued; for an expired key, see "held release"',
    'sends its runs again',
  ],
] as const;

async function list(options: Options): Promise<void> {
  const catalog = await Catalog.read(connect(options));
  const { routines } = catalog;
  printList(
    options,
    { routines },
    {
      headings: ['NAME', 'STATE', 'TRIGGER', 'TARGET', 'ROUTINE'],
      rows: routines.map((each) => [
        each.name,
        stateOf(each),
        triggerInWords(each.trigger, catalog),
        targetInWords(each.target),
        each.routine_id,
      ]),
      empty: `No routines yet. "${commandInWorkspace('routines add NAME')}" makes one with a URL of its own.`,
    },
  );
}

/** An agent's token only proposes, and is told so. */
function printSaved(options: Options, saved: RoutineWithSecrets, sentence: string, before?: Chosen['routine']): void {
  const proposed = saved.proposal && saved.proposal.proposal_id !== before?.proposal?.proposal_id;
  printDone(
    options,
    saved,
    proposed ? `Proposed for ${saved.routine_id}. It takes effect once an admin accepts it.` : sentence,
  );
  if (!options.json) printSecrets(saved);
}

async function add(name: string, options: Options & SettingOptions): Promise<void> {
  const client = connect(options);
  const body = (await changesOf(client, { ...options, name })) as NewRoutine;
  const made = await client.call('createRoutine', { body });
  printSaved(options, made, `Made "${made.name}" (${made.routine_id}).`);
  if (!options.json && made.accepted && made.target.type === 'pull') {
    note(`To take its runs: ${commandInWorkspace(`work --routine ${made.routine_id}`)} -- COMMAND`);
  }
}

async function edit({ client, routine }: Chosen, options: Options & SettingOptions & Confirmable): Promise<void> {
  const body = await changesOf(client, options, routine);
  if (Object.keys(body).length === 0) throw new CliError('Give something to change. --help lists it all.', EXIT.usage);
  if (routine.url && body.trigger && body.trigger.type !== 'webhook') {
    await confirm(options, `The URL and the secret of "${routine.name}" will stop working for good.`);
  }
  // The trigger and the target are sent whole, with the parts that were read and not changed.
  const query = body.trigger || body.target ? { version: routine.version } : {};
  const saved = await client.call('changeRoutine', { routine_id: routine.routine_id, query, body });
  printSaved(options, saved, `Changed "${saved.name}".`, routine);
}

async function remove(
  { client, routine: { routine_id, name } }: Chosen,
  options: Options & Confirmable,
): Promise<void> {
  await confirm(options, `"${name}" will be deleted with its receipts and runs.`);
  printDone(options, await client.call('deleteRoutine', { routine_id }), `Removed "${name}".`);
}

async function renew(chosen: Chosen, options: ReviewOptions & { target?: boolean }): Promise<void> {
  const { routine_id, name, url, accepted, has_secret, trigger } = chosen.routine;
  if (!options.target && !accepted && trigger.type === 'webhook') return accept(chosen, options);
  if (!options.target && has_secret)
    await confirm(options, `The present secret of "${name}" will stop working at once.`);
  const made = await chosen.client.call(options.target ? 'renewTargetSecret' : 'renewRoutineSecret', { routine_id });
  if (options.json) printJson(made);
  else printSecrets(options.target ? { target_secret: made.secret } : { url, ...made });
}

async function test({ client, routine: { routine_id } }: Chosen, options: Options & { file?: string }): Promise<void> {
  const body = options.file === undefined ? null : await readTextFile(options.file, MAX_TEST_BODY_BYTES);
  const sent = await client.call('testRoutine', { routine_id, body: { body } });
  const fate = sent.result === 'started' ? 'it started a run' : 'it was ignored, since the routine is paused';
  printDone(options, sent, `Sent a test event of the type ${sent.event_type}: ${fate}.`);
  if (!options.json) note(`To follow it: ${commandInWorkspace(`tail --routine ${routine_id}`)}`);
}

function on<Given extends Options>(act: (chosen: Chosen, options: Given) => Promise<void> | void) {
  return async (wanted: string, options: Given): Promise<void> => {
    const client = connect(options);
    const catalog = await Catalog.read(client);
    await act({ client, catalog, routine: catalog.routine(wanted) }, options);
  };
}

export function define(command: Command): void {
  command.addHelpText('after', '\nName a routine by its name or its id.');
  const one = (name: string, summary: string): Command => verb(command, `${name} <routine>`, summary);
  listVerb(command, 'list routines').action(list);
  one('show', 'show its settings, its URL, and what is proposed for it').action(
    on(({ routine, catalog }, { json }: Options) =>
      json ? printJson(routine) : print(describeRoutine(routine, catalog)),
    ),
  );
  addSettings(verb(command, 'add <name>', 'make one; by default it gets a URL and a secret').alias('create')).action(
    add,
  );
  addSettings(one('edit', 'change what is given; --filter, --type and --header replace all of their kind'))
    .option('--name <name>', 'rename it')
    .addOption(
      new Option('--clear <setting...>', 'go back to the default').choices(
        Object.keys({ ...CLEARED, ...CLEARED_OF_TARGET }),
      ),
    )
    .addOption(yesOption())
    .action(on(edit));
  addSelection(
    verb(command, 'try [routine]', 'see which recent events a type and filters would take, or what a transform gives'),
  )
    .option('--source <source>', "try this source's events")
    .option('--transform <file>', 'show what this JavaScript makes of the latest event that is taken')
    .option('--event <id>', "show the transform's result for this receipt, run or evidence instead")
    .addOption(limitOption('how many events', 20))
    .action(async (wanted: string | undefined, options: TrialOptions) =>
      (await import('../routines/trial.js')).tryRoutine(wanted, options),
    );
  one('test', 'send it an event that matches; the run is real')
    .option('--file <file>', 'send this JSON body, or stdin for -, where none can be made from the filters')
    .action(on(test));
  for (const [name, body, summary, done] of SWITCHES) {
    one(name, summary).action(
      on(async ({ client, routine }, options: Options) => {
        const saved = await client.call('changeRoutine', { routine_id: routine.routine_id, body });
        printSaved(options, saved, `"${saved.name}" ${done}. Its state: ${stateOf(saved)}.`, routine);
      }),
    );
  }
  one('secret', 'make a new secret for its URL, which ends the old one at once')
    .option('--target', 'for its HTTP target instead; the old one signs too for a day')
    .addOption(yesOption())
    .action(on(renew));
  const decide = (name: string, summary: string): Command =>
    one(name, summary).option('--proposal <id>', 'fail unless it is still this proposal').addOption(yesOption());
  decide('accept', "review an agent's proposal, and let it take effect").action(on(accept));
  decide('reject', "discard an agent's proposal").action(on(reject));
  one('remove', 'delete it with its receipts and runs').alias('delete').addOption(yesOption()).action(on(remove));
}
