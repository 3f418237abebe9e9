export { MAX_BODY_BYTES } from './body-size.js';
export { accept, type Decision, type Refusal, type RefusalCode, refuse, SetupError } from './decision.js';
export {
  DEFAULT_WORKSPACE_ID,
  EVIDENCE_ID,
  type EvidenceId,
  arrivalOf,
  evidenceIdAt,
  HELD_ID,
  MAX_ORDINALS,
  newId,
  newStem,
  placeOfEvidence,
  placeOfRun,
  RECEIPT_ID,
  type ReceiptId,
  receiptIdOf,
  RUN_ID,
  type RunId,
  runIdOf,
  STEM,
  stemFloor,
  SUBSCRIPTION_ID,
  timeOfStem,
  WORKSPACE_ID,
} from './ids.js';
export {
  type AuditDetails,
  type AuditEvent,
  type Evidence,
  type FieldChange,
  type IgnoreReason,
  ONE_TIME_PREFIX,
  type Receipt,
  type Result,
  RESULTS,
  RUN_STATUSES,
  type RunStatus,
  type Source,
  sourceKey,
  type Trust,
} from './records.js';
export type { Reply } from './reply.js';
export {
  type Actor,
  FIRST_OPERATOR,
  MEMBER_ROLES,
  type MemberRole,
  type Permission,
  PERMISSIONS,
  permits,
  type Role,
  ROLE_SUMMARIES,
  ROLES,
} from './roles.js';
export { Secret } from './secret.js';
export { DAY_MS, formatInstant, HOUR_MS, MINUTE_MS, SECOND_MS } from './time.js';
export { compileGlob } from './filters/glob.js';
export { type JsonFault, MAX_JSON_DEPTH, type ParsedJson, parseJson, parseJsonText } from './json/parse.js';
export { compilePointer, type Pointer, readPointer } from './json/pointer.js';
export { type ByteRange, itemRanges, memberRange, rangesAt } from './json/ranges.js';
export { MASKED } from './mask.js';
export {
  isJsonObject,
  type JsonObject,
  type JsonScalar,
  type JsonValue,
  scalarJson,
  stringifyJson,
} from './json/value.js';
export { buildPrompt, isTooLong, markExternal, MAX_PROMPT_LENGTH, type PromptedEvent } from './prompt/prompt.js';
export {
  envelopeProblem,
  eventData,
  envelopeOf,
  MAX_ENVELOPE_BYTES,
  MAX_EVENT_TYPE_LENGTH,
} from './routing/envelope.js';
export { exactJson } from './filters/digits.js';
export { type FilterInput, firstFailure, valuesAt } from './filters/evaluate.js';
export { type Example, exampleOf } from './filters/example.js';
export {
  childrenOf,
  type Condition,
  conditionsOf,
  type Filter,
  isCondition,
  type PlaceKind,
  placeOf,
  readFilters,
  type StoredFilter,
  storeFilters,
} from './filters/filter.js';
export { literalType } from './filters/glob.js';
export { OPERANDS } from './filters/operands.js';
export { type Operator, OPERATOR_NAMES, OPERATORS } from './filters/operators.js';
export { loadRegexEngine } from './filters/regex.js';
export {
  conditionOf,
  describeFilter,
  FILTER_SYNTAX,
  formatOperand,
  parseFilter,
  parseOperand,
} from './filters/text.js';
export {
  filtersProblem,
  MAX_FILTER_DEPTH,
  MAX_FILTERS,
  MAX_POINTER_LENGTH,
  POINTER_RULE,
} from './filters/validation.js';
export { withinSteps } from './filters/work.js';
export { exampleType, splitTypes, typeSlip } from './routing/event-types.js';
export {
  listensTo,
  type Match,
  match,
  type MatchedRoutine,
  type RoutedEvent,
  type Skip,
  whyIgnored,
} from './routing/matching.js';
export type { Selection } from './routing/selection.js';
export { changesSelection, routineProblem } from './routing/problems.js';
export { nextTickMs, type Schedule } from './routing/schedule.js';
export { NEEDS_BODY, TEST_ROUTINE, type TestRequest } from './routing/test-event.js';
export { actorInWords, auditLines } from './words/audit.js';
export { causeOf, CAUSES } from './words/causes.js';
export { networkFailureInWords } from './words/network.js';
export { reasonInWords, TRUST } from './words/receipts.js';
export { type Concern, type ConcernKind, concernsOf, type Finding, findingsOf, pageOf } from './attention/attention.js';
export {
  type AttentionFacts,
  type CatchUpFact,
  type CatchUpProblem,
  MAX_COUNTED,
  type Refusals,
  type RunCounts,
  type SubscriberLag,
} from './attention/facts.js';
export type { Alert } from './attention/rule.js';
export { evolveHealth, type RunHealth } from './attention/run-health.js';
export { BURST_COUNT, KEY_WARNING_MS } from './attention/source-rules.js';
export { isPlaceholder, keyExpiryMs, PLACEHOLDER_PREFIX } from './key-policy.js';
export { pathKey, sourcePathProblem, urlAtPath } from './routing/source-path.js';
