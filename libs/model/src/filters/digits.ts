// The parser rounds a number with a fraction or an exponent to a double. A comparison that ties reads the digits here.
import { parseDigits } from '../json/parse.js';
import { type Pointer, readPointer } from '../json/pointer.js';
import { rangesAt } from '../json/ranges.js';
import { type JsonValue, stringifyJson } from '../json/value.js';

/** Each body is read again at most once, however many comparisons tie. */
const reread = new WeakMap<Uint8Array, JsonValue | undefined>();

/** How the body wrote the number that was parsed as `rounded`. Undefined if no digit was lost. */
export function digitsAt(body: Uint8Array, pointer: Pointer, rounded: number): string | undefined {
  if (!reread.has(body)) reread.set(body, parseDigits(body));
  const digits = readPointer(reread.get(body), pointer);
  return typeof digits === 'string' && Number(digits) === rounded ? digits : undefined;
}

/** As JSON, the `data` that lies at this place in the body, with every digit that the body gave its numbers. */
export function exactJson(data: JsonValue, body: Uint8Array, dataAt: Pointer): string {
  const range = parseDigits(body) === undefined ? undefined : rangesAt(body, [dataAt]).at(-1);
  return range ? new TextDecoder().decode(body.subarray(range.start, range.end)) : stringifyJson(data);
}
