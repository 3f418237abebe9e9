/** What a gateway tells `subscriptions`, which shows URLs but never has the relay's token. */
export interface Registration {
  /** A digest of the relay's URL and the token. */
  sign_in: string;
  /** What stands before every route. Null until the relay has accepted the token. */
  url: string | null;
}

/** A gateway reports its `Registration` here when it changes. */
export const RELAY_REPORT = 'hookwell.relay.report';

/** `subscriptions` asks for it here as it starts, so that it never shows the URLs of an earlier account. */
export const RELAY_STATUS = 'hookwell.relay.status';
