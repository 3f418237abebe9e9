import type { JsonValue } from './value.js';

/** An RFC 6901 pointer as its unescaped steps. None selects the whole value. */
export type Pointer = readonly string[];

const BAD_ESCAPE = /~(?![01])/;
const ARRAY_INDEX = /^(?:0|[1-9]\d*)$/;

/** Undefined when the text is not a JSON Pointer. */
export function compilePointer(text: string): Pointer | undefined {
  if ((text !== '' && !text.startsWith('/')) || BAD_ESCAPE.test(text)) return undefined;
  return text
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

/** Undefined when nothing is there, which is not `null`. Inherited properties and an array's `length` are not there. */
export function readPointer(root: JsonValue | undefined, pointer: Pointer): JsonValue | undefined {
  let value = root;
  for (const step of pointer) {
    if (typeof value !== 'object' || value === null) return undefined;
    if (Array.isArray(value)) value = ARRAY_INDEX.test(step) ? value[Number(step)] : undefined;
    else value = Object.hasOwn(value, step) ? value[step] : undefined;
  }
  return value;
}
