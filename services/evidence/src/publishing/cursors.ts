import type { Database } from '#libs/postgres';
import type { Range } from './progress.js';

/** A stream's last message. The id is null if that message was erased, and then the sequence alone is trusted. */
export interface StreamEnd {
  seq: number;
  messageId: string | null;
}

export interface Cursor extends StreamEnd {
  number: number;
  ageMs: number;
}

/**
 * How far the ledger has been published to one stream, now (`evidence.published`) and earlier (`evidence.bookmarks`).
 * Each saved cursor names the stream's last message, and where the workspaces that had moved stood at the cursor before.
 * So the history says which ledger entries to publish again when the stream no longer has some of its messages.
 */
export class CursorHistory {
  private latest = 0;
  private stored = new Map<string, number>();

  constructor(
    private readonly database: Database,
    private readonly stream: string,
  ) {}

  /** The latest cursor before `number` that ends at or before `seq`. */
  async before(number: number, seq: number): Promise<Cursor | undefined> {
    const [cursor] = await this.database.query<Cursor>(
      `SELECT number, stream_seq AS seq, message_id AS "messageId", (extract(epoch FROM now() - made_at) * 1000)::float8 AS "ageMs"
       FROM evidence.bookmarks WHERE stream = $1 AND number < $2 AND stream_seq <= $3 ORDER BY number DESC LIMIT 1`,
      [this.stream, number, seq],
    );
    return cursor;
  }

  async positions(): Promise<Map<string, number>> {
    const rows = await this.database.query<{ workspace_id: string; position: number }>(
      'SELECT workspace_id, position FROM evidence.published WHERE stream = $1',
      [this.stream],
    );
    return new Map(rows.map((row) => [row.workspace_id, row.position]));
  }

  /** A position in the workspace's ledger, up to which every entry's messages have a sequence of `seq` or less. */
  async positionAt(workspaceId: string, seq: number): Promise<number> {
    const [row] = await this.database.query<{ position: number }>(
      `SELECT coalesce(
         (SELECT (moved_from ->> $2::text)::bigint FROM evidence.bookmarks
          WHERE stream = $1 AND stream_seq > $3 AND moved_from ->> $2::text IS NOT NULL ORDER BY stream_seq, number LIMIT 1),
         (SELECT position FROM evidence.published WHERE stream = $1 AND workspace_id = $2::text), 0) AS position`,
      [this.stream, workspaceId, seq],
    );
    return row!.position;
  }

  /** Entries that include all of the workspace's whose messages lie after `afterSeq`, up to `untilSeq`, if it has any. */
  async entriesBetween(workspaceId: string, afterSeq: number, untilSeq: number): Promise<Range | undefined> {
    const [row] = await this.database.query<{ after: number | null; seq: number }>(
      `SELECT seq, (
         SELECT min((moved_from ->> $2::text)::bigint) FROM evidence.bookmarks
         WHERE stream = $1 AND stream_seq > $3 AND stream_seq <= seq) AS after
       FROM coalesce((SELECT min(stream_seq) FROM evidence.bookmarks WHERE stream = $1 AND stream_seq >= $4), $4) seq`,
      [this.stream, workspaceId, afterSeq, untilSeq],
    );
    return row!.after === null ? undefined : { after: row!.after, until: await this.positionAt(workspaceId, row!.seq) };
  }

  /** Takes the positions back to what they were at a cursor, or before the oldest for 0. Says whether any moved. */
  async resumeAt(number: number): Promise<{ positions: Map<string, number>; rewound: boolean }> {
    const rewound = await this.database.query(
      `WITH undone AS (DELETE FROM evidence.bookmarks WHERE stream = $1 AND number > $2 RETURNING moved_from),
         was AS (SELECT key, min(value::bigint) AS position FROM undone, json_each_text(moved_from) GROUP BY key)
       UPDATE evidence.published p SET position = was.position FROM was
       WHERE p.stream = $1 AND p.workspace_id = was.key RETURNING 1`,
      [this.stream, number],
    );
    this.stored = await this.positions();
    this.latest = number;
    return { positions: new Map(this.stored), rewound: rewound.length > 0 };
  }

  /** Cursors are numbered without gaps, so this fails in a replica that was frozen while another took over. */
  async add(end: StreamEnd, moves: ReadonlyMap<string, number>): Promise<void> {
    const movedFrom = Object.fromEntries([...moves.keys()].map((id) => [id, this.stored.get(id) ?? 0]));
    await this.database.query(
      `WITH saved AS (
         INSERT INTO evidence.bookmarks (stream, number, stream_seq, message_id, moved_from) VALUES ($1, $2, $3, $4, $5)
       )
       INSERT INTO evidence.published SELECT $1, key, value::bigint FROM json_each_text($6)
       ON CONFLICT (stream, workspace_id) DO UPDATE SET position = excluded.position`,
      [this.stream, this.latest + 1, end.seq, end.messageId, movedFrom, Object.fromEntries(moves)],
    );
    this.latest++;
    for (const [workspaceId, position] of moves) this.stored.set(workspaceId, position);
  }

  /** Deletes a page of the cursors that end before the stream's first message. The latest cursor always stays. */
  async trim(firstSeq: number): Promise<void> {
    await this.database.query(
      `DELETE FROM evidence.bookmarks WHERE stream = $1 AND number < $3 AND stream_seq < greatest($2::bigint, 1)
         AND number < (SELECT min(number) FROM evidence.bookmarks WHERE stream = $1) + 10000`,
      [this.stream, firstSeq, this.latest],
    );
  }
}
