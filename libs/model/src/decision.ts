/** Why a request was turned down. The HTTP layer maps each code to a status. */
export type RefusalCode =
  'invalid' | 'unauthenticated' | 'forbidden' | 'not_found' | 'conflict' | 'gone' | 'too_large' | 'unavailable';

export interface Refusal {
  readonly ok: false;
  readonly code: RefusalCode;
  /** For the user. It names fields and never repeats their values. */
  readonly detail: string;
}

export type Decision<Value> = { readonly ok: true; readonly value: Value } | Refusal;

export function accept<Value>(value: Value): Decision<Value> {
  return { ok: true, value };
}

export function refuse(code: RefusalCode, detail: string): Refusal {
  return { ok: false, code, detail };
}

/** Something that the operator must put right. Its message says what, and is shown without a stack. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}
