import type { JsonObject, Reply, Trust } from '#libs/model';
import {
  type Canonical,
  isInBody,
  isInHeader,
  type Place,
  type Scheme,
  signedPlaces,
  signsPart,
  USUAL_WINDOW_S,
  WHOLE_BODY,
  windowOf,
} from './scheme.js';

export type IdLocation =
  | { readonly source: 'response_header'; readonly header: string }
  | { readonly source: 'response_body'; readonly pointer: string }
  | { readonly source: 'none' };

/** What a subscription must send as its `spec`. */
export interface WebhookSpec {
  readonly signature_profile: string;
  readonly header: string;
  readonly timestamp_tolerance_s: number;
  readonly event_types: readonly string[];
  readonly provider_event_id: IdLocation;
  readonly upstream_id?: IdLocation;
}

/** A rule for what makes two deliveries the same event. */
export type Identity =
  /** The vendor's id. */
  | { readonly by: 'id' }
  /** The vendor's unsigned id, and apart from it the body's digest: either makes a repeat. */
  | { readonly by: 'id-or-body'; readonly onlyGithubUnique?: true }
  /**
   * The body's digest, where an id or a time at one of `stamps` keeps distinct events' bytes apart. `ignoring` is a
   * value that a retry may change. `also` is a header that tells events of equal bytes apart.
   */
  | {
      readonly by: 'body';
      readonly stamps: readonly [Place, ...Place[]];
      readonly ignoring?: Place;
      readonly also?: Place;
    }
  /** A header that a retry keeps, together with the body's digest, since the vendor does not promise that it is unique. */
  | { readonly by: 'header-and-body'; readonly header: string }
  /** These values together. `all` must be there; `also` tells more events apart where it is. */
  | { readonly by: 'fields'; readonly all: readonly Place[]; readonly also?: readonly Place[] };

/** A name for events that carry no type: those with a value at `at`, which `is` may narrow, or else all of them. */
export interface ImpliedType {
  readonly name: string;
  readonly at?: Place;
  readonly is?: string;
}

/** The handshakes that take code. */
export type NamedHandshake =
  'slack' | 'zoom' | 'twitch' | 'discord' | 'meta' | 'xero' | 'bitbucket' | 'woocommerce' | 'notion';

/** An unsigned request with which a vendor tests the URL. By default the challenge is sent back as plain text. */
export interface Challenge {
  readonly method: 'GET' | 'POST';
  /** Where the challenge is. Without it, any request of that method gets an empty 200. */
  readonly at?: Place;
  /** Tells the handshake from an event that has a value at `at` too. */
  readonly when?: { readonly at: Place; readonly is: string };
  readonly pattern?: RegExp;
  /** The answer is JSON, with the challenge in this member. */
  readonly echoAs?: string;
  /** The answer is JSON, with the challenge's HMAC in this member. `pattern` must then rule out the text of any event. */
  readonly signAs?: { readonly member: string; readonly encoding: 'hex' | 'base64'; readonly prefix?: string };
  /** The challenge is the secret from now on, and is sent back in the header that it came in. */
  readonly isSecret?: true;
}

/** A signed request that asks the receiver to fetch the URL at `visit`, which is done only if `urls` matches. */
export interface ConfirmByVisit {
  readonly when: { readonly at: Place; readonly is: string };
  readonly visit: Place;
  readonly urls: RegExp;
}

export type Handshake = NamedHandshake | Challenge | ConfirmByVisit;

/** A challenge without a brace, a bracket or a colon. */
export const CHALLENGE_TOKEN = /^[\w+/=-]{1,256}$/;

/** The event is encoded in the text at `at`. XML gives `xml`, and the first text of each element's name. */
export interface Layer {
  readonly at: Place;
  readonly encoding: 'jwt' | 'json' | 'base64-xml';
}

