/** A number is a `bigint` exactly when it was written as an integer that a double cannot hold. */
export type JsonScalar = null | boolean | number | bigint | string;
export type JsonValue = JsonScalar | JsonValue[] | JsonObject;

export interface JsonObject {
  [key: string]: JsonValue;
}

export function isJsonObject(value: JsonValue | undefined): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Compact JSON, as `JSON.stringify` writes it, but with every digit of a big integer. */
export function stringifyJson(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    // The native function is several times faster, and throws at a big integer.
    return stringifyExactly(value as JsonValue);
  }
}

function stringifyExactly(value: JsonValue): string {
  if (typeof value === 'bigint') return value.toString();
  if (Array.isArray(value)) return `[${value.map(stringifyExactly).join(',')}]`;
  if (!isJsonObject(value)) return JSON.stringify(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => `${JSON.stringify(key)}:${stringifyExactly(member)}`);
  return `{${members.join(',')}}`;
}

const NO_ESCAPES = /^[ !#-[\]-~]*$/;

/**
 * For the few records that are written for every event. `JSON.stringify` copies a string a character at a time, and a
 * template around this takes half as long.
 */
export function scalarJson(value: JsonScalar | undefined): string {
  if (value === null || value === undefined) return 'null';
  return typeof value === 'string' && NO_ESCAPES.test(value) ? `"${value}"` : stringifyJson(value);
}
