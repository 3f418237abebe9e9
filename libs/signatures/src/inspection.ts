import type { IncomingHttpHeaders } from 'node:http';
import type { JsonValue, Reply, Trust } from '#libs/model';
import type { Profile } from '#libs/vendors';
import type { PreparedKey } from './keys.js';

export interface IncomingRequest {
  readonly method: string;
  /** The path and query as received. */
  readonly target: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export interface Expectation {
  readonly profile: Profile;
  /** The keys that are active now. */
  readonly keys: readonly { readonly version: string; readonly key: PreparedKey }[];
  readonly notificationUrl: string | null;
  readonly upstreamConnectionId: string | null;
  readonly maxBodyBytes: number;
  /** Headers to keep beside the vendor's event headers. */
  readonly keepHeaders?: readonly string[];
}

export type ActiveKey = Expectation['keys'][number];

export interface InspectedEvent {
  /** The bytes that arrived; for an item of a batch, its own. */
  readonly body: Buffer;
  /** In hex. */
  readonly bodySha256: string;
  readonly contentType: string | null;
  /** Bounded in length, as the type is. Both may hold any characters. */
  readonly deliveryId: string | null;
  readonly eventType: string | null;
  readonly typeSigned: boolean;
  /** At most two, each with a prefix for its kind. The event is a repeat if any is known. With none it never is. */
  readonly identities: string[];
  /** The vendor's event headers and the source's `keep_headers`, under those names. No credential is among them. */
  readonly headers: Record<string, string>;
  /** The sender's query without its `?`, less any credential. Undefined if there is none. */
  readonly query: string | undefined;
  /** What filters see. Undefined for a body that is only bytes. */
  readonly data: JsonValue | undefined;
}

const STATUSES = {
  method_not_allowed: 404,
  body_too_large: 413,
  unsupported_encoding: 415,
  signature_missing: 401,
  signature_mismatch: 401,
  header_invalid: 401,
  timestamp_outside_window: 401,
  family_conflict: 401,
  handshake_refused: 401,
  other_account: 401,
  body_invalid: 400,
  key_unavailable: 503,
} as const;

export type RefusalCause = keyof typeof STATUSES;

export interface Refused {
  readonly kind: 'refused';
  readonly status: number;
  readonly cause: RefusalCause;
  /** The cause in words. It quotes neither the body nor a key. */
  readonly detail: string;
  readonly claimedId: string | null;
  /** Whether the signature was right. */
  readonly verified: boolean;
  /** Set where the vendor needs a refusal of its own shape. */
  readonly reply?: Reply;
}

export interface Handshaken {
  readonly kind: 'handshake';
  readonly reply: Reply;
  /** A secret that the request offers as the key. Anyone can send one, so it counts only during set-up. */
  readonly offeredSecret?: string;
}

export interface Verified {
  readonly kind: 'events';
  readonly keyVersion: string;
  readonly trust: Trust;
  /** Empty for an empty batch, and when all were foreign. */
  readonly events: InspectedEvent[];
  /** How many of a broker's events were for another connection, and left out. */
  readonly foreign: number;
  readonly reply: Reply;
}

export type Inspection = Verified | Handshaken | Refused;

/** What one step of an inspection found wrong. */
export class Fault {
  constructor(
    readonly cause: RefusalCause,
    readonly detail: string,
  ) {}

  get status(): Refused['status'] {
    return STATUSES[this.cause];
  }
}
