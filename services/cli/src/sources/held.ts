import type { HeldCount, HeldResult, SourceScope } from '#libs/api';
import { HOUR_MS } from '#libs/model';
import type { Client } from '../shared/client.js';
import { commandInWorkspace, note } from '../shared/output.js';

export type Place = Required<SourceScope>;

export function pathOf({ connection_id, subscription_id }: Place): string {
  return `${connection_id}/${subscription_id}`;
}

/** A full hold takes longer to empty than the client's usual timeout. */
export function settleHeld(
  client: Client,
  operation: 'releaseHeld' | 'discardHeld',
  at: Place,
  held_ids?: string[],
): Promise<HeldResult> {
  return client.call(operation, { ...at, body: { held_ids }, signal: AbortSignal.timeout(HOUR_MS) });
}

/** For advice after a command has done its work, so a failure to ask gives none. */
export async function holdsOf(client: Client, { connection_id, subscription_id }: SourceScope): Promise<HeldCount[]> {
  const { held } = await client.call('countHeld', {}).catch(() => ({ held: [] }));
  return held.filter(
    (each) => each.connection_id === connection_id && [undefined, each.subscription_id].includes(subscription_id),
  );
}

/** After a change that lets a source admit again. */
export async function adviseOnHeld(client: Client, scope: SourceScope): Promise<void> {
  for (const hold of await holdsOf(client, scope)) {
    const command = commandInWorkspace(`held release ${pathOf(hold)}`);
    note(`Held deliveries: ${hold.count}. Later ones wait behind them, in order, until you run: ${command}`);
  }
}
