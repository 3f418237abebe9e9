export { bearerToken, type Caller, identify, type Member } from './access.js';
export { Document, Filters, readDocument, readJson } from './documents.js';
export { restHost } from './host.js';
export { hidesDigest, maskedEvidence, maskOf } from './masks.js';
export { admit, type ApiRequest, Operation, Who } from './operation.js';
export { pageOf, pageRange, type PageRange } from './paging.js';
export { found, orRefuse, Refused } from './refusals.js';
