// The kinds of target as data and pure rules. What makes an attempt is in attempts.ts.
export { headersProblem, isFraming } from './http/headers.js';
export type { GivenHttpTarget, HttpTarget } from './http/types.js';
export type { Input, Preset, SecretValue, Setting } from './kind.js';
export { type GivenTarget, type Target, TARGET_KINDS } from './kinds.js';
export { DEFAULT_RETRY_DELAYS_S } from './retry-delays.js';
export {
  addressOf,
  changeProblem,
  factsOf,
  fieldsOf,
  givenProblem,
  isSameServer,
  ownSettingsOf,
  sealedSettingsOf,
  secretsGiven,
  secretsHeld,
  settingsOf,
  signAsOf,
  type TargetFields,
  targetOf,
  textOf,
} from './target.js';
