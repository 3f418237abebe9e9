import type { Command } from 'commander';
import { keyExpiryMs, type KeyWindow, type Routine, subscriptionUrl } from '#libs/api';
import type { Connection } from '#libs/api/documents';
import { orphansInWords, readOrphans } from '#libs/client';
import { formatInstant, isPlaceholder } from '#libs/model';
import { Catalog } from '../shared/catalog.js';
import { connect } from '../shared/client.js';
import { confirm, type Confirmable, yesOption } from '../shared/confirm.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandInWorkspace, commandName, note, print, printFacts, printJson } from '../shared/output.js';
import { listVerb, type Options, printDone, printList, verb } from '../shared/verbs.js';
import { catchUpFacts, defineCatchUp } from '../sources/catch-up.js';
import { adviseOnHeld } from '../sources/held.js';
import { addSourceSettings, givenSettings, settingFacts } from '../sources/settings.js';

function routinesOf({ connection_id }: Connection, { routines }: Catalog): Routine[] {
  return routines.filter(({ trigger }) => trigger.type === 'subscription' && trigger.connection_id === connection_id);
}

function instant(endMs: number): string {
  return `${formatInstant(endMs)}${endMs > Date.now() ? '' : ' (expired)'}`;
}

/** Of the current key that ends first. */
function keyEnd(source: Connection, keys: KeyWindow[]): string {
  if (keys.length === 0) return 'no key';
  if (keys.some(isPlaceholder)) return 'needs its secret';
  const endMs = keyExpiryMs(source, Math.min(...keys.map(({ not_after }) => Date.parse(not_after))));
  return Number.isFinite(endMs) ? instant(endMs) : 'when rotated';
}

function earlierKeyEnd({ not_after, held_until }: KeyWindow): string {
  return instant(Date.parse(not_after)) + (held_until ? `; what it verifies is held until ${held_until}` : '');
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
        keyEnd(
          source,
          source.subscriptions.map(({ current_key }) => current_key),
        ),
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
    ...settingFacts(source),
    ...(await catchUpFacts(client, source)),
    [
      'Routines',
      routinesOf(source, catalog)
        .map(({ name }) => name)
        .join(', ') || 'none',
    ],
  ]);
  for (const { subscription_id, url, spec, current_key, previous_key, older_keys = [] } of subscriptions) {
    print();
    printFacts([
      ['Subscription', subscription_id],
      ['URL', url],
      ['Signature', `${spec.signature_profile}, in ${spec.header}`],
      ['Key ends', keyEnd(source, [current_key])],
      ...(previous_key ? [previous_key, ...older_keys] : []).map(
        (key) => ['Earlier key ends', earlierKeyEnd(key)] as const,
      ),
    ]);
  }
}

async function edit(wanted: string, options: Options & { name?: string }): Promise<void> {
  const body = { name: options.name, ...givenSettings(options) };
  if (Object.values(body).every((value) => value === undefined))
    throw new CliError(`Say what to change. "${commandName()} sources edit --help" lists the options.`, EXIT.usage);
  const client = connect(options);
  const { connection_id } = (await Catalog.read(client)).source(wanted);
  const changed = await client.call('changeConnection', { connection_id, body });
  printDone(options, changed, `Changed "${changed.name}".`);
  if (body.key_policy === 'renew') await adviseOnHeld(client, { connection_id });
  if (body.key_policy !== 'expire') return;
  const keys = (await client.call('listSubscriptions', { connection_id })).subscriptions.map(
    (each) => each.current_key,
  );
  if (keys.length > 0)
    note(`Its key ends at ${keyEnd(changed, keys)}. From then, deliveries are held until it is rotated.`);
}

async function remove(wanted: string, options: Options & Confirmable & { subscription?: string }): Promise<void> {
  const client = connect(options);
  const catalog = await Catalog.read(client);
  const { connection_id, name } = catalog.source(wanted);
  const { subscription: subscription_id } = options;
  const what = subscription_id === undefined ? `"${name}"` : `${subscription_id} of "${name}"`;
  if (!options.yes) {
    const orphans = orphansInWords(await readOrphans(client, { connection_id, subscription_id }, catalog.routines));
    const bodies =
      subscription_id === undefined ? ' So will its stored bodies, and their unfinished runs will be cancelled.' : '';
    await confirm(
      options,
      `The URL of ${what} will stop working, and its keys will be erased.${bodies} ${orphans}`.trim(),
    );
  }
  const answer = await (subscription_id === undefined
    ? client.call('deleteConnection', { connection_id })
    : client.call('deleteSubscription', { connection_id, subscription_id }));
  printDone(options, answer, `Removed ${what}. ${orphansInWords(answer)}`.trim());
  if (answer.held) note(`"${commandInWorkspace('held')}" lists what is held.`);
}

export function define(command: Command): void {
  command.addHelpText('after', `\n"${commandName()} add VENDOR" makes one.`);
  listVerb(command, 'list sources').action(list);
  verb(command, 'show <source>', "show a source's URL and keys, by its name, vendor or id").action(show);
  addSourceSettings(
    verb(command, 'edit <source>', 'change its name or settings; its URL and keys stay').option(
      '--name <name>',
      'what to call it',
    ),
  ).action(edit);
  defineCatchUp(command);
  verb(command, 'remove <source>', 'delete a source, and erase its keys and stored bodies')
    .alias('delete')
    .option('--subscription <id>', 'delete only this subscription of it')
    .addOption(yesOption())
    .action(remove);
}
