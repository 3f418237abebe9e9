export { readTracedEvents, type StoredEvent } from './events.js';
export { tracerProvider } from './provider.js';
export { type Step, type TracedEvent, Tracer } from './tracer.js';
