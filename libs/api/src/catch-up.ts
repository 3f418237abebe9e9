/** How a source asks its vendor for the events that never arrived. Its credential never reads back. */
export interface CatchUp {
  api_url?: string;
  hook?: string;
  event_types?: string[];
}

export interface CatchUpVendor {
  apiUrl: string;
  /** The setting that only this vendor has. */
  setting: 'hook' | 'event_types';
  /** What the credential is, in words. */
  credential: string;
  /** What happened to the events that a catch-up counts, in words. */
  counted: string;
}

/** By connector. */
export const CATCH_UP_VENDORS = {
  github: {
    apiUrl: 'https://api.github.com',
    setting: 'hook',
    credential: 'a GitHub token that may read and write the Webhooks of the repository or organization',
    counted: 'asked for again',
  },
  stripe: {
    apiUrl: 'https://api.stripe.com',
    setting: 'event_types',
    credential: 'a Stripe API key that may read events',
    counted: 'fetched',
  },
} as const satisfies Record<string, CatchUpVendor>;

/** Undefined for a source that cannot catch up. */
export function catchUpVendorOf(source: { connector: string; broker?: string | null }): CatchUpVendor | undefined {
  const isKnown = !source.broker && Object.hasOwn(CATCH_UP_VENDORS, source.connector);
  return isKnown ? CATCH_UP_VENDORS[source.connector as keyof typeof CATCH_UP_VENDORS] : undefined;
}

/** The settings as they are stored and read back: without the credential, and without those that say nothing. */
export function catchUpOf({ api_url, hook, event_types }: { [Name in keyof CatchUp]?: CatchUp[Name] | null }): CatchUp {
  return { ...(api_url && { api_url }), ...(hook && { hook }), ...(event_types && { event_types }) };
}

/** A stored credential goes only to the server that it was given for. */
export function keepsCredential(vendor: CatchUpVendor, stored: CatchUp | null | undefined, wanted: CatchUp): boolean {
  const originOf = ({ api_url = vendor.apiUrl }: CatchUp): string | undefined => URL.parse(api_url)?.origin;
  return Boolean(stored && originOf(stored) === originOf(wanted));
}
