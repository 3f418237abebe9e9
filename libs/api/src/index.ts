export { NewSubscriber, KekReplacement, NewToken, NewWorkspace } from './documents/access.js';
export { type Connection, connectionProblem, NATIVE, NewConnection } from './documents/connection.js';
export { CountsQuery, type CountedPeriod, PERIODS, SignIn } from './documents/console.js';
export { HeldSelection } from './documents/held.js';
export { newKey } from './documents/new-key.js';
export { type DocumentClass, parseDocument } from './documents/parse.js';
export {
  ChangesQuery,
  DEFAULT_PAGE_SIZE,
  PageQuery,
  type Period,
  type ReceiptFilters,
  ReceiptQuery,
} from './documents/queries.js';
export { targetOf, triggerOf } from './documents/routine-defaults.js';
export {
  DEFAULT_RETRY_DELAYS_S,
  DEFAULT_TIMEOUT_S,
  type GivenHttpTarget,
  type GivenTarget,
  type HttpTarget,
  type Target,
} from './documents/routine-target.js';
export { type GivenTrigger, type SubscriptionTrigger, type Trigger } from './documents/routine-trigger.js';
export {
  type Filter,
  MAX_FILTERS,
  MAX_INSTRUCTION_LENGTH,
  NewRoutine,
  type Owner,
  ProposalFlag,
  ProposalSeen,
  RoutineChange,
  type RoutineDefinition,
} from './documents/routine.js';
export { Backfill, BodySearch, Claim, Outcome, Outcomes, type RunOutcome, RunSelection } from './documents/runs.js';
export {
  credentialProblem,
  KEY_WARNING_MS,
  type KeyLife,
  keyWindowsProblem,
  windowOf,
  MAX_SUBSCRIPTIONS,
  notificationUrlProblem,
  subscriptionProblem,
} from './documents/subscription-rules.js';
export {
  EncryptedCredential,
  KeyRotation,
  RotationUndo,
  MAX_OVERLAP_S,
  SecretCapture,
  WebhookKey,
  WebhookSubscription,
} from './documents/subscription.js';
export type { Info, Token, Workspace } from './routes/access.js';
export {
  type InConnection,
  type InSubscription,
  type KeyWindow,
  type Source,
  type Subscription,
  type SubscriptionList,
  subscriptionUrl,
} from './routes/connections.js';
export { CONSOLE_SECTIONS, consoleUrl, signInUrl } from './routes/console.js';
export type { HeldCount, HeldDelivery, HeldResult } from './routes/held.js';
export { type Answer, type OperationName, type Operations, ROUTES } from './routes/operations.js';
export type { Concern, ConcernKind, Counts, CountsOverTime } from './routes/overview.js';
export type { ReceiptChanges, RefusalCount, RefusalSample, RouteDecision } from './routes/receipts.js';
export type { InWorkspace, Page, Route } from './routes/route.js';
export {
  type InRoutine,
  type Proposal,
  type Routine,
  ROUTINE_PATH,
  routineUrl,
  type RoutineWithSecrets,
  type TestEvent,
} from './routes/routines.js';
export type { Attempt, BodyMatch, ClaimedRun, Counted, Run, RunState } from './routes/runs.js';
export type { Subscriber, SubscriberConsumer } from './routes/subscribers.js';
export type { RebuildProgress, SetAsideFact, SetAsideMessage } from './routes/upkeep.js';