export interface Setup {
  /** Where in the vendor's settings the URL goes. */
  readonly url: string;
  /** Where the secret goes, or where it is found. */
  readonly secret: string;
  /** `user`: any secret will do, so Hookwell makes one. `vendor`: copy theirs. `webhook`: it arrives at the URL. */
  readonly secretFrom: 'user' | 'vendor' | 'webhook';
  /** The vendor tests the URL before it gives the secret, so the URL has to answer without one. */
  readonly urlFirst?: true;
}

export interface Confirmation {
  readonly by: 'sdk' | 'docs' | 'second-hand' | 'generic';
  readonly source: string;
}

/** One sender, as it is written in the registry. Of several places for a value, the first that is present counts. */
export interface ProfileData {
  readonly name: string;
  readonly provider: string;
  readonly title: string;
  readonly scheme: Scheme;
  /** Other ways in which the vendor signs with the same secret. Each replaces the fields that it gives. */
  readonly variants?: readonly (Pick<ProfileData, 'scheme'> & Partial<Pick<ProfileData, 'id' | 'identity' | 'type'>>)[];
  readonly id?: readonly Place[];
  /** A delivery whose id is missing or has another shape is refused. */
  readonly idShape?: { readonly pattern: RegExp; readonly words: string };
  /** The first rule that fits a delivery decides, and one that fits none is always admitted. By default the id. */
  readonly identity?: readonly Identity[];
  /** Places, or values that are joined with a dot, or the name of the member beside a given one, or GitHub's rule. */
  readonly type?:
    | readonly Place[]
    | { readonly joined: readonly Place[]; readonly upperCase?: true }
    | { readonly memberBeside: string }
    | 'github-family';
  /** For an event with nothing at `type`. The first that fits counts. */
  readonly impliedTypes?: readonly ImpliedType[];
  /** Well-known types. Others are admitted too. The first is that of a sample. */
  readonly eventTypes: readonly [string, ...string[]];
  /** Passed on to targets, beside the headers that hold the id and the type. */
  readonly eventHeaders?: readonly string[];
  /** By default only POST. */
  readonly methods?: readonly string[];
  /** Form bodies: `payload` holds JSON in that field, `fields` is the event itself, `either` may be both. */
  readonly form?: 'payload' | 'fields' | 'either';
  /** The form's field that holds JSON, if it is not `payload`. */
  readonly payloadField?: string;
  /** Decoded one after the other, they give what filters see. The body is kept as it arrived. */
  readonly layers?: readonly Layer[];
  /** A body of JSON texts, one on each line, is read as an array. */
  readonly jsonLines?: true;
  /** A multipart form is read as `fields` too. A file's field has the file's name. */
  readonly multipart?: true;
  /** A body that is empty, XML or plain text is admitted as bytes. */
  readonly opaqueBodies?: true;
  /** A gzip body is signed as it was sent, and inflated afterwards. */
  readonly gzip?: true;
  /**
   * The body, or its member `key` (`a/b` for a nested one), is an array of events. With `updates`, each item of that array has a list under one
   * of those names, and an event is the whole body with just one update left in it.
   */
  readonly batch?:
    { readonly key?: string; readonly updates?: never } | { readonly key: string; readonly updates: readonly string[] };
  /** A member of the body in which the vendor sends the secret itself. It is emptied before the body is kept. */
  readonly secretMember?: string;
  /** Where a broker's event names its connection. */
  readonly upstreamId?: readonly Place[];
  readonly handshake?: Handshake;
  /** By default a 200. */
  readonly success?: Reply;
  /** The vendor wants refusals without a body. */
  readonly bareRefusals?: true;
  /** Replaces a status at which the vendor would switch the webhook off. */
  readonly refusalStatuses?: Readonly<Record<number, number>>;
  /** The largest body that the vendor says it sends. It is the cap where the configured one is lower. */
  readonly maxBodyBytes?: number;
  readonly setup: Setup;
  readonly confirmed: Confirmation;
  /** What a user should know, in whole sentences. */
  readonly notes?: string;
  /** A sample event's own fields. Its id, type and time are filled in. */
  readonly sample?: JsonObject;
  readonly sampleAsForm?: true;
}

