import { literalType } from '#libs/model';
import { DEFAULT_RETRY_DELAYS_S } from '#libs/targets';
import type { RoutineEntity, RoutineSettings } from './entities.js';

/** In version 0.1 a `*` in an event type stood for itself. */
function withLiteralTypes<Settings extends Partial<RoutineSettings>>(settings: Settings): Settings {
  const { event_type, trigger } = settings;
  const listed = trigger?.type === 'subscription' && trigger.event_types;
  return Object.assign(
    { ...settings },
    event_type ? { event_type: literalType(event_type) } : {},
    listed ? { trigger: Object.assign({}, trigger, { event_types: listed.map(literalType) }) } : {},
  );
}

/** Version 0.1 had no transform, delay or debounce, sealed only a target's headers, and took retry delays that equalled the default for the default. */
export function upcastRoutine(stored: RoutineEntity & { headers_ref?: string | null }): RoutineEntity {
  if (stored.headers_ref === undefined) return stored;
  const { headers_ref, target, proposal, ...routine } = withLiteralTypes(stored);
  return {
    ...routine,
    transform: null,
    delay_s: routine.delay_s ?? null,
    debounce: routine.debounce ?? null,
    proposal: proposal && { ...proposal, changes: withLiteralTypes(proposal.changes) },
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
