export { type ApiRequest, bearerToken, type Caller, identify, type Member } from './access.js';
export { Document, Filters, readDocument, readJson } from './documents.js';
export { restHost } from './host.js';
export { idempotencyTable } from './idempotency-keys.js';
export { hidesDigest, maskedEvidence, maskOf } from './masks.js';
export { admit, Operation, Who } from './operation.js';
export { pageOf, pageRange, type PageRange } from './paging.js';
export { found, orRefuse, Refused } from './refusals.js';
