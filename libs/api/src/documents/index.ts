// An entry point of its own, since loading the validators would double the start of a command that only calls the API.
export { AuditQuery, NewSubscriber, KekReplacement, NewToken, NewWorkspace } from './access.js';
export { actionsNamed, AUDIT_ACTIONS, type AuditAction, type Audited } from './audit-actions.js';
export { type CatchUpChange, catchUpProblem } from './catch-up.js';
export { type Connection, ConnectionChange, connectionProblem, NATIVE, NewConnection } from './connection.js';
export { CountsQuery, type CountedPeriod, PERIODS, SignIn } from './console.js';
export { HeldSelection } from './held.js';
export { KeepTokensFlag, MemberChange, NewMember } from './members.js';
export { newKey } from './new-key.js';
export { checked, type DocumentClass, InputError, parseDocument } from './parse.js';
export {
  ChangesQuery,
  DEFAULT_PAGE_SIZE,
  PageQuery,
  type Period,
  type ReceiptFilters,
  ReceiptQuery,
  RefusalQuery,
  SourceQuery,
} from './queries.js';
export { triggerOf } from './routine-defaults.js';
export { type GivenTrigger, type SubscriptionTrigger, type Trigger } from './routine-trigger.js';
export {
  MAX_INSTRUCTION_LENGTH,
  NewRoutine,
  type Owner,
  ProposalFlag,
  ProposalSeen,
  RoutineChangeQuery,
  RoutineChange,
  type RoutineDefinition,
  TargetSecretRenewal,
  TestEventRequest,
} from './routine.js';
export { Backfill, BodySearch, Claim, Outcome, Outcomes, type RunOutcome, RunSelection } from './runs.js';
export {
  credentialProblem,
  type KeyLife,
  keyWindowsProblem,
  windowOf,
  MAX_SUBSCRIPTIONS,
  notificationUrlProblem,
  subscriptionProblem,
} from './subscription-rules.js';
export {
  EncryptedCredential,
  KeyRotation,
  RotationUndo,
  MAX_OVERLAP_S,
  SecretCapture,
  WebhookKey,
  WebhookSubscription,
} from './subscription.js';
export { MAX_TRANSFORM_LENGTH, transformProblem, TransformTrial } from './transform.js';
export { keepHeadersProblem } from './connection-rules.js';
export { VersionSeen, VersionSeenOrNew } from './version.js';
export { definitionOf, SenderDocument } from './sender.js';
export { Erasure } from './erasure.js';
