import type { ConnectionChange, NewConnection } from '../documents/connection.js';
import type { NewRoutine, RoutineChange } from '../documents/routine.js';
import type { SenderDocument } from '../documents/sender.js';
import type { WebhookSubscription } from '../documents/subscription.js';
import { type InWorkspace, type RoutesOf, WORKSPACE } from './route.js';

/** Another operation of the API, with its path's parameters and its body. It needs that operation's permission. */
export type BatchWrite =
  | { operation: 'putSender'; provider: string; body: SenderDocument }
  | { operation: 'deleteSender'; provider: string }
  | {
      operation: 'createConnection';
      /** Such as `new_1`. Later writes give it for the new id: as `connection_id`, also a trigger's, or in `notification_url`. */
      ref?: string;
      body: NewConnection;
    }
  | { operation: 'changeConnection'; connection_id: string; body: ConnectionChange }
  | { operation: 'deleteConnection'; connection_id: string }
  | { operation: 'putSubscription'; connection_id: string; body: WebhookSubscription }
  | { operation: 'createRoutine'; body: NewRoutine }
  | { operation: 'changeRoutine'; routine_id: string; body: RoutineChange }
  | { operation: 'deleteRoutine'; routine_id: string };

export interface Batch {
  /** Up to 10,000, which are made in order. A refusal's `detail` starts with the place of the write, as in `writes.3: `. */
  writes: BatchWrite[];
  /** True checks the writes by every rule, and makes none. */
  dry_run?: boolean;
}

/** What one write made. A secret is in this answer, and never again. */
export interface BatchResult {
  /** The connection's or the routine's. */
  id?: string;
  url?: string | null;
  secret?: string;
  target_secret?: string;
}

export interface BatchOperations {
  /** One result for each write, or none in a dry run. */
  writeBatch: { params: InWorkspace; body: Batch; answer: { results: BatchResult[] } };
}

export const batchRoutes = {
  writeBatch: {
    idempotent: true,
    // As large as a file that `apply` reads.
    maxBodyBytes: 32 * 2 ** 20,
    method: 'POST',
    path: `${WORKSPACE}/batch`,
    access: ['connection.manage', 'routine.manage'],
    summary: 'Make many writes to senders, connections and routines: all of them, or none',
  },
} as const satisfies RoutesOf<BatchOperations>;
