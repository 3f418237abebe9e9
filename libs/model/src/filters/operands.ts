import type { JsonScalar } from '../json/value.js';
import { isNumeric, type Numeric } from './decimal.js';

const MAX_LIST_LENGTH = 1000;
const MAX_PATTERN_LENGTH = 1024;

/** The kinds of `value` that an operator can take. The kind decides how it is checked, typed and edited. */
export interface Operands {
  scalar: JsonScalar;
  list: JsonScalar[];
  boolean: boolean;
  number: Numeric;
  text: string;
}

export type OperandKind = keyof Operands;

function isScalar(value: unknown): value is JsonScalar {
  return value === null || Number.isFinite(value) || ['string', 'boolean', 'bigint'].includes(typeof value);
}

const SCALAR = 'a string, a number, true, false or null';

export const OPERANDS: Record<OperandKind, { words: string; accepts: (value: unknown) => boolean }> = {
  scalar: { words: SCALAR, accepts: isScalar },
  list: {
    words: `a list of 1 to ${MAX_LIST_LENGTH} values, each ${SCALAR}`,
    accepts: (value) =>
      Array.isArray(value) && value.length > 0 && value.length <= MAX_LIST_LENGTH && value.every(isScalar),
  },
  boolean: { words: 'true or false', accepts: (value) => typeof value === 'boolean' },
  number: {
    words: 'a number, such as 500 or "750.00"',
    accepts: (value) => isScalar(value) && isNumeric(value) && String(value).length <= MAX_PATTERN_LENGTH,
  },
  text: {
    words: `a string of 1 to ${MAX_PATTERN_LENGTH} characters`,
    accepts: (value) => typeof value === 'string' && value.length > 0 && value.length <= MAX_PATTERN_LENGTH,
  },
};
