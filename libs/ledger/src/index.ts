export { chain, EMPTY_HEAD, follows, type Head } from './chain.js';
export {
  type ConfigEvent,
  deletedRoutineOf,
  type EvidenceEvent,
  type LedgerEntry,
  type LedgerEvent,
  parseEntry,
  type ReceiptEvent,
  receiptsOf,
  type RunHeaders,
  sequenceOf,
  SOURCE_PREFIX,
  type UnchainedEvent,
} from './events.js';
export { reportProgress } from './progress.js';
export {
  allHeads,
  type FollowerReport,
  FOLLOWERS,
  reportSubject,
  type Span,
  SUBSCRIBER_LAGS,
  type ExportFrame,
  type ExportRange,
  HEADS_PAGE_SIZE,
  LEDGER_EXPORT,
  LEDGER_EXPORT_PAGE,
  LEDGER_HEADS,
  LEDGER_KEY,
  LEDGER_COMMITTED,
  LEDGER_MOVED,
  LEDGER_READ,
  type LedgerSource,
  type Position,
} from './source.js';
export {
  auditStream,
  auditSubject,
  copySubject,
  isCopySubject,
  runsStream,
  runsSubject,
  workspaceOfSubject,
} from './streams.js';
export { movesOf, Tail } from './tail.js';
export * from './checkpoints/index.js';
export { askEvidence, Follower, positionsTable } from './follower/follower.js';
export { Projection } from './follower/projection.js';
