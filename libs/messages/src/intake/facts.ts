import type { AuditEvent, Evidence, Match, RunId, RunStatus, Source } from '#libs/model';

/** All of a delivery's evidence but its id, which also gives its time of arrival. */
export interface Verification extends Pick<
  Evidence,
  | 'delivery_id'
  | 'event_type'
  | 'type_signed'
  | 'body_sha256'
  | 'body_bytes'
  | 'signature_profile'
  | 'key_version'
  | 'trust'
> {
  source: Source;
}

/** A verified delivery. Its place in its batch gives its evidence id. */
export interface DeliveryFact extends Verification {
  kind: 'delivery';
  workspace_id: string;
  /** It is a repeat if its source has had any of these within 7 days. With none, it is always admitted. */
  identities: string[];
  /** One for each of the source's routines. */
  matches: Match[];
  keep_body: boolean;
  /** An expired key verified it, so it waits outside the ledger until someone releases it. */
  held?: true;
  /** It was held, and its id has the time of its release. */
  released?: true;
  /** Only in the body store: its body, query and headers have been erased. */
  erased?: true;
  content_type: string | null;
  /** The vendor's event headers. They are kept with the body, and stay out of the ledger. */
  headers: Record<string, string>;
  /** The sender's query without its `?`, less any credential. It too is kept with the body only. */
  query?: string | undefined;
}

export interface ConfigFact {
  kind: 'config';
  workspace_id: string;
  event: AuditEvent;
}

/** The values in a run's packed evidence. Their order is stored, so add only at the end. */
export const PACKED_FIELDS = [
  'connection_id',
  'subscription_id',
  'routine_id',
  'delivery_id',
  'event_type',
  'type_signed',
  'body_sha256',
  'body_bytes',
  'signature_profile',
  'key_version',
  'trust',
] as const;

type ValuesOf<Names> = { [Index in keyof Names]: Evidence[Names[Index] & keyof Evidence] };

/** One revision of a run: all that its receipt is made of. */
export interface RunState {
  run_id: RunId;
  routine_id: string;
  status: RunStatus;
  revision: number;
  attempts: number;
  replay_of: RunId | null;
  /** It was still unfinished at the end of the retention period. */
  expired: true | null;
  /** It is `retrying` because its worker gave it back, not because an attempt failed. */
  given_back?: true;
  evidence: ValuesOf<typeof PACKED_FIELDS> | Evidence;
}

/** Revisions of some runs, which enter the ledger together and share one marker. */
export interface ProgressFact {
  kind: 'progress';
  workspace_id: string;
  /** The same each time that they are sent. */
  id: string;
  runs: RunState[];
}

/** Anything that enters the ledger. */
export type Fact = DeliveryFact | ConfigFact | ProgressFact;

/** What evidence says of a fact. A `collision` is a repeat that has only some of its identities in common with one original. */
export type Verdict =
  | { outcome: 'admitted' }
  | { outcome: 'duplicate' | 'collision'; original: string }
  | { outcome: 'set_aside' }
  | { outcome: 'held' }
  | { outcome: 'hold_full' };

export interface Verdicts {
  batch_id: string;
  verdicts: Verdict[];
}
