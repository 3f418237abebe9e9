import { createHmac } from 'node:crypto';
import { isJsonObject, type JsonObject, type JsonValue, parseJson, readPointer, type Reply } from '#libs/model';
import { type Challenge, CHALLENGE_TOKEN, isInBody, type NamedHandshake, type Profile } from '#libs/vendors';
import { queryOf, textAt } from './places.js';
import { isForm } from './forms.js';
import { type Expectation, Fault, type Handshaken, type IncomingRequest } from './inspection.js';
import { type PreparedKey, verifyTokenFor } from './keys.js';
import { sameSecret } from './compare.js';

/** Undefined when the request is no handshake. */
type Answer = Handshaken | Fault | undefined;

interface Rules {
  /** For a request that the vendor does not sign. It reads no more than a small body, and uses no key to answer. */
  readonly open?: (request: IncomingRequest, keys: Expectation['keys']) => Answer;
  /** For a request that has been verified. The signed body decides, never a header. */
  readonly signed?: (payload: JsonObject, key: PreparedKey) => Answer;
}

const MAX_OPEN_BODY_BYTES = 1024;
const MAX_CHALLENGE_LENGTH = 1024;

export const EMPTY: Handshaken = { kind: 'handshake', reply: { status: 200, body: '' } };
const BAD_CHALLENGE = new Fault('body_invalid', "the handshake's challenge is missing or malformed");

function replyOf(contentType: string, body: string, status: number = 200): Reply {
  return { status, headers: { 'content-type': contentType, 'x-content-type-options': 'nosniff' }, body };
}

function jsonReply(value: object): Reply {
  return replyOf('application/json', JSON.stringify(value));
}

function answer(reply: Reply): Handshaken {
  return { kind: 'handshake', reply };
}

function isChallenge(value: JsonValue | undefined): value is string {
  return typeof value === 'string' && value !== '' && value.length <= MAX_CHALLENGE_LENGTH;
}

function echo(challenge: JsonValue | undefined): Answer {
  return isChallenge(challenge) ? answer(replyOf('text/plain', challenge)) : BAD_CHALLENGE;
}

function isSmallPost({ method, body }: IncomingRequest): boolean {
  return method === 'POST' && body.length <= MAX_OPEN_BODY_BYTES;
}

function queryOfGet({ method, target }: IncomingRequest): URLSearchParams | undefined {
  return method === 'GET' ? new URLSearchParams(queryOf(target)) : undefined;
}

const RULES: Record<NamedHandshake, Rules> = {
  slack: {
    open: (request) =>
      isSmallPost(request) && isForm(request) && /(?:^|&)ssl_check=1(?:&|$)/.test(request.body.toString())
        ? EMPTY
        : undefined,
    signed: ({ type, challenge }) => {
      if (type !== 'url_verification') return undefined;
      return isChallenge(challenge) ? answer(jsonReply({ challenge })) : BAD_CHALLENGE;
    },
  },
  zoom: {
    signed: ({ event, payload }, key) => {
      if (event !== 'endpoint.url_validation') return undefined;
      const plainToken = readPointer(payload, ['plainToken']);
      // The answer is an HMAC under the signing key. A token has no colon, so it is never the text of a signed event.
      if (typeof plainToken !== 'string' || !CHALLENGE_TOKEN.test(plainToken)) return BAD_CHALLENGE;
      const encryptedToken = createHmac('sha256', key.material).update(plainToken).digest('hex');
      return answer(jsonReply({ plainToken, encryptedToken }));
    },
  },
  twitch: {
    signed: ({ challenge, event }) => (challenge === undefined || event !== undefined ? undefined : echo(challenge)),
  },
  discord: {
    signed: ({ type, event }) => {
      if (type === 0) return answer(replyOf('application/json', '', 204));
      return type === 1 && event === undefined ? answer(jsonReply({ type: 1 })) : undefined;
    },
  },
  meta: {
    open: (request, keys) => {
      const query = queryOfGet(request);
      if (query?.get('hub.mode') !== 'subscribe') return undefined;
      const token = query.get('hub.verify_token') ?? '';
      if (keys.some(({ key }) => sameSecret(token, verifyTokenFor(key)))) return echo(query.get('hub.challenge'));
      return new Fault('handshake_refused', 'hub.verify_token is not the verify token of an active key');
    },
  },
  xero: { signed: ({ events }) => (Array.isArray(events) && events.length === 0 ? EMPTY : undefined) },
  bitbucket: {
    open: (request) => {
      const { 'x-event-key': key, 'x-hub-signature': signature } = request.headers;
      return isSmallPost(request) && key === 'diagnostics:ping' && signature === undefined ? EMPTY : undefined;
    },
  },
  woocommerce: {
    open: (request) => (isSmallPost(request) && /^webhook_id=\d+$/.test(request.body.toString()) ? EMPTY : undefined),
  },
  notion: {
    open: (request) => {
      if (!isSmallPost(request) || !request.body.includes('verification_token')) return undefined;
      const parsed = parseJson(request.body);
      const offeredSecret = parsed.ok ? readPointer(parsed.value, ['verification_token']) : undefined;
      if (offeredSecret === undefined) return undefined;
      return typeof offeredSecret === 'string' && CHALLENGE_TOKEN.test(offeredSecret)
        ? { ...EMPTY, offeredSecret }
        : BAD_CHALLENGE;
    },
  },
};

