export { configBucket, type Head, HEAD_KEY, keyOf } from './bucket.js';
export { Configuration, sortedBy, upcastChange, WorkspaceConfiguration } from './configuration.js';
export {
  type Change,
  type HoldsSecrets,
  type Installation,
  type KeyEntity,
  keysOf,
  type RoutineEntity,
  type RoutineSettings,
  type StoredProposal,
  type TargetSecret,
  type SubscriberEntity,
  type SubscriptionEntity,
  subscriptionKey,
  type TokenEntity,
} from './entities.js';
export { Snapshot } from './snapshot.js';
export { hashToken } from './token-hash.js';
