import { receiptsOf, type UnchainedEvent } from '#libs/ledger';
import {
  type Evidence,
  type Receipt,
  RECEIPT_ID,
  RESULTS,
  RUN_STATUSES,
  SUBSCRIPTION_ID,
  WORKSPACE_ID,
} from '#libs/model';

const NAME = /^\w{1,64}(\.\w{1,64})?$/;

/** Well above what a gateway lets through, and still small enough for a header or an index. */
const MAX_LABEL_LENGTH = 1024;

function isToken(text: unknown, pattern: RegExp): boolean {
  return typeof text === 'string' && pattern.test(text);
}

function isCount(value: number): boolean {
  return value >= 0 && value === (value | 0);
}

function isLabel(text: unknown): boolean {
  return text === null || (typeof text === 'string' && text.length <= MAX_LABEL_LENGTH);
}

function isSoundEvidence(evidence: Evidence): boolean {
  return (
    isCount(evidence.body_bytes) &&
    isToken(evidence.connection_id ?? 'none', NAME) &&
    isToken(evidence.subscription_id ?? 'wsub_', SUBSCRIPTION_ID) &&
    isToken(evidence.routine_id ?? 'none', NAME) &&
    isLabel(evidence.delivery_id) &&
    isLabel(evidence.event_type)
  );
}

/** The members that it shares with its evidence are copied from there. */
function isSoundReceipt(receipt: Receipt): boolean {
  const { result, run_status, run_id, routine_id } = receipt;
  const startsRun = run_status === 'published' || run_status === 'queued';
  return (
    isToken(receipt.receipt_id, RECEIPT_ID) &&
    isCount(receipt.revision) &&
    RESULTS.includes(result) &&
    (run_status === null || RUN_STATUSES.includes(run_status)) &&
    (!startsRun || Boolean(run_id && routine_id)) &&
    isToken(routine_id ?? 'none', NAME)
  );
}

/** Whatever reaches a subject, a key or a column downstream. An entry is permanent, so one that stopped a reader would do so for good. */
export function isSound(workspaceId: string, event: UnchainedEvent): boolean {
  if (!isToken(workspaceId, WORKSPACE_ID) || !isToken(event.subject, NAME)) return false;
  if (event.type === 'hookwell.config')
    return [event.id, event.data.routine_id ?? 'none', event.data.subscriber_id ?? 'none'].every((id) =>
      isToken(id, NAME),
    );
  return isSoundEvidence(event.data.evidence) && receiptsOf(event).every(isSoundReceipt);
}
