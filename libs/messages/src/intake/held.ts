import type { Actor } from '#libs/model';

/** Evidence answers these: `{workspace_id}` with counts, a `HeldRange` with deliveries, and a `HeldStep` with its `HeldResult`. */
export const HELD_COUNT = 'hookwell.held.count';
export const HELD_LIST = 'hookwell.held.list';
export const HELD_SETTLE = 'hookwell.held.settle';

/** The held deliveries of one subscription whose ids are from `from` and below `below`. */
export interface HeldRange {
  workspace_id: string;
  connection_id: string;
  subscription_id: string;
  from: string;
  below: string;
  limit: number;
}

/** Releases or discards the oldest in a range. */
export interface HeldStep extends HeldRange {
  action: 'release' | 'discard';
  held_ids?: string[];
  actor: Actor;
}
