export { compileSender, CUSTOM_READER, type CustomProfile } from './compile.js';
export {
  customName,
  HMAC_CHOICES,
  HMAC_DEFAULTS,
  type HmacVerification,
  isCustom,
  type Location,
  SENDER_METHODS,
  type SenderDefinition,
  type SenderMethod,
  type SenderTimestamp,
  SEPARATORS,
  TIME_UNITS,
  type TokenVerification,
  type Verification,
} from './definition.js';
export { senderNameProblem, senderProblem } from './rules.js';
