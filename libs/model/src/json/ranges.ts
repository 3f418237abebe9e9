import { parseJson } from './parse.js';
import type { Pointer } from './pointer.js';

/** Bytes from `start` up to, but without, `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const COMMA = 0x2c;
const COLON = 0x3a;
const SPACE = 0x20;
const OPEN_ARRAY = 0x5b;
const CLOSE_ARRAY = 0x5d;
const OPEN_OBJECT = 0x7b;
const CLOSE_OBJECT = 0x7d;

/** How JSON starts, as it is or in base64, as in a JWT or a Pub/Sub message. */
const HOLDS_JSON = /^(?:\s*[[{]|ey[AIJ]|ew[o0]|W3s|Ww[o0])/;

/** Where the items of an array lie: the root's, or those of its member `key`. `parseJson` must have accepted the bytes. */
export function itemRanges(json: Uint8Array, key?: string): ByteRange[] {
  const from = key === undefined ? 0 : memberRange(json, key)?.start;
  return from === undefined ? [] : childRanges(json, json.indexOf(OPEN_ARRAY, from));
}

/** Where the value of the root object's member `key` lies. Of repeated keys the last counts, as in parsing. */
export function memberRange(json: Uint8Array, key: string): ByteRange | undefined {
  const children = childRanges(json, json.indexOf(OPEN_OBJECT));
  return children.findLast((_, index) => {
    const name = index % 2 === 1 ? children[index - 1] : undefined;
    const parsed = name && parseJson(json.subarray(name.start, name.end));
    return parsed?.ok && parsed.value === key;
  });
}

/**
 * Where the values at these pointers lie, in order. A step `*` takes every item or member, and a repeated key counts each
 * time. A pointer that leads into a string of JSON gives that string. `parseJson` must have accepted the bytes.
 */
export function rangesAt(json: Uint8Array, pointers: readonly Pointer[]): ByteRange[] {
  const found: ByteRange[] = [];
  const textOf = ({ start, end }: ByteRange): string => {
    const parsed = parseJson(json.subarray(start, end));
    return parsed.ok && typeof parsed.value === 'string' ? parsed.value : '';
  };
  const visit = (range: ByteRange, rests: readonly Pointer[]): void => {
    if (rests.length === 0) return;
    const first = json[range.start];
    if (rests.some(({ length }) => length === 0) || (first === QUOTE && HOLDS_JSON.test(textOf(range)))) {
      found.push(range);
    } else if (first === OPEN_ARRAY || first === OPEN_OBJECT) {
      childRanges(json, range.start).forEach((child, index, children) => {
        if (first === OPEN_OBJECT && index % 2 === 0) return;
        const name = first === OPEN_OBJECT ? textOf(children[index - 1]!) : String(index);
        visit(
          child,
          rests.filter(([step]) => step === name || step === '*').map((rest) => rest.slice(1)),
        );
      });
    }
  };
  // Past white space and a byte-order mark.
  visit({ start: json.findIndex((byte) => byte > SPACE && byte < 0x80), end: json.length }, pointers);
  return found;
}

/** An array's items, or an object's keys and values in turn. No byte of a multi-byte character looks like ASCII. */
function childRanges(json: Uint8Array, openAt: number): ByteRange[] {
  const ranges: ByteRange[] = [];
  let depth = 0;
  let start = -1;
  let end = -1;
  for (let at = openAt + 1; at < json.length; at++) {
    const byte = json[at] ?? 0;
    if (byte <= SPACE) continue;
    const closes = byte === CLOSE_ARRAY || byte === CLOSE_OBJECT;
    if (depth === 0 && (closes || byte === COMMA || byte === COLON)) {
      if (start >= 0) ranges.push({ start, end });
      if (closes) break;
      start = -1;
      continue;
    }
    if (start < 0) start = at;
    if (byte === QUOTE) at = closingQuote(json, at);
    else if (closes) depth--;
    else if (byte === OPEN_ARRAY || byte === OPEN_OBJECT) depth++;
    end = at + 1;
  }
  return ranges;
}

function closingQuote(json: Uint8Array, openAt: number): number {
  let at = openAt + 1;
  while (at < json.length && json[at] !== QUOTE) at += json[at] === BACKSLASH ? 2 : 1;
  return at;
}
