import type { JsonValue } from '../json/value.js';
import type { IgnoreReason, Receipt } from '../records.js';
import { firstFailure, type StoredFilter } from './filters.js';
import type { Schedule } from './schedule.js';

/** All the receipts of one delivery must fit in one message. */
const SHOWN_POINTER_LENGTH = 80;

export interface RoutedEvent {
  readonly eventType: string | null;
  /** What pointers point into: see `eventData`. Undefined for a body that is only bytes. */
  readonly data: JsonValue | undefined;
}

/** The settings that choose a routine's events. */
export interface Selection {
  trigger:
    | Schedule
    | { type: 'webhook' | 'alert' }
    | { type: 'subscription'; connection_id: string; subscription_id: string; event_types?: string[] | null };
  event_type: string | null;
  filters: StoredFilter[];
}

/** What matching needs to know of a routine. */
interface MatchedRoutine extends Selection {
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

function takesType({ trigger, event_type }: Selection, type: string | null): boolean {
  const listed = trigger.type === 'subscription' ? trigger.event_types : null;
  return (event_type === null || event_type === type) && (!listed || (type !== null && listed.includes(type)));
}

/** By type and filters alone, whether or not the routine is paused. Undefined if the event matches. */
export function whyIgnored(selection: Selection, event: RoutedEvent): Skip | undefined {
  if (selection.trigger.type === 'schedule') return undefined;
  if (!takesType(selection, event.eventType)) return { reason: 'event_type' };
  const pointer = firstFailure(selection.filters, event.data);
  if (pointer === undefined) return undefined;
  const long = pointer.length > SHOWN_POINTER_LENGTH;
  return { reason: 'filter', failed_filter: long ? `${pointer.slice(0, SHOWN_POINTER_LENGTH)}…` : pointer };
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
