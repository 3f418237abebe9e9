import {
  type Algorithm,
  type JwtRule,
  type Place,
  type Scheme,
  type SignedPart,
  type TimestampRule,
  USUAL_WINDOW_S,
} from './scheme.js';

const DOT = { text: '.' } as const;

/** The parts of a text such as `v0:{timestamp}:{body}`. */
export function signedText(template: string): SignedPart[] {
  return template
    .split(/\{(body|timestamp|id|method|url|account)\}/)
    .flatMap((piece, index): SignedPart[] =>
      index % 2 === 1 ? [piece as SignedPart] : piece ? [{ text: piece }] : [],
    );
}

/** An HMAC of the body alone. */
export function bodyHmac(
  header: string,
  encoding: 'hex' | 'base64',
  prefix: string = '',
  algorithm: Algorithm = 'hmac-sha256',
): Scheme {
  return { algorithm, signature: { at: [header], prefix, encoding }, signedBytes: ['body'] };
}

/** Stripe's scheme, which others have taken up: `t=<timestamp>,v1=<hex>` over `timestamp.body`. */
export function timedList(header: string, unit: 's' | 'ms' = 's'): Scheme {
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [header], separator: ',', prefix: 'v1=', encoding: 'hex' },
    timestamp: { at: { item: 't=' }, unit, windowS: USUAL_WINDOW_S },
    signedBytes: ['timestamp', DOT, 'body'],
  };
}

/** Slack's scheme: `v0=<hex>` over `v0:timestamp:body`. */
export function versionZero(header: string, timestampHeader: string, windowS: number | null): Scheme {
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [header], prefix: 'v0=', encoding: 'hex' },
    timestamp: { at: [timestampHeader], unit: 's', windowS },
    signedBytes: [{ text: 'v0:' }, 'timestamp', { text: ':' }, 'body'],
  };
}

/** Standard Webhooks, under either family of header names. The first is the one that the sender is known to use. */
export function standardWebhooks(first: 'webhook' | 'svix', key: Scheme['key'] = 'standard'): Scheme {
  const second = first === 'svix' ? 'webhook' : 'svix';
  const named = (name: string): [Place, Place] => [`${first}-${name}`, `${second}-${name}`];
  return {
    algorithm: 'hmac-sha256',
    key,
    signature: { at: named('signature'), separator: ' ', prefix: 'v1,', encoding: 'base64' },
    timestamp: { at: named('timestamp'), unit: 's', windowS: USUAL_WINDOW_S },
    signedId: named('id'),
    signedBytes: ['id', DOT, 'timestamp', DOT, 'body'],
  };
}

/** An HMAC-SHA256 of a `signedText` with a timestamp. A time that is an item makes the header a list with commas. */
export function timedHmac(
  template: string,
  signature: { header: string; prefix?: string; encoding?: 'base64'; separator?: string },
  time: { header: string; unit?: TimestampRule['unit'] } | { item: string; unit?: TimestampRule['unit'] },
  windowS: number | null,
): Scheme {
  const { header, encoding = 'hex', ...list } = signature;
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [header], encoding, ...('item' in time && { separator: ',' }), ...list },
    timestamp: { at: 'item' in time ? { item: time.item } : [time.header], unit: time.unit ?? 's', windowS },
    signedBytes: signedText(template),
  };
}

/** The secret itself, in a header, the query or the body. */
export function tokenAt(place: Place, prefix: string = ''): Scheme {
  return { algorithm: 'token', signature: { at: [place], prefix, encoding: 'text' }, signedBytes: [] };
}

export const BASIC_AUTH: Scheme = {
  algorithm: 'token',
  key: 'basic',
  signature: { at: ['Authorization'], prefix: 'Basic ', encoding: 'base64' },
  signedBytes: [],
};

/** A JSON Web Token under a shared secret, HS256 unless the rule says otherwise. */
export function jwtAt(place: Place, rule: Partial<JwtRule>, prefix: string = ''): Scheme {
  return {
    algorithm: 'hmac-sha256',
    signature: { at: [place], prefix, encoding: 'base64url' },
    jwt: { algorithms: ['HS256'], ...rule },
    signedBytes: [],
  };
}
