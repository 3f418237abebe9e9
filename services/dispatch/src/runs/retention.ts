import { Injectable } from '@nestjs/common';
import { MINUTE_MS, stemFloor, timeOfStem } from '#libs/model';
import { Database, EXPIRED_RUN_GRACE_MS, inSteps, type Sql, sweepEvery, Uptime } from '#libs/postgres';
import { Queue } from '../queue/queue.js';

const STEP_ROWS = 1000;

/** Passes over the expired runs that are still shown, so it gives the id that it came to. */
const ERASE_RUNS = `
  WITH page AS (
    SELECT run_id FROM dispatch.runs WHERE run_id > $1 AND run_id < $2 ORDER BY run_id LIMIT ${STEP_ROWS}
  ), erased AS (
    DELETE FROM dispatch.runs WHERE run_id = ANY (ARRAY(TABLE page)) AND (expired IS NULL OR run_id < $3)
  ) SELECT max(run_id) AS last FROM page`;

const ERASE_ORDINALS = `
  DELETE FROM dispatch.ordinals WHERE evidence_id = ANY (ARRAY(
    SELECT evidence_id FROM dispatch.ordinals WHERE evidence_id < $1 ORDER BY evidence_id LIMIT ${STEP_ROWS})) RETURNING 1`;

/** When the event of the oldest unfinished run arrived. */
export async function oldestUnfinishedMs(sql: Sql): Promise<number | undefined> {
  const [oldest] = await sql.query<{ stem: string | null }>(
    'SELECT substr(min(run_id), 5) AS stem FROM dispatch.queue',
  );
  return oldest?.stem ? timeOfStem(oldest.stem) : undefined;
}

/** Fails the runs that are unfinished at the end of the retention period, and removes those that have ended. */
@Injectable()
export class RunRetention {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly uptime: Uptime,
  ) {
    sweepEvery(MINUTE_MS, 'runs', uptime, () => this.round());
  }

  private async *round(): AsyncGenerator<void> {
    const beforeMs = this.uptime.cutoffMs();
    const [before, longBefore] = [stemFloor(beforeMs), stemFloor(this.uptime.cutoffMs(EXPIRED_RUN_GRACE_MS))];
    while ((await this.queue.change({ kind: 'expire', beforeId: `run_${before}` })).length > 0) yield;
    for (let last: string | null = ''; last !== null;) {
      const values: string[] = [last, `run_${before}`, `run_${longBefore}`];
      last = (await this.database.query<{ last: string | null }>(ERASE_RUNS, values))[0]!.last;
      yield;
    }
    yield* inSteps(this.database, ERASE_ORDINALS, [`evd_${longBefore}`]);
  }
}
