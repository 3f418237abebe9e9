// The parser rounds a number with a fraction or an exponent to a double. A comparison that ties reads the digits here.
import { parseDigits } from '../json/parse.js';
import { type Pointer, readPointer } from '../json/pointer.js';
import type { JsonValue } from '../json/value.js';

/** Each body is read again at most once, however many comparisons tie. */
const reread = new WeakMap<Uint8Array, JsonValue | undefined>();

/** How the body wrote the number that was parsed as `rounded`. Undefined if no digit was lost. */
export function digitsAt(body: Uint8Array, pointer: Pointer, rounded: number): string | undefined {
  if (!reread.has(body)) reread.set(body, parseDigits(body));
  const digits = readPointer(reread.get(body), pointer);
  return typeof digits === 'string' && Number(digits) === rounded ? digits : undefined;
}
