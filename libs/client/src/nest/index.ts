// What `@hookwell/client/nest` exports.
export { WebhookEvent } from '../event.js';
export { HookwellModule, type HookwellModuleAsyncOptions, type HookwellModuleOptions } from './module.js';
export { OnWebhook } from './on-webhook.js';
