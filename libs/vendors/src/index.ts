export { BASIC_AUTH, signedText, tokenAt } from './common-schemes.js';
export { describeProfile, type PublicProfile } from './describe.js';
export {
  type Challenge,
  CHALLENGE_TOKEN,
  defineProfile,
  type Handshake,
  type Identity,
  type IdLocation,
  type Layer,
  type NamedHandshake,
  type Profile,
  type ProfileData,
  type WebhookSpec,
} from './profile.js';
export { findByAnyName, findProfile, PROFILES, searchProfiles } from './registry.js';
export {
  type AccountRule,
  type Algorithm,
  type Canonical,
  hasSharedSecret,
  isInBody,
  isInHeader,
  isInQuery,
  type JwtRule,
  type KeySource,
  type Place,
  type Scheme,
  type SignedPart,
  signedPlaces,
  type SignedValue,
  signsPart,
  type TimestampRule,
  USUAL_WINDOW_S,
  WHOLE_BODY,
  windowOf,
} from './scheme.js';
export { keyShape, looksLikeKey, newSecret, secretLabel, urlWithSecret, VERIFY_TOKEN_LABEL } from './secrets.js';
export * from './custom/index.js';
export { isCredentialHeader, isSetByHookwell } from './headers.js';
export { sampleMethod } from './methods.js';
export { profileOfSource } from './of-source.js';
