import { type FilterInput, firstFailure } from '../filters/evaluate.js';
import type { Pointer } from '../json/pointer.js';
import type { IgnoreReason, Receipt } from '../records.js';
import { takesType } from './event-types.js';
import type { Selection } from './selection.js';

const WHOLE_BODY: Pointer = [];
const IN_ENVELOPE: Pointer = ['data'];

export interface RoutedEvent extends FilterInput {
  readonly eventType: string | null;
}

/** What matching needs to know of a routine. */
export interface MatchedRoutine extends Selection {
  routine_id: string;
  accepted: boolean;
  active: boolean;
  hold: boolean;
  delay_s?: number | null;
  debounce?: object | null;
  target: { type: string };
}

/** What one routine made of a delivery. */
export type Match = Pick<Receipt, 'result' | 'reason' | 'failed_filter' | 'run_status'> & { routine_id: string };

export interface Skip {
  reason: IgnoreReason;
  failed_filter?: string;
}

/** By type and filters alone, whether or not the routine is paused. Undefined if the event matches. */
export function whyIgnored(selection: Selection, event: RoutedEvent): Skip | undefined {
  if (selection.trigger.type === 'schedule') return undefined;
  if (!takesType(selection, event.eventType)) return { reason: 'event_type' };
  const failed = firstFailure(
    selection.filters,
    event,
    selection.trigger.type === 'subscription' ? WHOLE_BODY : IN_ENVELOPE,
  );
  return failed && { reason: 'filter', failed_filter: failed.label };
}

/** What a routine makes of an event. */
export function match(routine: MatchedRoutine, event: RoutedEvent): Match {
  const { routine_id, active, hold, delay_s, debounce, target } = routine;
  const skip = active ? whyIgnored(routine, event) : ({ reason: 'inactive' } as const);
  if (skip) return { routine_id, result: 'ignored', ...skip, run_status: null };
  const run_status = target.type === 'stream' && !hold && !delay_s && !debounce ? 'published' : 'queued';
  return { routine_id, result: 'started', reason: null, run_status };
}

/** Whether a subscription's events reach this routine. */
export function listensTo(
  { accepted, trigger }: MatchedRoutine,
  { connection_id, subscription_id }: { connection_id: string; subscription_id: string },
): boolean {
  if (!accepted || trigger.type !== 'subscription') return false;
  return trigger.connection_id === connection_id && trigger.subscription_id === subscription_id;
}
