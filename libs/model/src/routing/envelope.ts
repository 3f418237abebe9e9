import { readPointer } from '../json/pointer.js';
import { isJsonObject, type JsonValue, stringifyJson } from '../json/value.js';
import type { Source } from '../records.js';
import { exampleType } from './event-types.js';
import type { Selection } from './selection.js';

export const MAX_EVENT_TYPE_LENGTH = 256;
export const MAX_ENVELOPE_BYTES = 64 * 1024;

const TEST_TYPE = 'openbot.test';
const EVENT_TYPE = new RegExp(`^.{1,${MAX_EVENT_TYPE_LENGTH}}$`, 'su');

/**
 * An event of a routine's own (at its URL, from its schedule, or an alert) is an envelope: `{type, occurredAt?, data?}`.
 * Pointers start at its `data`, and at the root of a vendor's event.
 */
export function eventData(source: Pick<Source, 'routine_id'>, body: JsonValue | undefined): JsonValue | undefined {
  return source.routine_id === null ? body : (readPointer(body, ['data']) ?? null);
}

/** Unknown fields are allowed. */
export function envelopeProblem(body: JsonValue | undefined): string | undefined {
  if (!isJsonObject(body)) return 'the body must be a JSON object';
  const { type, occurredAt } = body;
  if (typeof type !== 'string' || !EVENT_TYPE.test(type)) {
    return `type must be a string of 1 to ${MAX_EVENT_TYPE_LENGTH} characters`;
  }
  if (occurredAt === undefined || (typeof occurredAt === 'string' && !Number.isNaN(Date.parse(occurredAt)))) return;
  return 'occurredAt must be a date string, such as 2026-10-07T10:00:00Z, or be left out';
}

/** The body of a test event that has the routine's type and this data. */
export function envelopeOf(selection: Selection, data: JsonValue): string {
  return stringifyJson({ type: exampleType(selection, [TEST_TYPE]), data });
}
