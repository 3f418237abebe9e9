import type { Receipt, Trust } from '../records.js';

export const TRUST: Record<Trust, string> = {
  fresh: 'The sender signed the body and the time.',
  signed: 'The sender signed the body, but not when it sent it.',
  token: 'The sender knew the secret. The body is not signed.',
  brokered: 'The broker signed it, not the vendor.',
  fetched: "Hookwell fetched it from the vendor's API. It is not signed.",
  test: 'Hookwell made it, as a test.',
  internal: 'Hookwell made it, for a schedule or an alert.',
};

export function reasonInWords({ reason, failed_filter }: Pick<Receipt, 'reason' | 'failed_filter'>): string {
  if (reason === 'inactive') return 'the routine was paused';
  if (reason === 'event_type') return 'the event type did not match';
  if (reason === 'given_back') return 'its worker gave it back';
  if (reason === 'expired') return 'the run was still unfinished when the retention period ended';
  return `the filter on ${failed_filter || 'the whole value'} did not match`;
}
