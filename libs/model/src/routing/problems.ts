import { matchingEnvelope, MAX_ENVELOPE_BYTES } from './envelope.js';
import type { Selection } from './matching.js';
import { scheduleProblem } from './schedule.js';

/** Why nothing could ever start a routine with these settings. */
export function routineProblem(selection: Selection, nowMs: number): string | undefined {
  const { trigger, event_type } = selection;
  const envelope = matchingEnvelope(selection);
  if (!envelope.ok) return envelope.detail;
  if (trigger.type === 'schedule') {
    const problem = scheduleProblem(trigger, nowMs);
    return problem && `trigger: ${problem}`;
  }
  if (trigger.type === 'webhook' && new TextEncoder().encode(envelope.value).length > MAX_ENVELOPE_BYTES) {
    return `filters: no event can match, since it would be larger than ${MAX_ENVELOPE_BYTES} bytes`;
  }
  if (trigger.type === 'subscription' && event_type !== null && trigger.event_types?.includes(event_type) === false) {
    return "event_type: no event can match, since it is not among the trigger's event_types";
  }
  return undefined;
}
