import type { Command } from 'commander';
import { type Routine, subscriptionUrl } from '#libs/api';
import type { Connection } from '#libs/api/documents';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { amount, commandInWorkspace, commandName, print, printFacts, printJson } from '../shared/output.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';

function routinesOf({ connection_id }: Connection, { routines }: Catalog): Routine[] {
  return routines.filter(({ trigger }) => trigger.type === 'subscription' && trigger.connection_id === connection_id);
}

function keyEnd(notAfter: string | undefined): string {
  if (notAfter === undefined) return 'no key';
  return Date.parse(notAfter) > Date.now() ? notAfter : `${notAfter} (expired)`;
}

async function list(options: Options): Promise<void> {
  const client = connect(options);
  const [{ sources }, catalog] = await Promise.all([client.call('listSources', {}), Catalog.read(client)]);
  printList(
    options,
    { sources },
    {
      headings: ['NAME', 'VENDOR', 'ROUTINES', 'KEY ENDS', 'SOURCE'],
      rows: sources.map((source) => [
        source.name,
        source.broker ?? source.connector,
        routinesOf(source, catalog).length,
        keyEnd(source.subscriptions.map(({ current_key }) => current_key.not_after).sort()[0]),
        source.connection_id,
      ]),
      empty: `No sources yet. "${commandInWorkspace('add VENDOR')}" makes one.`,
    },
  );
}

async function show(wanted: string, options: Options): Promise<void> {
  const client = connect(options);
  const [catalog, { gateway_url }] = await Promise.all([Catalog.read(client), client.call('readInfo', {})]);
  const source = catalog.source(wanted);
  const at = { workspace_id: client.target.workspaceId, connection_id: source.connection_id };
  const subscriptions = (await client.call('listSubscriptions', at)).subscriptions.map((each) => ({
    ...each,
    url: each.notification_url ?? (gateway_url && subscriptionUrl(gateway_url, { ...at, ...each })),
  }));
  if (options.json) return printJson({ ...source, subscriptions });
  printFacts([
    ['Source', `${source.name} (${source.connection_id})`],
    ['Vendor', source.broker ? `${source.connector}, through ${source.broker}` : source.connector],
    ['Upstream id', source.upstream_connection_id],
    ['Bodies kept', source.keep_bodies ? 'all' : 'only those that start a run'],
    [
      'Routines',
      routinesOf(source, catalog)
        .map(({ name }) => name)
        .join(', ') || 'none',
    ],
  ]);
  for (const { subscription_id, url, spec, current_key, previous_key } of subscriptions) {
    print();
    printFacts([
      ['Subscription', subscription_id],
      ['URL', url],
      ['Signature', `${spec.signature_profile}, in ${spec.header}`],
      ['Key ends', keyEnd(current_key.not_after)],
      ['Earlier key ends', previous_key && keyEnd(previous_key.not_after)],
    ]);
  }
}

async function remove(wanted: string, options: Options & Confirmable & { subscription?: string }): Promise<void> {
  const client = connect(options);
  const catalog = await Catalog.read(client);
  const source = catalog.source(wanted);
  const { connection_id, name } = source;
  const { subscription: subscription_id } = options;
  if (subscription_id !== undefined) {
    await confirm(
      options,
      `The URL of ${subscription_id} of "${name}" will stop working, and its keys will be erased.`,
    );
    const left = await client.call('deleteSubscription', { connection_id, subscription_id });
    return printDone(options, left, `Removed ${subscription_id}.`);
  }
  const { length } = routinesOf(source, catalog);
  const idle = length > 0 ? ` Its ${amount(length, 'routine')} will stay, and get no more events.` : '';
  await confirm(options, `The URL of "${name}" will stop working, and its keys will be erased.${idle}`);
  printDone(options, await client.call('deleteConnection', { connection_id }), `Removed "${name}".`);
}

export function define(command: Command): void {
  command.addHelpText('after', `\n"${commandName()} add VENDOR" makes one.`);
  listVerb(command, 'list sources').action(list);
  verb(command, 'show <source>', "show a source's URL and keys, by its name, vendor or id").action(show);
  verb(command, 'remove <source>', 'delete a source, and erase its keys')
    .alias('delete')
    .option('--subscription <id>', 'delete only this subscription of it')
    .addOption(yesOption())
    .action(remove);
}
