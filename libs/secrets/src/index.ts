export {
  cipherFor,
  type CryptoKey,
  CURVE,
  type Envelope,
  kekIdOf,
  unpackSealed,
  unpackWrapped,
  wrappingKey,
} from './envelope.js';
export {
  forOneRequest,
  importPublicKek,
  MAX_SECRET_BYTES,
  pemBlocks,
  type PublicKek,
  seal,
  sealCredential,
  type SealedCredential,
  wrapDataKey,
} from './seal.js';
