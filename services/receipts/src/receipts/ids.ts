import { stemFloor } from '#libs/model';

/** A bound for ranges of ids: it sorts after the receipts of events that arrived before `ms`, and before all others. */
export function receiptIdAt(ms: number): string {
  return `rcp_${stemFloor(ms)}`;
}
