import type { InSubscription, Source, Subscription } from '#libs/api';
import type { Client } from '../shared/client.js';
import { CliError, EXIT } from '../shared/failure.js';
import { commandInWorkspace, formatTable, safe } from '../shared/output.js';

export interface Subscribed {
  at: InSubscription;
  connection: Omit<Source, 'subscriptions'>;
  subscription: Subscription;
}

export async function listSubscribed(client: Client): Promise<Subscribed[]> {
  const { workspaceId: workspace_id } = client.target;
  return (await client.call('listSources', {})).sources.flatMap(({ subscriptions, ...connection }) =>
    subscriptions.map((subscription) => ({
      at: { workspace_id, connection_id: connection.connection_id, subscription_id: subscription.subscription_id },
      connection,
      subscription,
    })),
  );
}

/**
 * The one subscription that a vendor, a name, an id or a URL means. Without any, the only one there is. A name in the
 * right case wins.
 */
export function chooseSubscribed(all: readonly Subscribed[], source: string | undefined): Subscribed {
  if (all.length === 0)
    throw new CliError(`There is no subscription yet. Make one with "${commandInWorkspace('add VENDOR')}".`);
  const pathOf = ({ at }: Subscribed): string => `${at.connection_id}/${at.subscription_id}`;
  const fitting = all.filter((each) => {
    if (source === undefined || source.endsWith(pathOf(each))) return true;
    const names = [each.connection.connector, each.connection.name, each.at.connection_id, each.at.subscription_id];
    return names.some((name) => name.toLowerCase() === source.toLowerCase());
  });
  const exact = fitting.filter(({ connection }) => connection.name === source);
  const matches = exact.length > 0 ? exact : fitting;
  if (matches[0] && matches.length === 1) return matches[0];
  const rows = (matches.length > 0 ? matches : all).map((each) => [pathOf(each), each.connection.name]);
  const problem =
    matches.length > 0 ? 'Several subscriptions fit.' : `No subscription is called "${safe(source ?? '')}".`;
  throw new CliError(`${problem} Name one of these:\n${formatTable(rows, '  ')}`, EXIT.usage);
}
