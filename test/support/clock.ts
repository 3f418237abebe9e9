import { afterAll } from '@jest/globals';
import pg from 'pg';

/** Moves the wall clock of the spec, and so of a stack's services. PostgreSQL and the broker keep the real one. */
export function useClock() {
  const realNow = Date.now;
  let offsetMs = 0;
  Date.now = () => realNow() + offsetMs;
  afterAll(() => void (Date.now = realNow));
  return {
    /** Steps the clock, forward or back. No time passes, so nothing comes nearer to its removal. */
    advance: (ms: number) => void (offsetMs += ms),
    set: (ms: number) => void (offsetMs = ms - realNow()),
    /** As if the stack's services had run for this long. */
    async run({ database }: { database: { url: string } }, ms: number) {
      const client = new pg.Client(database.url);
      await client.connect();
      // The services wait for these rows, and so see both changes at once.
      await client.query('BEGIN');
      const tables = await client.query("SELECT schemaname AS schema FROM pg_tables WHERE tablename = 'uptime'");
      for (const { schema } of tables.rows) {
        const { spans } = (await client.query(`SELECT spans FROM ${schema}.uptime FOR UPDATE`)).rows[0];
        const now = Date.now();
        const longer = JSON.stringify([...spans, [Math.max(spans.at(-1)?.[1] ?? 0, now), now + ms]]);
        await client.query(`UPDATE ${schema}.uptime SET version = version + 1, spans = $1`, [longer]);
      }
      offsetMs += ms;
      await client.query('COMMIT').finally(() => client.end());
    },
  };
}
