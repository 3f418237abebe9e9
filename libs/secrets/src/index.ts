export { CURVE, type Envelope, kekIdOf } from './envelope.js';
export {
  forOneRequest,
  importPublicKek,
  MAX_SECRET_BYTES,
  pemBlocks,
  type PublicKek,
  seal,
  sealCredential,
  type SealedCredential,
} from './seal.js';
