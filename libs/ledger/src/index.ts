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
export { generateLedgerKey, importLedgerKey, LedgerKey } from './checkpoints/key.js';
export { linesOf } from './checkpoints/lines.js';
export { type Claim, openStatement, parseStatement, type Statement } from './checkpoints/statement.js';
export { type Finding, verifyExport } from './checkpoints/verify.js';
export { askEvidence, Follower, positionsTable } from './follower/follower.js';
export { Projection } from './follower/projection.js';
