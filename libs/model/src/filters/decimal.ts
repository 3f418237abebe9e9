import type { JsonValue } from '../json/value.js';

export type Numeric = number | bigint | string;

const DECIMAL_TEXT = /^[+-]?\d+(?:\.\d+)?$/;
const PARTS = /^([+-]?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i;

/** A number, or text that is a plain decimal such as `750.00`. */
export function isNumeric(value: JsonValue | undefined): value is Numeric {
  return typeof value === 'string' ? DECIMAL_TEXT.test(value) : typeof value === 'number' || typeof value === 'bigint';
}

/** The value is `sign` × 0.`digits` × 10^`exponent`. */
function normalise(value: Numeric): { sign: number; digits: string; exponent: number } {
  // The parser reads a number such as 1e999 as infinity, which has no digits.
  if (value === Infinity || value === -Infinity) return { sign: Math.sign(value), digits: '1', exponent: Infinity };
  const [, sign, whole = '', fraction = '', shift = 0] = PARTS.exec(String(value))!;
  const digits = (whole + fraction).replace(/^0+/, '');
  const exponent = digits.length - fraction.length + Number(shift);
  return digits === '' ? { sign: 0, digits, exponent: 0 } : { sign: sign === '-' ? -1 : 1, digits, exponent };
}

/** Negative, zero or positive, as `a` is below, equal to or above `b`. Exact at any number of digits. */
export function compareNumbers(a: Numeric, b: Numeric): number {
  // Rounding to a double never reverses an order, so only a tie needs the digits.
  const [roundedA, roundedB] = [Number(a), Number(b)];
  if (roundedA !== roundedB) return roundedA - roundedB;
  if (a === b) return 0;
  const [x, y] = [normalise(a), normalise(b)];
  if (x.sign !== y.sign) return x.sign - y.sign;
  if (x.exponent !== y.exponent) return x.sign * (x.exponent - y.exponent);
  const [digitsA, digitsB] = [x.digits.padEnd(y.digits.length, '0'), y.digits.padEnd(x.digits.length, '0')];
  return digitsA === digitsB ? 0 : x.sign * (digitsA < digitsB ? -1 : 1);
}
