import { type RoutineChange, triggerOf } from '#libs/api/documents';
import type { RoutineSettings } from '#libs/config';
import { storeFilters } from '#libs/model';
import { type Target, targetOf } from '#libs/targets';

export const DEFAULT_SETTINGS: Omit<RoutineSettings, 'name' | 'trigger'> = {
  event_type: null,
  filters: [],
  active: true,
  hold: false,
  instruction: null,
  owner: null,
  target: { type: 'stream' },
  transform: null,
  concurrency: null,
  order_by: null,
  delay_s: null,
  debounce: null,
};

/** The fields that a document gives, as they are stored. */
export function changesOf(given: RoutineChange, storedTarget?: Target): Partial<RoutineSettings> {
  const { trigger, target, filters, ...plain } = given;
  const changes = {
    ...plain,
    trigger: trigger && triggerOf(trigger),
    target: target && targetOf(target, storedTarget),
    filters: filters === undefined ? undefined : storeFilters(filters ?? []),
  };
  return Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined));
}
