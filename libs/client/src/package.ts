// What `@hookwell/client` exports. Hookwell's own CLI and console import index.ts.
export type { Answer, OperationName } from '../../api/src/index.js';
export { ApiClient, ApiError, type ClientOptions, type Input } from './client.js';
export type { ConsumerOptions, Handle, Log } from './consumer.js';
export { WebhookEvent, type WebhookHandler } from './event.js';
export { clientFromEnv } from './from-env.js';
export { subscribe, type SubscribeOptions } from './stream/subscribe.js';
export { type ClaimedEvent, work, type WorkerHandle, type WorkOptions } from './worker/work.js';
