import { BASIC_AUTH, signedText, tokenAt } from '../common-schemes.js';
import { isSetByHookwell } from '../headers.js';
import { defineProfile, type Profile, type ProfileData } from '../profile.js';
import { type Place, type Scheme, type TimestampRule, USUAL_WINDOW_S } from '../scheme.js';
import {
  HMAC_DEFAULTS,
  type HmacVerification,
  type Location,
  type SenderDefinition,
  type SenderTimestamp,
  shortName,
} from './definition.js';

export interface CustomProfile extends Profile {
  readonly definition: SenderDefinition;
}

/** No definition has a say in how a body is read, so a stored one reads the same after its sender changes or goes. */
const ANY_BODY = { form: 'fields', multipart: true, opaqueBodies: true, gzip: true } as const;

function placesOf(at: Location | null | undefined): [Place] | undefined {
  return at ? [at.header ?? at.pointer!] : undefined;
}

function timestampRule({ header, item, unit = 's', tolerance_s = USUAL_WINDOW_S }: SenderTimestamp): TimestampRule {
  return { at: header === undefined ? { item: item! } : [header], unit, windowS: tolerance_s };
}

function hmacScheme(verify: HmacVerification, id: SenderDefinition['id']): Scheme {
  const { algorithm, header, separator, prefix, encoding, key, signed, timestamp } = { ...HMAC_DEFAULTS, ...verify };
  const signedBytes = signedText(signed).map((part) => (part === 'id' && id?.pointer ? { at: id.pointer } : part));
  return {
    algorithm: `hmac-${algorithm}`,
    key,
    signature: { at: [header], separator, prefix, encoding },
    timestamp: timestamp && timestampRule(timestamp),
    signedId: signedBytes.includes('id') ? placesOf(id) : undefined,
    signedBytes,
  };
}

function schemeOf({ verify, id }: SenderDefinition): Scheme {
  if (verify.type === 'hmac') return hmacScheme(verify, id);
  return verify.type === 'basic' ? BASIC_AUTH : tokenAt(verify.header ?? `?${verify.query}`, verify.prefix);
}

function whereTheSecretGoes({ verify }: SenderDefinition): string {
  if (verify.type === 'hmac') return `the sender's settings, as the key that signs its ${verify.header} header`;
  if (verify.type === 'basic') return "the sender's basic authentication, as user:password";
  return verify.header === undefined
    ? `the end of the URL, as ?${verify.query}=SECRET`
    : `the sender's headers, as ${verify.header}: ${verify.prefix ?? ''}SECRET`;
}

/** The profile of a definition that has no `senderProblem`. */
export function compileSender(provider: string, definition: SenderDefinition): CustomProfile {
  const data: ProfileData = {
    name: provider,
    provider,
    title: shortName(provider),
    scheme: schemeOf(definition),
    id: placesOf(definition.id),
    type: placesOf(definition.type),
    eventTypes: ['example.event'],
    methods: definition.methods,
    ...ANY_BODY,
    setup: { url: "the sender's webhook settings", secret: whereTheSecretGoes(definition), secretFrom: 'user' },
    confirmed: { by: 'generic', source: "the workspace's own definition" },
  };
  const profile = defineProfile(data);
  // Whoever replays a request can put a new time on it, unless that time is signed.
  const unsignedTime = profile.trust === 'fresh' && !profile.scheme.signedBytes.includes('timestamp');
  return {
    ...profile,
    trust: unsignedTime ? 'signed' : profile.trust,
    eventHeaders: profile.eventHeaders.filter((name) => !isSetByHookwell(name)),
    definition,
  };
}

/** Reads a body as every sender of a workspace's own does. */
export const CUSTOM_READER: Profile = compileSender('custom_sender', { verify: { type: 'basic' } });
