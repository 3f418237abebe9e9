// Users' JavaScript, run in QuickJS. Only the worker threads load the engine.
export { transformerProvider } from './provider.js';
export { type PendingTransform, Transformer } from './transformer.js';
export { describeFailure, type Transformed, type TransformInput, type TransformResult } from './types.js';
