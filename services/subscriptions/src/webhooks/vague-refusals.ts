import type { Decision, RefusalCode } from '#libs/model';

const DETAILS: Partial<Record<RefusalCode, string>> = {
  invalid: 'webhook configuration is not allowed',
  too_large: 'webhook configuration is too large',
};

/** One message for every cause, so that no answer can reflect sealed material or a URL. */
export function vaguely<Value>(decision: Decision<Value>): Decision<Value> {
  return decision.ok ? decision : { ...decision, detail: DETAILS[decision.code] ?? decision.detail };
}
