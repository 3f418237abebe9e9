import type { Page } from '#libs/api';
import { DEFAULT_PAGE_SIZE, type PageQuery } from '#libs/api/documents';
import { accept, type Decision, refuse } from '#libs/model';

const CURSOR = /^1\.(\d{1,14})\.(\w{1,64})$/;

/** A row's position in a list. The id breaks ties, so rows with one timestamp are neither skipped nor repeated. */
export interface Position {
  occurredAtMs: number;
  id: string;
}

export interface PageRange {
  limit: number;
  /** Only rows that sort before this one. */
  below?: Position;
  beforeMs?: number;
  sinceMs?: number;
}

function encodeCursor({ occurredAtMs, id }: Position): string {
  return Buffer.from(`1.${occurredAtMs}.${id}`).toString('base64url');
}

/** Parses a list's query. `idPattern` keeps the cursor of one list from being taken for another's. */
export function pageRange(query: PageQuery, idPattern: RegExp): Decision<PageRange> {
  const msOf = (instant?: string): number | undefined => (instant === undefined ? undefined : Date.parse(instant));
  const range = { limit: query.limit ?? DEFAULT_PAGE_SIZE, beforeMs: msOf(query.before), sinceMs: msOf(query.since) };
  if (query.cursor === undefined) return accept(range);
  const [, occurredAtMs, id = ''] = CURSOR.exec(Buffer.from(query.cursor, 'base64url').toString()) ?? [];
  const below = { occurredAtMs: Number(occurredAtMs), id };
  if (idPattern.test(id) && encodeCursor(below) === query.cursor) return accept({ ...range, below });
  return refuse('invalid', 'cursor is not a next_cursor of this list');
}

/** Takes up to `limit + 1` rows: the extra one only shows that there is another page. */
export function pageOf<Row extends { occurred_at: string }>(
  rows: Row[],
  limit: number,
  idOf: (row: Row) => string,
): Page & { rows: Row[] } {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    rows: rows.slice(0, limit),
    next_cursor: last ? encodeCursor({ occurredAtMs: Date.parse(last.occurred_at), id: idOf(last) }) : null,
    next_before: last?.occurred_at ?? null,
  };
}
