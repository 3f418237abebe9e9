import type { StoredFilter } from '../filters/filter.js';
import type { Schedule } from './schedule.js';

/** The settings that choose a routine's events. */
export interface Selection {
  trigger:
    | Schedule
    | { type: 'webhook' | 'alert' }
    | { type: 'subscription'; connection_id: string; subscription_id: string; event_types?: string[] | null };
  event_type: string | null;
  filters: StoredFilter[];
}
