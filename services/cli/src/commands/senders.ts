import type { Command } from 'commander';
import type { Sender } from '#libs/api';
import { definitionOf } from '#libs/api/documents';
import { MAX_SAMPLE_BYTES, parseSample, trySample, verdictOf } from '#libs/samples';
import { customName, type SenderDefinition } from '#libs/vendors';
import { readDefinition } from '../apply/sender-definition.js';
import { formatYaml, YamlFile } from '../apply/yaml-file.js';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { CliError, EXIT } from '../shared/failure.js';
import { readSecret, SECRET_VARIABLE, secretFromEnvironment } from '../shared/input.js';
import { commandInWorkspace, note, print, printJson, safe } from '../shared/output.js';
import { readTextFile } from '../shared/text-file.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

const MAX_DEFINITION_BYTES = 64 * 1024;

interface TryOptions extends Options {
  sender?: string;
  definition?: string;
}

async function definitionIn(path: string): Promise<SenderDefinition> {
  const file = new YamlFile(path === '-' ? 'stdin' : path, await readTextFile(path, MAX_DEFINITION_BYTES));
  return readDefinition(file, [], file.value);
}

function readSender(name: string, options: Options): Promise<Sender> {
  return connect(options).call('readSender', { provider: customName(name) });
}

async function list(options: Options): Promise<void> {
  const answer = await connect(options).call('listSenders', {});
  printList(options, answer, {
    headings: ['VENDOR', 'VERIFIED BY', 'TRUST', 'ID', 'TYPE'],
    rows: answer.profiles.map(({ provider, verify, trust, id, type }) => [
      provider,
      verify.type,
      trust,
      id?.header ?? id?.pointer,
      type?.header ?? type?.pointer,
    ]),
    empty: `No senders of your own yet. "${commandInWorkspace('senders try SAMPLE')}" works one out from a request.`,
  });
}

async function show(name: string, options: Options): Promise<void> {
  const sender = await readSender(name, options);
  if (options.json) printJson(sender);
  else print(formatYaml(definitionOf(sender)).trimEnd());
}

async function put(name: string, path: string, options: Options): Promise<void> {
  const body = await definitionIn(path);
  const sender = await connect(options).call('putSender', { provider: customName(name), body });
  printDone(options, sender, `Defined ${sender.provider}. Its events have the trust "${sender.trust}".`);
  if (!options.json) note(`To get a URL for it: ${commandInWorkspace(`add ${sender.provider} --own-secret`)}`);
}

async function attempt(path: string, options: TryOptions): Promise<void> {
  if (options.sender && options.definition) throw new CliError('Give --sender or --definition, not both.', EXIT.usage);
  if ([path, options.definition].includes('-') && !secretFromEnvironment()) {
    throw new CliError(`With a file on stdin, the secret must be in ${SECRET_VARIABLE}.`, EXIT.usage);
  }
  let given = options.definition === undefined ? undefined : await definitionIn(options.definition);
  if (options.sender !== undefined) given = definitionOf(await readSender(options.sender, options));
  const sample = parseSample(await readTextFile(path, MAX_SAMPLE_BYTES));
  if (!sample.ok) throw new CliError(`${safe(path)}: ${sample.detail}.`, EXIT.usage);
  const trial = await trySample(sample.value, (await readSecret('Secret')).reveal(), given);

  if (!(given ? trial.verifies : trial.definition)) process.exitCode = EXIT.failed;
  if (options.json) return printJson(trial);
  // As YAML comments, so that all of the output can be saved and given to "senders put".
  const lines = [...verdictOf(trial), ...trial.notes].map(safe);
  if (trial.verifies || !trial.definition) return print(lines.join('\n'));
  print(`${lines.map((line) => `# ${line}\n`).join('')}${formatYaml(trial.definition).trimEnd()}`);
}

async function remove(name: string, options: Options & Confirmable): Promise<void> {
  const { provider } = await readSender(name, options);
  await confirm(options, `The definition of ${provider} will be deleted.`);
  printDone(options, await connect(options).call('deleteSender', { provider }), `Removed ${provider}.`);
}

export function define(command: Command): void {
  listVerb(command, "list the workspace's own senders").action(list);
  verb(command, 'show <name>', 'print its definition as YAML').action(show);
  verb(command, 'put <name> <file>', 'define it from a YAML or JSON file (- for stdin), or replace its definition')
    .alias('add')
    .action(put);
  verb(
    command,
    'try <sample>',
    'say whether a request, saved as raw HTTP or a curl command, verifies, and which settings would make it. The secret ' +
      `is read from ${SECRET_VARIABLE}, a hidden prompt or stdin, and stays on this machine`,
  )
    .option('--sender <name>', "try this sender's definition")
    .option('--definition <file>', 'try the definition in this file (default: look for one)')
    .action(attempt);
  verb(command, 'remove <name>', 'delete a sender that no source uses').addOption(yesOption()).action(remove);
}
