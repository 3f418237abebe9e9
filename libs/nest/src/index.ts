export { fromSettings, ServiceContext } from './context.js';
export type { Host, ServiceDefinition } from './host.js';
export { type RunningServices, runServices } from './run.js';
