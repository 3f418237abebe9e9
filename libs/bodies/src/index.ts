export { Bodies, type FramedBatch, type SealedBatch, type StoredBody } from './bodies.js';
export { BodyKeyRow } from './body-key.entity.js';
export { KEY_IN_USE_MS, BodyKeys } from './body-keys.js';
export { isReferenceToken, referenceToken } from './references.js';
export { CacheInvalidation, recentBatches } from './cache.js';
export { type BodyErasure, ERASE_BODIES, type ErasedBodies, isErasingFromStream, ledgerPositions } from './erasure.js';
export { heldFrames, listBatches, type SealedFrame, setAsideFrames } from './listing.js';
