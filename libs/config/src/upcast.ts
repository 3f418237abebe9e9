import { DEFAULT_RETRY_DELAYS_S } from '#libs/targets';
import type { RoutineEntity } from './entities.js';

/** Version 0.1 had no delay or debounce, sealed only a target's headers, and took retry delays that equalled the default for the default. */
export function upcastRoutine(stored: RoutineEntity & { headers_ref?: string | null }): RoutineEntity {
  if (stored.headers_ref === undefined) return stored;
  const { headers_ref, target, ...routine } = stored;
  return {
    ...routine,
    delay_s: routine.delay_s ?? null,
    debounce: routine.debounce ?? null,
    setting_refs: headers_ref ? { headers: headers_ref } : {},
    target:
      target.type === 'http'
        ? {
            ...target,
            secret_url: null,
            method: 'POST',
            format: null,
            has_routing_key: false,
            own_retry_delays: target.retry_delays_s.join() !== DEFAULT_RETRY_DELAYS_S.join(),
            own_signing_secret: false,
          }
        : target,
  };
}
