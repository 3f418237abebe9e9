export { MAX_BATCH_ITEMS } from './batches.js';
export { claimedIdOf } from './claimed-id.js';
export {
  Fetcher,
  KEY_CACHE_MS,
  MAX_CACHED_KEYS,
  MAX_NEW_FETCHES_A_MINUTE,
  NEW_FETCHES_A_MINUTE,
  type Transport,
} from './fetcher.js';
export { readFetched } from './fetched.js';
export { MAX_FORM_FIELDS } from './forms.js';
export { forward } from './forward.js';
export { inspect, inspectAsync, inspectOwnSample, isAsync } from './inspect.js';
export {
  type Expectation,
  type Handshaken,
  type IncomingRequest,
  type InspectedEvent,
  type Inspection,
  type RefusalCause,
  type Verified,
} from './inspection.js';
export { type PreparedKey, prepareKey, verifyTokenFor } from './keys.js';
export { MAX_LABEL_LENGTH } from './places.js';
export { withQuery } from './query.js';
export { type Sample, sampleDelivery, type SampleOptions } from './sample.js';
export { newSigningPair, sign, type Signed, type Unsigned } from './sign.js';
export { readStoredBody } from './stored.js';
