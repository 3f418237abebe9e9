import { type Command, Option } from 'commander';
import { catchUpVendorOf, keepsCredential } from '#libs/api';
import type { Connection } from '#libs/api/documents';
import { catchUpInWords, caughtUpInWords } from '#libs/client';
import { Catalog } from '../shared/catalog.js';
import { type Client, connect } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { readSecret, SECRET_VARIABLE } from '../shared/input.js';
import { note } from '../shared/output.js';
import { type Options, printDone, verb } from '../shared/verbs.js';

interface CatchUpOptions extends Options {
  hook?: string;
  eventTypes?: string;
  apiUrl?: string;
  newToken?: boolean;
  off?: boolean;
}

async function catchUp(wanted: string, options: CatchUpOptions): Promise<void> {
  const client = connect(options);
  const source = (await Catalog.read(client)).source(wanted);
  const { connection_id, name, catch_up: stored } = source;
  const vendor = catchUpVendorOf(source);
  if (!vendor) throw new CliError('Only sources that receive straight from GitHub or Stripe catch up.', EXIT.usage);
  if (options.off) {
    const changed = await client.call('changeConnection', { connection_id, body: { catch_up: null } });
    return printDone(options, changed, `"${name}" no longer catches up, and its token is erased.`);
  }
  const { hook, eventTypes, apiUrl, newToken } = options;
  if (!stored || [hook, eventTypes, apiUrl, newToken].some((each) => each !== undefined)) {
    // Loaded only here, since its validators would slow the start of every `sources` command.
    const { catchUpFromTexts, catchUpToTexts, sealCatchUp } = await import('#libs/client/sources');
    const before = catchUpToTexts(stored ?? {});
    const settings = catchUpFromTexts(source, {
      hook: hook ?? before.hook,
      event_types: eventTypes ?? before.event_types,
      api_url: apiUrl ?? before.api_url,
    });
    const needsToken = newToken || !keepsCredential(vendor, stored, settings);
    const token = needsToken ? await readSecret(`Paste ${vendor.credential}`) : undefined;
    const catch_up = await sealCatchUp(client, settings, token?.reveal());
    await client.call('changeConnection', { connection_id, body: { catch_up } });
    note('Saved. It catches up now, after each outage, and every ten minutes.');
  }
  const result = await client.call('catchUp', { connection_id });
  printDone(options, result, caughtUpInWords(vendor, result));
}

/** For `sources show`, which also works while the data plane is down. */
export async function catchUpFacts(client: Client, source: Connection): Promise<[string, string | undefined][]> {
  const { connection_id, catch_up } = source;
  if (!catch_up) return [['Catches up', catchUpVendorOf(source) && 'no']];
  const status = await client.call('readCatchUp', { connection_id }).catch(() => undefined);
  return [
    ['Catches up', catchUpInWords(catch_up)],
    ['Caught up', status && (status.caught_up_at ?? 'not yet')],
    ['Still failing', status?.waiting ? `${status.waiting} at GitHub` : undefined],
    ['Stopped', status?.problem?.detail],
  ];
}

export function defineCatchUp(sources: Command): void {
  verb(sources, 'catch-up <source>', 'get the events that never arrived from GitHub or Stripe, now and from now on')
    .option('--hook <hook>', "GitHub: repos/OWNER/REPO/hooks/ID, orgs/ORG/hooks/ID, or the URL of the webhook's page")
    .option('--event-types <list>', "Stripe: which to fetch, such as 'invoice.*'; by default, those it has received")
    .option('--api-url <url>', "the vendor's API, if not the public one")
    .option('--new-token', 'replace the API token')
    .addOption(
      new Option('--off', 'stop catching up, and erase the token').conflicts([
        'hook',
        'eventTypes',
        'apiUrl',
        'newToken',
      ]),
    )
    .addHelpText('after', `\nThe API token comes from ${SECRET_VARIABLE}, a hidden prompt or stdin.`)
    .action(catchUp);
}
