import { KEY_WARNING_MS } from '#libs/api/documents';
import type { RoutineEntity, SubscriptionEntity, WorkspaceConfiguration } from '#libs/config';
import { DAY_MS, formatInstant, HOUR_MS, type Source, sourceKey } from '#libs/model';

export type AlertKind = 'key_expiring' | 'key_expired' | 'target_failing' | 'runs_unclaimed' | 'requests_refused';

export interface Alert {
  kind: AlertKind;
  source: Source;
  /** Tells it from the source's other alerts of this kind. It comes from the facts and the clock, so replicas agree. */
  occasion: string;
  /** Follows the source's name. Neither this nor `facts` may hold a sender's words: they would be trusted. */
  detail: string;
  facts: Record<string, string | number>;
}

export interface Failure {
  run_id: string;
  run_status: 'retrying' | 'failed';
  attempts: number;
  atMs: number;
}

export interface Burst {
  source: Source;
  cause: string;
  count: number;
  atMs: number;
}

function hourOf(ms: number): number {
  return Math.floor(ms / HOUR_MS);
}

function sourceOf(routine_id: string): Source {
  return { connection_id: null, subscription_id: null, routine_id };
}

/** Once for each day before the key's end, from a week ahead, and for each day after it. */
export function keyAlert(subscription: SubscriptionEntity, nowMs: number): Alert | undefined {
  const { connection_id, subscription_id, current_key } = subscription;
  const leftMs = current_key.not_after_ms - nowMs;
  if (leftMs > KEY_WARNING_MS) return undefined;
  const not_after = formatInstant(current_key.not_after_ms);
  const [kind, detail] =
    leftMs > 0
      ? (['key_expiring', `its key expires at ${not_after}. Rotate it before then.`] as const)
      : ([
          'key_expired',
          `its key expired at ${not_after}, so senders get 503. Rotate it, then release the deliveries that were held.`,
        ] as const);
  const source = { connection_id, subscription_id, routine_id: null };
  const occasion = `${not_after} ${Math.ceil(leftMs / DAY_MS)}`;
  return { kind, source, occasion, detail, facts: { key_version: current_key.version, not_after } };
}

export function failureAlert(routineId: string, { atMs, ...facts }: Failure): Alert {
  const fate = facts.run_status === 'failed' ? 'has failed for good' : 'will be tried again';
  const detail = `its target is failing, and run ${facts.run_id} ${fate}. The run's attempts give the cause.`;
  return { kind: 'target_failing', source: sourceOf(routineId), occasion: `${hourOf(atMs)}`, detail, facts };
}

export function unclaimedAlert(routineId: string, sinceMs: number, nowMs: number): Alert {
  const since = formatInstant(sinceMs);
  const detail = `runs are waiting, and no worker has taken one since ${since}.`;
  return {
    kind: 'runs_unclaimed',
    source: sourceOf(routineId),
    occasion: `${hourOf(nowMs)}`,
    detail,
    facts: { since },
  };
}

/** The causes are a closed set, so a stranger can raise one alert an hour for each, at a source whose URL they know. */
export function burstAlert({ source, cause, count, atMs }: Burst): Alert {
  const detail = `${count} requests were refused within minutes (${cause}). The workspace's refusals have samples.`;
  return { kind: 'requests_refused', source, occasion: `${cause} ${hourOf(atMs)}`, detail, facts: { cause, count } };
}

export function identityOf({ kind, source, occasion }: Alert): string {
  return `${kind} ${sourceKey(source)} ${occasion}`;
}

/** Undefined if the source has been deleted. */
export function nameOf(workspace: WorkspaceConfiguration, source: Source): string | undefined {
  if (source.routine_id !== null) return workspace.routines.get(source.routine_id)?.name;
  const subscription = workspace.subscriptions.get(sourceKey(source));
  return subscription && (workspace.connections.get(subscription.connection_id)?.name ?? subscription.connection_id);
}

export function listenersOf(workspace: WorkspaceConfiguration): RoutineEntity[] {
  return [...workspace.routines.values()].filter(({ trigger, accepted }) => accepted && trigger.type === 'alert');
}

/** An alert routine's trouble goes only to those that have none, so that none feeds itself and no two feed each other. */
export function recipientsOf(
  { source }: Alert,
  listeners: readonly RoutineEntity[],
  hasTrouble: (routineId: string) => boolean,
): readonly RoutineEntity[] {
  const others = listeners.filter(({ routine_id }) => routine_id !== source.routine_id);
  return others.length === listeners.length ? listeners : others.filter(({ routine_id }) => !hasTrouble(routine_id));
}
