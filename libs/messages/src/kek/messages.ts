/** Evidence answers a `Rewrapping` with the same data keys under the new KEK, and null for each that it cannot open. */
export const KEK_REWRAP_SECRETS = 'hookwell.kek.rewrap-secrets';

/** Evidence answers `{kek_id}` with how many body keys it has moved to that KEK in one step. */
export const KEK_REWRAP_BODY_KEYS = 'hookwell.kek.rewrap-body-keys';

export interface Rewrapping {
  kek_id: string;
  /** The `dek_wrapped_b64` of envelopes. */
  wrapped: string[];
}
