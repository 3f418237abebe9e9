import { DEFAULT_RETRY_DELAYS_S, DEFAULT_TIMEOUT_S, type GivenTarget, type Target } from './routine-target.js';
import type { GivenTrigger, Trigger } from './routine-trigger.js';

export function triggerOf(given: GivenTrigger): Trigger {
  return given.type === 'schedule'
    ? { type: 'schedule', cron: given.cron.trim(), timezone: given.timezone ?? 'UTC' }
    : given;
}

export function targetOf(given: GivenTarget, stored: Target | undefined): Target {
  if (given.type !== 'http') return given;
  const kept = given.headers === undefined && stored?.type === 'http';
  return {
    type: 'http',
    url: new URL(given.url).href,
    header_names: kept ? stored.header_names : Object.keys(given.headers ?? {}),
    timeout_s: given.timeout_s ?? DEFAULT_TIMEOUT_S,
    rate_per_s: given.rate_per_s ?? null,
    retry_delays_s: given.retry_delays_s ?? DEFAULT_RETRY_DELAYS_S,
    sign_as: given.sign_as ?? null,
  };
}
