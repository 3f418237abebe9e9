import type { RunHealth } from './run-health.js';

/** Counting stops here, so that a backlog of millions costs no more to report than one of a thousand. */
export const MAX_COUNTED = 1000;

/** One routine's runs that have not succeeded. */
export interface RunCounts {
  /** Only those that have waited for `unclaimedAfterMs`. */
  queued?: number;
  running?: number;
  retrying?: number;
  /** Only those of the last day's events. */
  failed?: number;
  /** When the event of the oldest queued or retrying run arrived. */
  oldestWaitingMs?: number;
}

/** The requests that one source refused for one cause. */
export interface Refusals {
  cause: string;
  /** The latest one's cause in words, which may quote its sender. */
  detail: string;
  /** The gateways' latest reports, newest first. There is at least one. */
  reports: { count: number; atMs: number }[];
}

/** How one subscriber stands on one stream. */
export interface SubscriberLag {
  subscriber_id: string;
  stream: string;
  /** Whether it has ever taken a message from this stream. */
  hasRead: boolean;
  /** The stream has dropped messages that it had not acked, and it is being sent them from the ledger. */
  isCatchingUp: boolean;
  /** Since when messages have waited and it has taken none. */
  stalledSinceMs: number | null;
}

/** Why a source's last catch-up stopped early. */
export interface CatchUpProblem {
  /** `refused`: the vendor does not take the token. `paused`: the source's key has expired, or it holds deliveries. */
  cause: 'refused' | 'rate_limited' | 'failed' | 'paused';
  /** In Hookwell's own words, never the vendor's. */
  detail: string;
  /** When the first of the tries in a row that stopped early did so. */
  since: string;
}

export interface CatchUpFact extends CatchUpProblem {
  connection_id: string;
}

/**
 * What the rules know of a workspace beside its configuration. It travels as JSON, and a subject that has nothing to
 * report is left out.
 */
export interface AttentionFacts {
  nowMs: number;
  unclaimedAfterMs: number;
  /** By routine id. */
  runs: Record<string, RunCounts>;
  /** By routine id. */
  health: Record<string, RunHealth>;
  /** Those of the last hour, by `sourceKey`, the latest cause first. */
  refusals: Record<string, Refusals[]>;
  /** How many deliveries each subscription holds, by `sourceKey`. */
  held: Record<string, number>;
  /** Gathered only for the list, since it raises no alert. */
  gatewayDown?: boolean;
  subscribers?: SubscriberLag[];
  catchUps?: CatchUpFact[];
  /** Those of the private servers. */
  disks?: { freeBytes: number; totalBytes: number }[];
}

export interface WatchedSubscription {
  connection_id: string;
  subscription_id: string;
  current_key: { version: string; not_before_ms: number; not_after_ms: number };
}

export interface WatchedRoutine {
  routine_id: string;
  name: string;
  active: boolean;
  hold: boolean;
  concurrency: number | null;
  order_by: string | null;
  delay_s?: number | null;
  debounce?: { wait_s: number } | null;
  target: { type: string; retry_delays_s?: readonly number[] | null };
  proposal: object | null;
}

/** The part of a workspace's configuration that the rules read. */
export interface WatchedWorkspace {
  connections: ReadonlyMap<string, { name?: string | null; key_policy?: string }>;
  /** By `sourceKey`. */
  subscriptions: ReadonlyMap<string, WatchedSubscription>;
  routines: ReadonlyMap<string, WatchedRoutine>;
  subscribers?: ReadonlyMap<string, { name: string }>;
}
