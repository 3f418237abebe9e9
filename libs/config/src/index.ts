export { configBucket, type Head, HEAD_KEY, keyOf } from './bucket.js';
export { Configuration, sortedBy, upcastChange, WorkspaceConfiguration } from './configuration.js';
export {
  type Change,
  type ConnectionEntity,
  type HoldsSecrets,
  type Installation,
  type KeyEntity,
  keysOf,
  type MemberEntity,
  type PersonEntity,
  type RoutineEntity,
  type RoutineSettings,
  type SessionEntity,
  type StoredProposal,
  type TargetSecret,
  type SubscriberEntity,
  type SubscriptionEntity,
  subscriptionKey,
  type TokenEntity,
} from './entities.js';
export { Snapshot } from './snapshot.js';
export { hashToken } from './token-hash.js';
