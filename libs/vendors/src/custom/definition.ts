/** What an admin writes to describe a sender of their own. The names are those of REST and of `apply`'s file. */
export interface SenderDefinition {
  verify: Verification;
  /** Without one, every delivery is an event. */
  id?: Location | null;
  type?: Location | null;
  methods?: SenderMethod[];
}

export type Verification = HmacVerification | TokenVerification | { type: 'basic' };

export interface HmacVerification {
  type: 'hmac';
  algorithm?: (typeof HMAC_CHOICES.algorithm)[number];
  header: string;
  /** Set where the header holds a list, such as `t=1700000000,v1=5257a8`. */
  separator?: (typeof SEPARATORS)[number];
  prefix?: string;
  encoding?: (typeof HMAC_CHOICES.encoding)[number];
  key?: (typeof HMAC_CHOICES.key)[number];
  signed?: string;
  timestamp?: SenderTimestamp;
}

/** It has `header` or `query`. */
export interface TokenVerification {
  type: 'token';
  header?: string;
  prefix?: string;
  query?: string;
}

/** It has `header`, or `item`: what the time starts with in the signature's list. */
export interface SenderTimestamp {
  header?: string;
  item?: string;
  unit?: (typeof TIME_UNITS)[number];
  /** Null where a retry keeps its first timestamp. */
  tolerance_s?: number | null;
}

/** It has one of the two. */
export interface Location {
  header?: string;
  pointer?: string;
}

/** The first of each is the default. */
export const HMAC_CHOICES = {
  algorithm: ['sha256', 'sha1', 'sha512'],
  encoding: ['hex', 'base64', 'base64url'],
  key: ['text', 'hex', 'base64'],
} as const;

export const SEPARATORS = [',', ';', ' '] as const;
export const TIME_UNITS = ['s', 'ms', 'rfc3339'] as const;
export const SENDER_METHODS = ['POST', 'PUT', 'PATCH', 'GET', 'DELETE'] as const;
export type SenderMethod = (typeof SENDER_METHODS)[number];

export const HMAC_DEFAULTS = {
  algorithm: HMAC_CHOICES.algorithm[0],
  prefix: '',
  encoding: HMAC_CHOICES.encoding[0],
  key: HMAC_CHOICES.key[0],
  signed: '{body}',
} as const;

const PREFIX = 'custom_';

/** No built-in vendor's name starts like this. */
export function isCustom(provider: string): boolean {
  return provider.startsWith(PREFIX);
}

/** People may leave the prefix out. */
export function customName(typed: string): string {
  return isCustom(typed) ? typed : PREFIX + typed;
}

export function shortName(provider: string): string {
  return provider.slice(PREFIX.length);
}
