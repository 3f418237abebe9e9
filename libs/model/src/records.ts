import type { EvidenceId, ReceiptId, RunId } from './ids.js';
import type { Actor, Role } from './roles.js';

/**
 * What a signature proves. `fresh`: body and time. `signed`: the body. `token`: only that the sender knew a secret.
 * `brokered`: a broker signed it, not the vendor. `fetched`: Hookwell read it from the vendor's API.
 * `test` and `internal`: Hookwell made it.
 */
export type Trust = 'fresh' | 'signed' | 'token' | 'brokered' | 'fetched' | 'test' | 'internal';

/** Where a delivery came in: at a subscription, or at a routine's own trigger. */
export type Source =
  | { connection_id: string; subscription_id: string; routine_id: null }
  | { connection_id: null; subscription_id: null; routine_id: string };

/** What was verified about one delivery. It holds neither the body nor a key. */
export type Evidence = Source & {
  evidence_id: EvidenceId;
  delivery_id: string | null;
  event_type: string | null;
  /** Whether the signed bytes vouch for `event_type`. */
  type_signed: boolean;
  received_at: string;
  body_sha256: string;
  body_bytes: number;
  signature_profile: string | null;
  key_version: string | null;
  trust: Trust;
};

export const RESULTS = ['started', 'ignored', 'recorded'] as const;
export type Result = (typeof RESULTS)[number];

export type IgnoreReason = 'inactive' | 'event_type' | 'filter';

export const RUN_STATUSES = ['published', 'queued', 'running', 'retrying', 'succeeded', 'failed', 'cancelled'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

/** One delivery's fate with one routine. */
export interface Receipt {
  receipt_id: ReceiptId;
  revision: number;
  /** When the delivery arrived. It never changes. */
  occurred_at: string;
  evidence_id: EvidenceId;
  delivery_id: string | null;
  event_type: string | null;
  connection_id: string | null;
  subscription_id: string | null;
  routine_id: string | null;
  result: Result;
  /**
   * Why it was ignored. For a run: `expired` if it was still unfinished at the end of the retention period, and
   * `given_back` if it is `retrying` because its worker gave it back.
   */
  reason: IgnoreReason | 'expired' | 'given_back' | null;
  /** Only where the reason is `filter`: the first filter that failed, as in `/amount`, `header X-Env` or `any(/a, /b)`. A long one is cut short. */
  failed_filter?: string;
  run_id: RunId | null;
  run_status: RunStatus | null;
  attempts: number;
  /** Only on a replay: the run that it repeats. */
  replay_of?: RunId;
}

/** A secret's values read `(secret)`, and a long value is cut short. Null where the field had or has no value. */
export interface FieldChange {
  /** With a dot for each level, as in `target.url`. */
  field: string;
  from: unknown;
  to: unknown;
}

/** A change of configuration, or something done to runs or bodies. It holds no secret and nothing of a body. */
export interface AuditEvent {
  audit_event_id: string;
  /** Such as `webhook.configure` or `routine.delete`. */
  action: string;
  actor: Actor;
  occurred_at: string;
  connection_id?: string;
  subscription_id?: string;
  key_version?: string;
  routine_id?: string;
  token_id?: string;
  subscriber_id?: string;
  member_id?: string;
  /** The role that a token or a member was given. */
  role?: Role;
  /** A sender of the workspace's own. */
  provider?: string;
  /** What its subject was called at the time. */
  name?: string;
  /** Only where something that existed was changed. */
  changes?: FieldChange[];
  /** The events whose bodies were read or erased. */
  evidence_ids?: string[];
  /** How many runs or bodies a request changed or found. */
  count?: number;
  /** The ids and filters of a bulk request or a search, but never the text that was searched for. */
  selection?: Record<string, string | string[]>;
}

/** What happened, less who did it and when. */
export type AuditDetails = Omit<AuditEvent, 'audit_event_id' | 'actor' | 'occurred_at'>;

/**
 * Starts an identity that is a token which the sender signed in place of the body. It comes first among a delivery's
 * identities, and is used up even by a repeat, so that it can never vouch for another body.
 */
export const ONE_TIME_PREFIX = 'once:';

/** One text for a source, unique within its workspace. */
export function sourceKey(source: Source): string {
  return source.routine_id ?? `${source.connection_id}/${source.subscription_id}`;
}
