import type { Database } from '#libs/postgres';

/** A stream's last message. Without an id, as after a purge, the sequence alone is trusted. */
export interface StreamEnd {
  seq: number;
  messageId: string | null;
}

export interface Cursor extends StreamEnd {
  number: number;
  ageMs: number;
}

/**
 * How far one stream has been published, and how to go back: each cursor ties the workspaces' positions to a
 * message, so that losing the message says what must be published again.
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

  /** Its number is the fence: a replica that was frozen finds it taken. */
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

  /** Forgets how to go back further than the stream itself reaches. The latest cursor always stays. */
  async trim(firstSeq: number): Promise<void> {
    await this.database.query(
      `DELETE FROM evidence.bookmarks WHERE stream = $1 AND number < $3
         AND (stream_seq < $2 OR made_at < now() - interval '7 days')
         AND number < (SELECT min(number) FROM evidence.bookmarks WHERE stream = $1) + 10000`,
      [this.stream, firstSeq, this.latest],
    );
  }
}
