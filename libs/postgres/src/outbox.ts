import { pause, Wakeup } from '#libs/runtime';
import type { Sql } from './database.js';

const PAGE_FACTS = 500;
const POLL_EVERY_MS = 5000;

/** For a migration. Each row is a whole fact for the ledger, as JSON. It is inserted with the change that it records. */
export function outboxTable(schema: string, table = 'outbox'): string {
  return `CREATE TABLE ${schema}.${table} (number bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, fact text NOT NULL)`;
}

export interface OutboxOptions {
  schema: string;
  /** The default is `outbox`. */
  table?: string;
  /** About how much is sent at once. Facts are sure to keep their order only if a page fits one frame. */
  pageBytes: number;
  /** How long to let facts gather after a page that was not full. */
  gatherMs: number;
}

/** Carries a service's outbox to the ledger. Replicas may send the same fact: its id admits it once. */
export class Outbox {
  /** Call it after a commit that has added facts. */
  readonly wakeup = new Wakeup();

  constructor(
    private readonly sql: Sql,
    private readonly options: OutboxOptions,
    /** Resolves once the facts are committed to the ledger. */
    private readonly send: (facts: string[]) => Promise<void>,
  ) {}

  /** Sends one page, and deletes it once evidence has committed it. With nothing to send, it waits. */
  async step(signal: AbortSignal): Promise<void> {
    const { schema, table = 'outbox', pageBytes, gatherMs } = this.options;
    const rows = await this.sql.query<{ number: number; fact: string }>(
      `SELECT number, fact FROM (
         SELECT *, sum(octet_length(fact)) OVER (ORDER BY number ROWS UNBOUNDED PRECEDING) - octet_length(fact) AS bytes_before
         FROM ${schema}.${table} ORDER BY number LIMIT ${PAGE_FACTS}
       ) sized WHERE bytes_before < ${pageBytes} ORDER BY number`,
    );
    const facts = rows.map(({ fact }) => fact);
    if (facts.length === 0) {
      await this.wakeup.wait(POLL_EVERY_MS, signal);
    } else {
      await this.send(facts);
      // Not synced: if a crash takes the deletion, the facts are only sent again.
      await this.sql.query(
        `DELETE FROM ${schema}.${table} WHERE number = ANY ($1) AND set_config('synchronous_commit', 'off', true) = 'off'`,
        [rows.map(({ number }) => number)],
      );
    }
    const isFull = facts.length === PAGE_FACTS || facts.reduce((bytes, fact) => bytes + fact.length, 0) >= pageBytes;
    if (!isFull && gatherMs > 0) await pause(gatherMs, signal);
  }
}
