import { Injectable } from '@nestjs/common';
import {
  HEADS_PAGE_SIZE,
  type LedgerEntry,
  type LedgerSource,
  parseEntry,
  type Position,
  type Span,
} from '#libs/ledger';
import { Database, lines } from '#libs/postgres';

/** A page is one NATS message. Past its first entry, it stays within this. */
export const PAGE_BYTES = 900_000;
export const MAX_SEGMENTS = 1000;

@Injectable()
export class LedgerReader implements LedgerSource {
  constructor(private readonly database: Database) {}

  async heads(after: string): Promise<Span[]> {
    const rows = await this.database.query<{ workspace_id: string; position: number; cut: number }>(
      `SELECT workspace_id, h.position, coalesce(c.position, 0) AS cut FROM evidence.heads h LEFT JOIN evidence.cuts c USING (workspace_id)
       WHERE workspace_id > $1 AND h.position > coalesce(c.position, 0) ORDER BY workspace_id LIMIT ${HEADS_PAGE_SIZE}`,
      [after],
    );
    return rows.map((row) => [row.workspace_id, row.position, row.cut]);
  }

  async read(wanted: Position[]): Promise<LedgerEntry[]> {
    return (await this.readLines(wanted)).map(parseEntry);
  }

  /** Takes each workspace's first segment before any one's second, so that they all move. */
  async readLines(wanted: Position[]): Promise<string[]> {
    const segments = await this.database.query<{ skip: number; entries: string }>(
      `SELECT skip, entries FROM (
         SELECT greatest(after + 1 - first_position, 0) AS skip, entries, turn, place,
           sum(octet_length(entries)) OVER (ORDER BY turn, place) - octet_length(entries) AS bytes_before
         FROM unnest(string_to_array($1, E'\\n'), string_to_array($2, E'\\n')::bigint[]) WITH ORDINALITY w (id, after, place),
           LATERAL (
             SELECT first_position, entries, row_number() OVER (ORDER BY last_position) AS turn FROM evidence.segments
             WHERE workspace_id = w.id AND last_position > w.after ORDER BY last_position LIMIT $3
           ) s
       ) sized WHERE bytes_before < ${PAGE_BYTES} ORDER BY turn, place`,
      [
        lines(wanted.map(([id]) => id)),
        lines(wanted.map(([, after]) => after)),
        Math.ceil(MAX_SEGMENTS / (wanted.length || 1)),
      ],
    );
    const page: string[] = [];
    let bytes = 0;
    for (const { skip, entries } of segments) {
      for (const line of entries.split('\n').slice(skip)) {
        bytes += Buffer.byteLength(line) + 1;
        if (bytes > PAGE_BYTES && page.length > 0) return page;
        page.push(line);
      }
    }
    return page;
  }
}