export interface Profile extends ProfileData {
  readonly spec: WebhookSpec;
  readonly variants: readonly Profile[];
  readonly identity: readonly Identity[];
  readonly methods: readonly string[];
  readonly eventHeaders: readonly string[];
  /** The signature covers the destination, so a subscription needs its `notification_url`. */
  readonly signsUrl: boolean;
  readonly signsBody: boolean;
  /** The body has to be parsed before it can be verified. */
  readonly signsFields: boolean;
  readonly broker: boolean;
  readonly trust: Trust;
}

export const MIB = 2 ** 20;

/** Above the 768 KB that SendGrid's batches reach, and within a broker's default `max_payload`. */
export const LARGE_BATCH_BYTES = 896 * 1024;

const MAX_TOLERANCE_S = 900;

function locate(places: readonly Place[] = []): IdLocation {
  const [place] = places;
  if (place === undefined) return { source: 'none' };
  return isInBody(place) ? { source: 'response_body', pointer: place } : { source: 'response_header', header: place };
}

function specOf({ name, scheme, eventTypes, id, upstreamId }: ProfileData): WebhookSpec {
  return {
    signature_profile: name,
    header: scheme.signature.at[0] + (scheme.signature.numbered ? '1' : ''),
    timestamp_tolerance_s: Math.min(windowOf(scheme) ?? USUAL_WINDOW_S, MAX_TOLERANCE_S),
    event_types: eventTypes,
    provider_event_id: locate(id),
    ...(upstreamId && { upstream_id: locate(upstreamId) }),
  };
}

function trustOf(data: ProfileData, signsBody: boolean): Trust {
  if (data.upstreamId) return 'brokered';
  if (!signsBody) return 'token';
  return windowOf(data.scheme) ? 'fresh' : 'signed';
}

/** Standard Webhooks' headers are left out: towards a target they carry Hookwell's own signature. */
function eventHeadersOf({ id = [], type, eventHeaders = [] }: ProfileData): string[] {
  const places = [...id, ...(Array.isArray(type) ? (type as Place[]) : []), ...eventHeaders];
  return places.filter((place) => isInHeader(place) && !/^(?:webhook|svix)-/.test(place));
}

const OF_THE_BODY: Canonical[] = ['twilio-request', 'plivo-request', 'sorted-form'];
const OF_THE_URL: Canonical[] = ['twilio-request', 'plivo-request', 'hubspot-url', 'contentful-request'];

export function defineProfile(data: ProfileData): Profile {
  const { scheme, variants = [] } = data;
  const { signedBytes, signature, jwt } = scheme;
  const signsAny = (parts: Canonical[]): boolean => parts.some((part) => signsPart(scheme, part));
  const signsBody = jwt
    ? jwt.bodyDigest !== undefined || isInBody(signature.at[0])
    : signedBytes.includes('body') || signedBytes.includes('payload') || signsAny(OF_THE_BODY) || !!scheme.coversEvent;
  return {
    ...data,
    spec: specOf(data),
    variants: variants.map((variant) => defineProfile({ ...data, ...variant, variants: [] })),
    identity: data.identity ?? (data.id ? [{ by: 'id' }] : []),
    methods: data.methods ?? ['POST'],
    eventHeaders: eventHeadersOf(data),
    signsUrl: signedBytes.includes('url') || signsAny(OF_THE_URL) || jwt?.url !== undefined,
    signsBody,
    signsFields: [signature.at[0], ...signedPlaces(scheme)].some((place) => isInBody(place) && place !== WHOLE_BODY),
    broker: data.upstreamId !== undefined,
    trust: trustOf(data, signsBody),
  };
}
