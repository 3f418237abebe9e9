import { afterAll, beforeAll } from '@jest/globals';
import type { PoolClient } from 'pg';
import { Secret } from '#libs/model';
import { type Database, openDatabase, type Schema } from '#libs/postgres';
import { createLogger } from '#libs/runtime';
import { createDatabase, query } from './database.js';

/** After five runs of a prepared statement, PostgreSQL may change to a generic plan. */
const RUNS = 7;

/** Has the server send each statement's executed plan to the client, as a notice. */
const AUTO_EXPLAIN = {
  session_preload_libraries: 'auto_explain',
  'auto_explain.log_min_duration': '0',
  'auto_explain.log_analyze': 'on',
  'auto_explain.log_timing': 'off',
  'auto_explain.log_format': 'json',
  'auto_explain.log_level': 'notice',
};

/** The rows that a plan's scans took from tables, whether or not a filter kept them. */
function rowsRead(node: any): number {
  const rows =
    node['Actual Rows'] + (node['Rows Removed by Filter'] ?? 0) + (node['Rows Removed by Index Recheck'] ?? 0);
  const own = node['Relation Name'] && node['Node Type'].endsWith('Scan') ? rows * node['Actual Loops'] : 0;
  return (node.Plans ?? []).reduce((sum: number, child: any) => sum + rowsRead(child), own);
}

/**
 * A database with one service's schema and session settings, which the SQL in `seed` fills. It tests the plans of the
 * service's own functions: `await plans.expectRowsRead(50, () => listReceipts(plans.database, ...))`.
 */
export function usePlans(schema: Schema, seed: string) {
  let executed: any[] = [];
  const hear = ({ message = '' }) => {
    if (message.startsWith('duration:')) executed.push(JSON.parse(message.slice(message.indexOf('{'))));
  };
  const plans = {
    database: undefined as unknown as Database,

    /** Runs `work` several times. Fails, with the plans, if in any run its statements read more than `most` rows. */
    async expectRowsRead(most: number, work: (run: number) => Promise<unknown>): Promise<void> {
      for (let run = 0; run < RUNS; run++) {
        executed = [];
        await work(run);
        if (executed.length === 0) throw new Error('no statement was run');
        const read = executed.reduce((sum, { Plan }) => sum + rowsRead(Plan), 0);
        if (read > most) throw new Error(`run ${run} read ${read} rows, over ${most}: ${JSON.stringify(executed)}`);
      }
    },
  };
  beforeAll(async () => {
    const { name, url } = await createDatabase();
    const settings = Object.entries(AUTO_EXPLAIN).map(
      ([key, value]) => `ALTER DATABASE ${name} SET ${key} = '${value}'`,
    );
    await query(url, settings.join(';'));
    plans.database = await openDatabase(new Secret(url), schema, await createLogger('silent'));
    await query(url, `${seed}; ANALYZE`);
    (plans.database.orm.driver as any).master.on('acquire', (client: PoolClient) =>
      client.off('notice', hear).on('notice', hear),
    );
  });
  afterAll(() => plans.database?.orm.destroy());
  return plans;
}
