export { ApiClient, ApiError, type ClientOptions, type Input } from './client.js';
export { type Kept, keptDataOf, recentEvents, type Verdict, verdictOf } from './trial.js';