function answerChallenge(rule: Challenge, request: IncomingRequest, keys: Expectation['keys']): Answer {
  const { method, at, when, pattern, echoAs, signAs } = rule;
  if (request.method !== method || request.body.length > MAX_OPEN_BODY_BYTES) return undefined;
  if (at === undefined) return EMPTY;
  const parsed = isInBody(at) ? parseJson(request.body) : undefined;
  const message = { ...request, data: parsed?.ok ? parsed.value : undefined };
  const challenge = textAt(message, at);
  if (challenge === undefined || (when && textAt(message, when.at) !== when.is)) return undefined;
  if (!isChallenge(challenge) || pattern?.test(challenge) === false) return BAD_CHALLENGE;
  if (rule.isSecret)
    return { ...answer({ status: 200, headers: { [at]: challenge }, body: '' }), offeredSecret: challenge };
  if (!echoAs && !signAs) return echo(challenge);

  const members = echoAs ? { [echoAs]: challenge } : {};
  if (signAs) {
    if (!keys[0]) return new Fault('handshake_refused', 'there is no active key to answer with');
    const signature = createHmac('sha256', keys[0].key.material).update(challenge).digest(signAs.encoding);
    members[signAs.member] = (signAs.prefix ?? '') + signature;
  }
  return answer(jsonReply(members));
}

/** Vendors and uptime monitors check with a HEAD that a URL is there. */
export function openHandshake({ profile, keys }: Expectation, request: IncomingRequest): Answer {
  if (request.method === 'HEAD') return EMPTY;
  const { handshake } = profile;
  if (typeof handshake === 'string') return RULES[handshake].open?.(request, keys);
  return handshake && 'method' in handshake ? answerChallenge(handshake, request, keys) : undefined;
}

export function signedHandshake(profile: Profile, data: JsonValue | undefined, key: PreparedKey): Answer {
  const { handshake } = profile;
  if (typeof handshake === 'string') return isJsonObject(data) ? RULES[handshake].signed?.(data, key) : undefined;
  // A stranger can have a challenge such as `123` signed, which is JSON too.
  if (!handshake || !('signAs' in handshake) || isJsonObject(data)) return undefined;
  return new Fault('body_invalid', 'the body is not a JSON object');
}

/** By the interaction's type: a command, a component, autocomplete, a modal. Deferring lets a target follow up. */
const DISCORD_DEFERRALS = new Map<JsonValue | undefined, Reply>([
  [2, jsonReply({ type: 5 })],
  [3, jsonReply({ type: 6 })],
  [4, jsonReply({ type: 8, data: { choices: [] } })],
  [5, jsonReply({ type: 5 })],
]);

const OK: Reply = { status: 200 };

/** The answer that tells this vendor that its event arrived. */
export function successReply(profile: Profile, data: JsonValue | undefined): Reply {
  const deferral = profile.handshake === 'discord' ? DISCORD_DEFERRALS.get(readPointer(data, ['type'])) : undefined;
  return deferral ?? profile.success ?? OK;
}
