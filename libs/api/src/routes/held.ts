import type { HeldSelection } from '../documents/held.js';
import type { PageQuery } from '../documents/queries.js';
import type { InSubscription } from './connections.js';
import { type InWorkspace, type Page, type RoutesOf, WORKSPACE } from './route.js';

/** What one subscription holds: deliveries that an expired key verified, and later ones that wait behind them. */
export interface HeldCount {
  connection_id: string;
  subscription_id: string;
  count: number;
  bytes: number;
  oldest_at: string;
}

export interface HeldDelivery {
  held_id: string;
  /** When it arrived. */
  occurred_at: string;
  delivery_id: string | null;
  event_type: string | null;
  /** The key that verified it. */
  key_version: string | null;
  body_bytes: number;
  /** Its key was valid. It is admitted as soon as those before it are released or discarded. */
  waiting: boolean;
}

export interface HeldResult {
  /** How many are no longer held. */
  count: number;
  /** How many of those started nothing, because the sender's retry had been admitted. */
  repeats: number;
}

export interface HeldOperations {
  countHeld: { params: InWorkspace; answer: { held: HeldCount[] } };
  listHeld: { params: InSubscription; query: PageQuery; answer: Page & { deliveries: HeldDelivery[] } };
  releaseHeld: { params: InSubscription; body: HeldSelection; answer: HeldResult };
  discardHeld: { params: InSubscription; body: HeldSelection; answer: HeldResult };
}

const HELD = `${WORKSPACE}/connections/:connection_id/webhooks/:subscription_id/held`;

export const heldRoutes = {
  countHeld: {
    method: 'GET',
    path: `${WORKSPACE}/held`,
    access: 'workspace.read',
    summary: 'Count the deliveries that are held under expired keys, by subscription',
  },
  listHeld: { method: 'GET', path: HELD, access: 'workspace.read', summary: 'List held deliveries, newest first' },
  releaseHeld: {
    idempotent: true,
    method: 'POST',
    path: `${HELD}/release`,
    access: 'connection.manage',
    summary: 'Admit held deliveries, once the key is valid again or the subscription is deleted',
  },
  discardHeld: {
    idempotent: true,
    method: 'POST',
    path: `${HELD}/discard`,
    access: 'connection.manage',
    summary: 'Erase what an expired key verified, and admit what waited behind it',
  },
} as const satisfies RoutesOf<HeldOperations>;
