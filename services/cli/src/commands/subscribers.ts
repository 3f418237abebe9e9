import type { Command } from 'commander';
import type { Subscriber } from '#libs/api';
import { formatNatsUser, readSettings, withLogin } from '#libs/runtime';
import { routineIdOf } from '../shared/catalog.js';
import { choose } from '../shared/choose.js';
import { type Client, connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { commandInWorkspace, note, print, printJson } from '../shared/output.js';
import { printTable } from '../shared/table.js';
import { type TargetOptions, workspaceOption } from '../shared/target.js';
import { listVerb, verb } from '../shared/verbs.js';
import { installSubscribers, isPrivateBroker } from '../up/accounts.js';

interface Options extends TargetOptions, Confirmable {
  json?: boolean;
  routine?: string;
  natsConfig?: boolean;
}

const RELOAD = '"users" in the configuration of each nats-server, and reload it';

function natsConfigOf(subscribers: Subscriber[]): string {
  return subscribers.map(({ nats_user }) => formatNatsUser(nats_user)).join('\n');
}

/** False if the broker is not this machine's private one, so that its administrator must do it. */
async function install(client: Client): Promise<boolean> {
  const { dataDir } = readSettings();
  const { local } = client.target;
  if (!local || !isPrivateBroker(dataDir, local.nats_url)) return false;
  await installSubscribers(dataDir, { url: local.api_url, token: local.token });
  return true;
}

async function add(name: string, options: Options): Promise<void> {
  const client = connect(options);
  const routine_id = await routineIdOf(client, options.routine);
  const made = await client.call('createSubscriber', { body: { name, routine_id } });
  const installed = await install(client).catch((error: Error) => {
    // The password is shown only this once.
    note(
      `warning: the private broker does not know the subscriber yet; "up" tells it at its next start. ${error.message}`,
    );
    return true;
  });
  const { subscriber_id: user, password, inbox_prefix, consumers } = made;
  const broker = client.target.local?.nats_url;
  const nats_url = broker ? withLogin(broker, { user, password }) : null;
  if (consumers.some(({ waiting }) => waiting === null)) note('Its consumers will be there once evidence is running.');
  if (options.json) return printJson({ ...made, user, nats_url, installed });

  note(`Made the subscriber. Its password is shown only now.`);
  print(`NATS_URL=${nats_url ?? `nats://${user}:${password}@HOST:4222`}`);
  print(`NATS_USER=${user}\nNATS_PASSWORD=${password}\nNATS_INBOX_PREFIX=${inbox_prefix}\nNATS_CONSUMER=${user}`);
  const [runs, audit] = consumers.map(({ stream }) => stream);
  note(
    `\nConnect with that user and inbox prefix, bind to the durable pull consumer, and ack each message:\n` +
      `  on ${runs}   each run: the original body, with its id in the header ce-id\n` +
      `  on ${audit}  each ledger entry, as a CloudEvent in JSON`,
  );
  if (!nats_url) note("\nPut your broker's address in place of HOST.");
  if (!installed) note(`\nAdd this to ${RELOAD}:\n\n${natsConfigOf([made])}`);
}

async function list(options: Options): Promise<void> {
  const { subscribers } = await connect(options).call('listSubscribers', {});
  if (options.json) return printJson({ subscribers });
  if (subscribers.length === 0)
    return note(`No subscribers yet. "${commandInWorkspace('subscribers add NAME')}" makes one.`);
  if (options.natsConfig) return print(natsConfigOf(subscribers));
  const rows = subscribers.map(({ name, subscriber_id, routine_id, consumers }) =>
    [name, subscriber_id, routine_id ?? 'all'].concat(
      consumers.map(({ waiting, catching_up }) => (catching_up ? 'behind the stream' : String(waiting ?? '-'))),
    ),
  );
  printTable([['NAME', 'SUBSCRIBER', 'ROUTINE', 'RUNS WAITING', 'AUDIT WAITING'], ...rows]);
}

async function remove(wanted: string, options: Options): Promise<void> {
  const client = connect(options);
  const { subscribers } = await client.call('listSubscribers', {});
  const found = choose('subscriber', wanted, subscribers, ({ subscriber_id, name }) => ({ id: subscriber_id, name }));
  await confirm(options, `"${found.name}" will be disconnected, and lose its place in both streams.`);
  await client.call('deleteSubscriber', { subscriber_id: found.subscriber_id });
  note((await install(client)) ? 'Removed.' : `Removed. Take ${found.subscriber_id} out of ${RELOAD}.`);
}

export function define(command: Command): void {
  listVerb(command, 'list subscribers, with what waits for each')
    .option('--nats-config', "print their users for nats-server's configuration")
    .action(list);
  verb(command, 'add <name>', 'make its durable consumers and its NATS user, and print what its client needs')
    .option('--routine <routine>', "take only this routine's runs, by name or id")
    .action(add);
  command
    .command('remove')
    .description('delete its consumers and its NATS user')
    .argument('<name>', 'its name or id')
    .addOption(workspaceOption())
    .addOption(yesOption())
    .action(remove);
}
