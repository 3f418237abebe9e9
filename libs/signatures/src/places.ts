import type { IncomingHttpHeaders } from 'node:http';
import { compilePointer, isJsonObject, type JsonObject, type JsonValue, readPointer } from '#libs/model';
import { isInBody, isInQuery, type Place, WHOLE_BODY } from '#libs/vendors';

/** What places point into. */
export interface Message {
  readonly headers: IncomingHttpHeaders;
  readonly data?: JsonValue | undefined;
  readonly target?: string;
  readonly body?: Buffer;
}

/** The longest id, type or header value that is kept. */
export const MAX_LABEL_LENGTH = 256;

type Reader = (message: Message) => JsonValue | undefined;

/** Places come from profiles and never from a request, so this stays small. */
const readers = new Map<Place, Reader>();

function readerOf(place: Place): Reader {
  if (place === WHOLE_BODY) return ({ body }) => body?.toString().trim();
  if (isInQuery(place)) return ({ target = '' }) => new URLSearchParams(queryOf(target)).get(place.slice(1));
  const pointer = isInBody(place) && compilePointer(place);
  const name = place.toLowerCase();
  return pointer ? ({ data }) => readPointer(data, pointer) : ({ headers }) => headers[name];
}

/** The query of a URL or of a request's target, with its `?`. Empty if there is none. */
export function queryOf(target: string): string {
  const at = target.indexOf('?');
  return at < 0 ? '' : target.slice(at);
}

export function valueAt(message: Message, place: Place): JsonValue | undefined {
  let read = readers.get(place);
  if (read === undefined) readers.set(place, (read = readerOf(place)));
  return read(message);
}

/** The text or number at a place, as text. Empty text is as good as none. */
export function textAt(message: Message, place: Place): string | undefined {
  const value = valueAt(message, place);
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
  if (isInQuery(place)) return `the ${place.slice(1)} parameter`;
  if (place === WHOLE_BODY) return "the body's token";
  return isInBody(place) ? `the body's ${place}` : `the ${place} header`;
}

/** Sets a value if its place is in the body. What leads to it is copied, or made where it is missing. */
export function put(root: JsonObject, place: Place | undefined, value: JsonValue | undefined): void {
  if (place === undefined || value === undefined || !isInBody(place)) return;
  const steps = compilePointer(place) ?? [];
  let parent = root;
  steps.forEach((step, index) => {
    const [child, next] = [parent[step], steps[index + 1]];
    if (next === undefined) parent[step] = value;
    else if (next === '0') parent = (parent[step] = Array.isArray(child) ? [...child] : []) as unknown as JsonObject;
    else parent = parent[step] = isJsonObject(child) ? { ...child } : {};
  });
}
