import type { HeldResult, SourceScope } from '#libs/api';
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

/** After a change that lets a source admit again. The change has been made, so a failure to ask is passed over. */
export async function adviseOnHeld(client: Client, { connection_id, subscription_id }: SourceScope): Promise<void> {
  const { held } = await client.call('countHeld', {}).catch(() => ({ held: [] }));
  for (const each of held) {
    if (each.connection_id !== connection_id || each.subscription_id !== (subscription_id ?? each.subscription_id))
      continue;
    const command = commandInWorkspace(`held release ${pathOf(each)}`);
    note(`Held deliveries: ${each.count}. Later ones wait behind them, in order, until you run: ${command}`);
  }
}
