export { Bodies, type FramedBatch, LARGE_FRAME_BYTES, type SealedBatch, type StoredBody } from './bodies.js';
export { KEY_IN_USE_MS, BodyKeys } from './body-keys.js';
export { isReferenceToken, referenceToken } from './references.js';
export { listBatches } from './listing.js';
