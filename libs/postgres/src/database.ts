import type { Pool, PoolClient, QueryResultRow } from 'pg';
import type { DataSource } from 'typeorm';
import { claim, resign, whileAlive } from './leadership.js';

/** The pool, or one transaction. A statement is prepared once for each connection, so its text must be a constant. */
export interface Sql {
  query<Row extends QueryResultRow = never>(text: string, values?: unknown[]): Promise<Row[]>;
}

const statementNames = new Map<string, string>();

function sqlOn(client: Pool | PoolClient): Sql {
  return {
    async query<Row extends QueryResultRow>(text: string, values: unknown[] = []): Promise<Row[]> {
      if (!statementNames.has(text)) statementNames.set(text, `s${statementNames.size}`);
      return (await client.query<Row>({ name: statementNames.get(text), text, values })).rows;
    },
  };
}

/** Many values as one parameter, which `string_to_array($1, E'\n', '')` takes apart. None may hold a line feed. */
export function lines(values: readonly (string | number | null)[]): string {
  return values.join('\n');
}

/** One service's schema in PostgreSQL. */
export class Database implements Sql {
  private readonly pool: Pool;
  readonly query: Sql['query'];

  constructor(readonly orm: DataSource) {
    this.pool = (orm.driver as unknown as { master: Pool }).master;
    const sql = sqlOn(this.pool);
    this.query = (text, values) => sql.query(text, values);
  }

  /**
   * On any failure the connection is closed, which rolls back. TypeORM would return it to the pool even if its
   * ROLLBACK timed out, and later statements would then seem committed while they sat in the open transaction.
   */
  transaction<Result>(work: (sql: Sql) => Promise<Result>): Promise<Result> {
    return this.withClient(async (client) => {
      await client.query('BEGIN');
      const result = await work(sqlOn(client));
      const { command } = await client.query('COMMIT');
      if (command !== 'COMMIT') throw new Error('the transaction was rolled back');
      return result;
    });
  }

  /**
   * Waits to be the one replica that holds `role`, then runs `work` with a signal that aborts when the role may have
   * passed on. The server takes the role from a frozen replica, so `work` must still fence its writes.
   */
  async lead(role: string, signal: AbortSignal, work: (term: AbortSignal) => Promise<void>): Promise<void> {
    const failure = await this.withClient(async (client) => {
      // Work that fails at once, as while the broker is down, must not cost the server a new connection each time.
      const failed = (await claim(client, role, signal)) && (await whileAlive(client, signal, work));
      await resign(client);
      return failed;
    });
    if (failure) throw failure.error;
  }

  private async withClient<Result>(use: (client: PoolClient) => Promise<Result>): Promise<Result> {
    const client = await this.pool.connect();
    // A connection that breaks between statements emits an error. The next statement reports it.
    const ignore = (): void => undefined;
    client.on('error', ignore);
    try {
      const result = await use(client);
      client.off('error', ignore);
      client.release();
      return result;
    } catch (error) {
      client.release(true);
      throw error;
    }
  }
}
