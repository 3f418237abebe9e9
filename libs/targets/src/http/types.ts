export type Method = 'POST' | 'PUT' | 'PATCH';
export type FormatName = 'slack' | 'pagerduty';

/** Runs are sent to a URL. A sealed setting that a change leaves out stays, and `null` removes it. */
export interface GivenHttpTarget {
  type: 'http';
  /** Needed unless there is a `secret_url`, or the format is `pagerduty`. */
  url?: string | null;
  /** In place of `url`, for an address that is itself a credential. It is sealed, and only its origin reads back. */
  secret_url?: string | null;
  /** The default is POST. */
  method?: Method | null;
  /** Sends a ready message for that service in place of the event. */
  format?: FormatName | null;
  /** The integration key that the format `pagerduty` needs. It is sealed. */
  routing_key?: string | null;
  /** Sent with each attempt. They are sealed, and only their names read back. */
  headers?: Record<string, string> | null;
  /** How long one attempt may take. */
  timeout_s?: number | null;
  /** How many attempts may start in a second. */
  rate_per_s?: number | null;
  /** The wait before each retry. With an empty list, a run has one attempt. */
  retry_delays_s?: number[] | null;
  /** An HMAC profile's name. Attempts are then signed in that vendor's scheme instead of Standard Webhooks. */
  sign_as?: string | null;
  /** A target secret of your own, in place of the one that Hookwell makes. It is sealed. */
  signing_secret?: string | null;
  /** This and the fields after it are allowed so that a target can be sent back as it was read. */
  header_names?: string[];
  has_routing_key?: boolean;
  own_retry_delays?: boolean;
  own_signing_secret?: boolean;
}

export interface HttpTarget {
  type: 'http';
  /** Null where there is a `secret_url`. */
  url: string | null;
  /** The origin of the sealed URL. */
  secret_url: string | null;
  method: Method;
  format: FormatName | null;
  has_routing_key: boolean;
  /** The names of the sealed headers. */
  header_names: string[];
  timeout_s: number;
  rate_per_s: number | null;
  retry_delays_s: number[];
  /** False where `retry_delays_s` shows the default. */
  own_retry_delays: boolean;
  sign_as: string | null;
  /** Whether the current target secret was given, and not made by Hookwell. */
  own_signing_secret: boolean;
}
