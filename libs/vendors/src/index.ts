export { describeProfile, type PublicProfile } from './describe.js';
export type { Handshake, Identity, IdLocation, Profile, WebhookSpec } from './profile.js';
export { findByAnyName, findProfile, PROFILES } from './registry.js';
export {
  type Algorithm,
  hasSharedSecret,
  isInBody,
  type Place,
  type Scheme,
  type SignedPart,
  signsPart,
  type TimestampRule,
} from './scheme.js';
export { keyShape, newSecret, VERIFY_TOKEN_LABEL } from './secrets.js';
