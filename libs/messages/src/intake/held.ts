import type { Actor } from '#libs/model';

/** Evidence answers these: `{workspace_id}` with counts, a `HeldRange` with deliveries, and a `HeldStep` with its `HeldResult`. */
export const HELD_COUNT = 'hookwell.held.count';
export const HELD_LIST = 'hookwell.held.list';
export const HELD_SETTLE = 'hookwell.held.settle';

/** Each subscription has a hold of its own. */
export interface HoldPlace {
  workspace_id: string;
  connection_id: string;
  subscription_id: string;
}

/** The held deliveries whose ids are from `from` and below `below`. */
export interface HeldRange extends HoldPlace {
  from: string;
  below: string;
  limit: number;
}

/** What a person decides about the deliveries that are held, or about those that `held_ids` names. */
export interface HeldDecision {
  action: 'release' | 'discard';
  held_ids?: string[];
  actor: Actor;
  /** The source's, for the audit trail, unless it has been deleted. */
  name?: string;
}

/** Takes the oldest few out of a hold. `resume` admits only those that waited behind others which have now gone. */
export type HeldStep = HoldPlace & (HeldDecision | { action: 'resume' });
