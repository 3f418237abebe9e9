import { DAY_MS, type Evidence, type Receipt } from '#libs/model';
import { EXPIRED_RUN_GRACE_MS, type Uptime } from '#libs/postgres';
import { receiptIdAt } from './ids.js';

const URL_RETENTION_MS = 7 * DAY_MS;

/**
 * A receipt's retention class, which is stored as `life`. `url` is for an event at a routine's URL. `overdue` is for a
 * run that is unfinished or has expired, whose failure must be seen.
 */
export type RetentionClass = 'usual' | 'url' | 'overdue';

export function retentionClassOf({ run_status, reason }: Receipt, evidence: Evidence): RetentionClass {
  if (run_status === 'queued' || run_status === 'running' || run_status === 'retrying' || reason === 'expired')
    return 'overdue';
  return evidence.routine_id !== null && evidence.trust !== 'internal' ? 'url' : 'usual';
}

/** For each retention class, the id below which receipts have expired. */
export function expiryIds(uptime: Uptime): Record<RetentionClass, string> {
  const usualMs = uptime.cutoffMs();
  return {
    usual: receiptIdAt(usualMs),
    url: receiptIdAt(Math.max(usualMs, uptime.agoMs(URL_RETENTION_MS))),
    overdue: receiptIdAt(uptime.cutoffMs(EXPIRED_RUN_GRACE_MS)),
  };
}
