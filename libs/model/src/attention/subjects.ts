import { keyExpiryMs } from '../key-policy.js';
import type { WatchedRoutine, WatchedSubscription, WatchedWorkspace } from './facts.js';
import type { Subject } from './rule.js';

/** `expiresAtMs` is infinite for a key that works until it is rotated. */
export type Key = WatchedSubscription['current_key'] & { expiresAtMs: number };

/** Each subscription, with its current key. */
export function subscriptions(workspace: WatchedWorkspace): [Subject, Key][] {
  return [...workspace.subscriptions].map(([subject, subscription]) => {
    const { connection_id, subscription_id, current_key } = subscription;
    const connection = workspace.connections.get(connection_id) ?? {};
    const about = { subject, name: connection.name ?? connection_id, connection_id, subscription_id, routine_id: null };
    return [about, { ...current_key, expiresAtMs: keyExpiryMs(connection, current_key.not_after_ms) }];
  });
}

export function routines(workspace: WatchedWorkspace): [Subject, WatchedRoutine][] {
  return [...workspace.routines.values()].map((routine) => {
    const { routine_id, name } = routine;
    return [{ subject: routine_id, name, connection_id: null, subscription_id: null, routine_id }, routine];
  });
}

/** Everything that receives requests. */
export function sources(workspace: WatchedWorkspace): [Subject, Key | WatchedRoutine][] {
  return [...subscriptions(workspace), ...routines(workspace)];
}
