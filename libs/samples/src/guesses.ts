import {
  HMAC_CHOICES,
  HMAC_DEFAULTS,
  type HmacVerification,
  type SenderDefinition,
  type SenderTimestamp,
  SEPARATORS,
  type Verification,
} from '#libs/vendors';
import { digestOf, prefixBefore, unitOf } from './hmac.js';
import { itemsOf, parametersOf, type SampleRequest } from './request.js';

/** The part of a definition that decides whether a request verifies. */
export type Guess = Pick<SenderDefinition, 'verify' | 'id'>;

/** What senders are known to sign. A dot stands for each of `JOINERS` in turn. */
const LAYOUTS = [
  '{body}',
  '{timestamp}.{body}',
  '{body}.{timestamp}',
  'v0.{timestamp}.{body}',
  'v1.{timestamp}.{body}',
  '{id}.{body}',
  '{id}.{timestamp}.{body}',
  '{timestamp}.{id}.{body}',
  '{url}.{body}',
  '{method}.{url}.{body}',
  '{method}.{url}.{body}.{timestamp}',
  '{method}.{url}.{timestamp}.{body}',
  '{timestamp}.{method}.{url}.{body}',
];
const JOINERS = ['.', '', ':', '\n', '|'];
const SIGNED_TEXTS = LAYOUTS.flatMap((layout) => JOINERS.map((joiner) => layout.replaceAll('.', joiner)));

/** How many headers are tried as the signature, as the time and as the id. It bounds the search. */
const MAX_CANDIDATES = 4;

/** The lengths of a digest in hex and in base64. */
const DIGEST_LENGTHS = { sha1: [40, 27], sha256: [64, 43], sha512: [128, 86] } as const;

function distinct<Value>(values: (Value | undefined)[]): Value[] {
  return [
    ...new Map(values.flatMap((value) => (value === undefined ? [] : [[JSON.stringify(value), value]]))).values(),
  ];
}

/** Where the request carries the secret itself. */
export function* tokenGuesses(request: SampleRequest, secret: string): Generator<Verification> {
  yield { type: 'basic' };
  for (const [header, value] of request.headers) {
    if (value.endsWith(secret)) yield { type: 'token', header, prefix: value.slice(0, -secret.length) };
  }
  for (const [query, value] of parametersOf(request)) if (value === secret) yield { type: 'token', query };
}

function algorithmsFor(value: string): (typeof HMAC_CHOICES.algorithm)[number][] {
  const longest = (run: RegExp): number => Math.max(0, ...(value.match(run) ?? []).map(({ length }) => length));
  const [hexRun, base64Run] = [longest(/[0-9a-f]+/gi), longest(/[\w+/-]+/g)];
  // A prefix may add to a run, by less than what parts two algorithms.
  const fits = (run: number, length: number): boolean => run >= length && run < length + 16;
  return HMAC_CHOICES.algorithm.filter(
    (name) => fits(hexRun, DIGEST_LENGTHS[name][0]) || fits(base64Run, DIGEST_LENGTHS[name][1]),
  );
}

/** The headers that are long enough to hold a digest, those named like a signature first. */
export function signatureHeaders({ headers }: SampleRequest): SampleRequest['headers'] {
  const rank = ([name]: [string, string]): number => Number(!/sig|hmac|digest|auth/i.test(name));
  return headers
    .filter(([, value]) => algorithmsFor(value).length > 0)
    .sort((a, b) => rank(a) - rank(b))
    .slice(0, MAX_CANDIDATES);
}

type TimePlace = Pick<HmacVerification, 'separator'> & { timestamp: SenderTimestamp };

function timesIn({ headers }: SampleRequest, signature: string): TimePlace[] {
  const inList = SEPARATORS.flatMap((separator) =>
    itemsOf(signature, separator).map((each): TimePlace => {
      const [, item, text = ''] = /^(\w{1,15}=)(.*)$/.exec(each) ?? [];
      return { separator, timestamp: { item, unit: unitOf(text) } };
    }),
  );
  const inHeaders = headers.map(([header, value]): TimePlace => ({ timestamp: { header, unit: unitOf(value) } }));
  return [...inList, ...inHeaders].filter(({ timestamp }) => timestamp.unit).slice(0, MAX_CANDIDATES);
}

/** Every reading of what was signed, and with which key. The settings of `own` come first. */
function* readings(request: SampleRequest, own: Guess | undefined): Generator<Guess & { verify: HmacVerification }> {
  const ownHmac = own?.verify.type === 'hmac' ? own.verify : undefined;
  const namedIds = request.headers.filter(([name]) => /(?:\b|_)(?:id|delivery|nonce)\b/i.test(name));
  const ids = distinct([own?.id ?? undefined, ...namedIds.slice(0, MAX_CANDIDATES).map(([header]) => ({ header }))]);
  for (const [header, value] of signatureHeaders(request)) {
    const times = timesIn(request, value);
    for (const signed of distinct([ownHmac?.signed, ...SIGNED_TEXTS]))
      for (const time of signed.includes('{timestamp}') ? times : [{}])
        for (const id of signed.includes('{id}') ? ids : [own?.id])
          for (const algorithm of algorithmsFor(value))
            for (const key of HMAC_CHOICES.key)
              yield { verify: { type: 'hmac', algorithm, header, key, signed, ...time }, id };
  }
}

/** The definitions under which some header ends with the request's HMAC, or has an item that does. */
export async function* hmacGuesses(
  requests: SampleRequest[],
  own: Guess | undefined,
  secret: string,
): AsyncGenerator<Guess> {
  const [pasted] = requests as [SampleRequest];
  const ownEncoding = (own?.verify.type === 'hmac' && own.verify.encoding) || HMAC_DEFAULTS.encoding;
  for (const { verify, id } of readings(pasted, own)) {
    const values = pasted.headers
      .filter(([name]) => name === verify.header)
      .map(([, value]) => value)
      .join(', ');
    const { signed, timestamp, ...signing } = verify;
    const digests = await Promise.all(requests.map((request) => digestOf(request, verify, id, secret)));
    for (const digest of digests.filter((each) => each !== undefined))
      for (const separator of verify.separator ? [verify.separator] : [undefined, ...SEPARATORS])
        for (const item of itemsOf(values, separator))
          for (const encoding of distinct([ownEncoding, ...HMAC_CHOICES.encoding])) {
            const prefix = prefixBefore(item, digest, encoding);
            // A prefix with a long run in it has swallowed another item, which the next request would not repeat.
            if (prefix === undefined || /[\w+/]{16}|\d{10}/.test(prefix)) continue;
            yield { verify: { ...signing, separator, prefix, encoding, signed, timestamp }, id };
          }
  }
}
