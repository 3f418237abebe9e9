import { hash } from 'node:crypto';
import type { Receipt } from '#libs/model';
import type { RetentionClass } from './retention-classes.js';

/** Senders choose event types, so they are grouped to keep the number of facets bounded. */
const TYPE_BUCKETS = 1024;

/**
 * Forces the facet index: "POSIX" sorts like "C", but only that index is built with it. The planner would
 * otherwise walk the primary key, expecting every facet to be common, and read the whole table for a rare one.
 */
export const ID_IN_FACET = 'receipt_id COLLATE "POSIX"';

/**
 * One combination of the fields that lists filter by. Receipts have a single index on their facet and id, in place
 * of one for each filter: a write stays cheap, and any mix of filters reads only rows that it returns.
 */
export interface Facet extends Pick<
  Receipt,
  'connection_id' | 'subscription_id' | 'routine_id' | 'result' | 'run_status'
> {
  /** A signed 64-bit digest of the other fields, in decimal. */
  facet_id: string;
  workspace_id: string;
  type_bucket: number;
  life: RetentionClass;
}

export function typeBucket(eventType: string | null): number {
  return hash('sha256', JSON.stringify(eventType), 'buffer').readUInt16BE() % TYPE_BUCKETS;
}

/** The facets of one batch of receipts. */
export class Facets {
  private readonly byKey = new Map<string, Facet>();

  idOf(workspace_id: string, receipt: Receipt, life: RetentionClass): string {
    const { connection_id, subscription_id, routine_id, result, run_status, event_type } = receipt;
    const key = `${life} ${workspace_id} ${connection_id} ${subscription_id} ${routine_id} ${result} ${run_status} ${event_type === null} ${event_type}`;
    const known = this.byKey.get(key);
    if (known) return known.facet_id;
    const fields = {
      workspace_id,
      connection_id,
      subscription_id,
      routine_id,
      result,
      run_status,
      type_bucket: typeBucket(event_type),
      life,
    };
    const facet_id = hash('sha256', JSON.stringify(fields), 'buffer').readBigInt64BE().toString();
    this.byKey.set(key, { facet_id, ...fields });
    return facet_id;
  }

  all(): Facet[] {
    return [...this.byKey.values()];
  }
}
