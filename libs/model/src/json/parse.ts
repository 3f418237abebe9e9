import type { JsonObject, JsonValue } from './value.js';

/** How many arrays and objects may lie inside each other. Code that walks a parsed value may recurse. */
export const MAX_JSON_DEPTH = 256;

export type JsonFault = 'encoding' | 'syntax' | 'depth';

export type ParsedJson =
  | { readonly ok: true; readonly value: JsonValue }
  | { readonly ok: false; readonly fault: JsonFault; /** It never quotes the input. */ readonly detail: string };

const NOT_UTF8: ParsedJson = { ok: false, fault: 'encoding', detail: 'is not UTF-8' };
const NOT_JSON: ParsedJson = { ok: false, fault: 'syntax', detail: 'is not valid JSON' };
const TOO_DEEP: ParsedJson = { ok: false, fault: 'depth', detail: `is nested more than ${MAX_JSON_DEPTH} levels deep` };

const FOUND_ROUNDED = 1;
const FOUND_TOO_DEEP = 2;

const utf8 = new TextDecoder('utf-8', { fatal: true });
const lenientUtf8 = new TextDecoder();

/** Reads untrusted bytes. A leading byte-order mark is skipped. */
export function parseJson(bytes: Uint8Array): ParsedJson {
  let text: string;
  try {
    text = utf8.decode(bytes);
  } catch {
    return NOT_UTF8;
  }
  return parseJsonText(text);
}

export function parseJsonText(text: string): ParsedJson {
  let value: JsonValue;
  try {
    value = JSON.parse(text) as JsonValue;
  } catch {
    return NOT_JSON;
  }
  const found = survey(value, 0);
  if (found & FOUND_TOO_DEEP) return TOO_DEEP;
  if (found & FOUND_ROUNDED) value = restoreIntegers(value, JSON.parse(quoteBigIntegers(text)) as JsonValue);
  return { ok: true, value };
}

/** Walking the parsed value costs a fraction of scanning its text. The native parser itself does not recurse. */
function survey(value: JsonValue | undefined, depth: number): number {
  if (typeof value === 'number') return Math.abs(value) > Number.MAX_SAFE_INTEGER ? FOUND_ROUNDED : 0;
  if (typeof value !== 'object' || value === null) return 0;
  if (depth === MAX_JSON_DEPTH) return FOUND_TOO_DEEP;
  let found = 0;
  if (Array.isArray(value)) for (const item of value) found |= survey(item, depth + 1);
  else for (const key in value) found |= survey(value[key], depth + 1);
  return found;
}

/** A number that a double may not hold: one with many digits, or with an exponent of three. */
const LONG_NUMBER = String.raw`-?(?:[\d.]{16}|[\d.]{1,15}[eE][+-]?\d{3})[\d.eE+-]*`;
const MAY_ROUND = new RegExp(String.raw`[:,[\s]${LONG_NUMBER}`);

/** An escape, a quote, or a whole long number. */
const TOKENS = new RegExp(String.raw`\\.|"|(?<![\d.eE+-])${LONG_NUMBER}`, 'g');
const INTEGER = /^-?\d+$/;

/** Turns the numbers that `isWanted` picks into strings. */
function quoteNumbers(validJson: string, isWanted: (token: string) => boolean): string {
  let inString = false;
  return validJson.replace(TOKENS, (token) => {
    if (token === '"') inString = !inString;
    return inString || token === '"' || !isWanted(token) ? token : `"${token}"`;
  });
}

function quoteBigIntegers(validJson: string): string {
  return quoteNumbers(validJson, (token) => INTEGER.test(token) && !Number.isSafeInteger(Number(token)));
}

/** The JSON with each number that a double may not hold as a string. Undefined if there is none, or it is not JSON. */
export function parseDigits(bytes: Uint8Array): JsonValue | undefined {
  const text = lenientUtf8.decode(bytes);
  if (!MAY_ROUND.test(text) || !parseJsonText(text).ok) return undefined;
  return JSON.parse(quoteNumbers(text, () => true)) as JsonValue;
}

/**
 * Both trees come from the native parser, so repeated keys and `__proto__` mean the same with and without big
 * integers. Parsers written in JavaScript differ on both.
 */
function restoreIntegers(rounded: JsonValue, quoted: JsonValue): JsonValue {
  if (typeof rounded === 'number' && typeof quoted === 'string') return BigInt(quoted);
  if (typeof rounded !== 'object' || rounded === null) return rounded;
  const members = rounded as JsonObject;
  for (const [key, member] of Object.entries(members)) {
    members[key] = restoreIntegers(member, (quoted as JsonObject)[key] ?? null);
  }
  return rounded;
}
