import { keyExpiryMs } from '../key-policy.js';
import type { AttentionFacts, CatchUpProblem, WatchedRoutine, WatchedSubscription, WatchedWorkspace } from './facts.js';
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

/** Each subscription that holds deliveries. One that was deleted has no key. */
export function holds(
  workspace: WatchedWorkspace,
  { held }: AttentionFacts,
): [Subject, { count: number; key?: Key }][] {
  const live = new Map(subscriptions(workspace).map(([about, key]) => [about.subject, key]));
  return Object.entries(held).map(([subject, count]) => {
    const [connection_id = '', subscription_id = ''] = subject.split('/');
    const name = workspace.connections.get(connection_id)?.name ?? connection_id;
    return [
      { subject, name, connection_id, subscription_id, routine_id: null },
      { count, key: live.get(subject) },
    ];
  });
}

/** Each connection whose last catch-up stopped early. */
export function catchUps(workspace: WatchedWorkspace, facts: AttentionFacts): [Subject, CatchUpProblem][] {
  return (facts.catchUps ?? []).map(({ connection_id, ...problem }) => {
    const name = workspace.connections.get(connection_id)?.name ?? connection_id;
    return [{ subject: connection_id, name, connection_id, subscription_id: null, routine_id: null }, problem];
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
