import type { IncomingHttpHeaders } from 'node:http';
import { compilePointer, type JsonValue, type Pointer, readPointer } from '#libs/model';
import { isInBody, type Place } from '#libs/vendors';

/** What places point into. */
export interface Message {
  readonly headers: IncomingHttpHeaders;
  readonly data?: JsonValue | undefined;
}

/** The longest id, type or header value that is kept. */
export const MAX_LABEL_LENGTH = 256;

/** Places come from the registry alone, so this stays small. */
const compiled = new Map<Place, Pointer | string>();

/** A pointer's steps, or a header's name as Node spells it. */
function compile(place: Place): Pointer | string {
  let steps = compiled.get(place);
  if (steps === undefined) {
    steps = (isInBody(place) && compilePointer(place)) || place.toLowerCase();
    compiled.set(place, steps);
  }
  return steps;
}

/** The text or number at a place, as text. Empty text is as good as none. */
export function textAt(message: Message, place: Place): string | undefined {
  const steps = compile(place);
  const value = typeof steps === 'string' ? message.headers[steps] : readPointer(message.data, steps);
  if (typeof value === 'string') return value === '' ? undefined : value;
  return typeof value === 'number' || typeof value === 'bigint' ? value.toString() : undefined;
}

export function firstText(message: Message, places: readonly Place[] = []): string | undefined {
  for (const place of places) {
    const text = textAt(message, place);
    if (text !== undefined) return text;
  }
  return undefined;
}

export function bounded(text: string | undefined): string | null {
  return text?.slice(0, MAX_LABEL_LENGTH) ?? null;
}

export function nameOf(place: Place): string {
  return isInBody(place) ? `the body's ${place}` : `the ${place} header`;
}
