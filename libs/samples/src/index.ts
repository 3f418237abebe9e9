// Tries a sender's definition on a pasted request. It needs only WebCrypto, so the CLI and the console both run it.
export { parseSample } from './parse.js';
export { MAX_SAMPLE_BYTES, type SampleRequest } from './request.js';
export { type Trial, trySample, verdictOf } from './trial.js';
