import type { GivenTrigger, Trigger } from './routine-trigger.js';

export function triggerOf(given: GivenTrigger): Trigger {
  return given.type === 'schedule'
    ? { type: 'schedule', cron: given.cron.trim(), timezone: given.timezone ?? 'UTC' }
    : given;
}
