export { type CatchUp, catchUpOf, type CatchUpVendor, catchUpVendorOf, keepsCredential } from './catch-up.js';
export { CLOCK_ALLOWANCE_MS, isMintedKey } from './minted-key.js';
export type { Info, Token, Workspace } from './routes/access.js';
export type { Batch, BatchResult, BatchWrite } from './routes/batch.js';
export type { CatchUpResult, CatchUpStatus } from './routes/catch-up.js';
export {
  type InConnection,
  type InSubscription,
  type KeyWindow,
  type Orphans,
  orphansOf,
  type SourceScope,
  type Source,
  type Subscription,
  type SubscriptionList,
  subscriptionUrl,
} from './routes/connections.js';
export { CONSOLE_SECTIONS, consoleUrl, type SignInProblem, signInUrl } from './routes/console.js';
export type { HeldCount, HeldDelivery, HeldResult } from './routes/held.js';
export type { Membership } from './routes/members.js';
export { type Answer, type OperationName, type Operations, ROUTES } from './routes/operations.js';
export type { Concern, ConcernKind, Counts, CountsOverTime, DeliveryTimes } from './routes/overview.js';
export type { ListedReceipt, ReceiptChanges, RefusalCount, RefusalSample, RouteDecision } from './routes/receipts.js';
export { IDEMPOTENCY_KEY, type InWorkspace, type Page, type Route } from './routes/route.js';
export {
  type InRoutine,
  type Proposal,
  type Routine,
  ROUTINE_PATH,
  routineUrl,
  type RoutineWithSecrets,
  type TestEvent,
} from './routes/routines.js';
export type {
  Attempt,
  BodyMatch,
  ClaimedRun,
  Counted,
  Run,
  RunState,
  SentRequest,
  TriedTransform,
} from './routes/runs.js';
export type { Sender } from './routes/senders.js';
export type { Subscriber, SubscriberConsumer } from './routes/subscribers.js';
export type { RebuildProgress, SetAsideFact, SetAsideMessage } from './routes/upkeep.js';
export {
  keyExpiryMs,
  type KeyPolicy,
  maxBodyBytesOf,
  SOURCE_SETTING_NAMES,
  SOURCE_SETTINGS,
  type SourceResponse,
  type SourceSetting,
  type SourceSettingName,
  type SourceSettings,
  sourceSettingsOf,
} from './source-settings.js';
