export { catchUpInWords, caughtUpInWords } from './catch-up.js';
export { ApiClient, ApiError, type ClientOptions, type Input } from './client.js';
export { orphansInWords, readOrphans } from './deletion.js';
export { spelledOut } from './invisible.js';
export { consequencesOf, proposedOf } from './proposals.js';
export { NEW_SOURCE_SETTINGS, settingFromText, settingInWords, settingToText } from './source-settings.js';
export { logsOf, sentInWords } from './transforms.js';
export { type Kept, keptDataOf, recentEvents, type Verdict, verdictOf } from './trial.js';
export { type Ending, type RunHandler, USUAL_LEASE_S, Worker } from './worker/worker.js';
