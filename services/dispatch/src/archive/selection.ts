import type { Period, ReceiptFilters } from '#libs/api/documents';
import { accept, type Decision, type Receipt, refuse, stemFloor } from '#libs/model';

const CURSOR = /^1\.([0-9a-w]{1,29})$/;

const FILTERS = [
  'routine_id',
  'connection_id',
  'subscription_id',
  'evidence_id',
  'delivery_id',
  'event_type',
  'result',
  'run_status',
] as const satisfies (keyof Receipt & keyof ReceiptFilters)[];

export type Direction = 'ASC' | 'DESC';

/** Without their prefixes, the ids of batches, evidence and runs all sort by time together. Both ends are left out. */
export interface Span {
  after: string;
  before: string;
}

export function placeOf(id: string): string {
  return id.slice(id.indexOf('_') + 1);
}

export function isIn({ after, before }: Span, id: string): boolean {
  return placeOf(id) > after && placeOf(id) < before;
}

export function cursorAt(place: string | undefined): string | null {
  return place === undefined ? null : Buffer.from(`1.${place}`).toString('base64url');
}

/** What is left of a span once a scan has come to this place. */
export function beyond(span: Span, place: string, direction: Direction): Span {
  if (direction === 'ASC') return place > span.after ? { ...span, after: place } : span;
  return place < span.before ? { ...span, before: place } : span;
}

/** Without `before` it ends at `endMs`, so that a scan does not chase the events that keep arriving. */
export function spanOf({ since, before, cursor }: Period, direction: Direction, endMs: number): Decision<Span> {
  const span = {
    after: stemFloor(since ? Date.parse(since) : 0),
    before: stemFloor(before ? Date.parse(before) : endMs + 1000),
  };
  if (!cursor) return accept(span);
  const place = CURSOR.exec(Buffer.from(cursor, 'base64url').toString())?.[1];
  return place
    ? accept(beyond(span, place, direction))
    : refuse('invalid', 'cursor is not a next_cursor of this request');
}

/** Other than the times. */
export function hasFilter(filters: ReceiptFilters): boolean {
  return FILTERS.some((name) => (filters[name] ?? null) !== null);
}

/** By every filter but the times. */
export function fits(filters: ReceiptFilters, receipt: Receipt): boolean {
  return FILTERS.every((name) => (filters[name] ?? receipt[name]) === receipt[name]);
}
