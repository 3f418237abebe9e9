import { Injectable } from '@nestjs/common';
import { MINUTE_MS, stemFloor, timeOfStem } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { cutoffMs, Database, EXPIRED_RUN_GRACE_MS, inSteps, type Sql, sweepEvery } from '#libs/postgres';
import { pause } from '#libs/runtime';
import { expireRuns } from '../queue/changes.js';
import { unpack } from '../queue/unpack.js';
import { Wakeups } from '../queue/wakeups.js';

const STEP_ROWS = 1000;
const OUTBOX_PATIENCE_MS = 5000;

/** Passes over the expired runs that are still shown, so it gives the id that it came to. */
const ERASE_RUNS = `
  WITH page AS (
    SELECT run_id FROM dispatch.runs WHERE run_id > $1 AND run_id < $2 ORDER BY run_id LIMIT ${STEP_ROWS}
  ), erased AS (
    DELETE FROM dispatch.runs WHERE run_id = ANY (ARRAY(TABLE page))
      AND status NOT IN ('queued', 'running', 'retrying') AND (expired IS NULL OR run_id < $3)
  ) SELECT max(run_id) AS last FROM page`;

const ERASE_ORDINALS = `
  DELETE FROM dispatch.ordinals WHERE evidence_id = ANY (ARRAY(
    SELECT evidence_id FROM dispatch.ordinals WHERE evidence_id < $1 ORDER BY evidence_id LIMIT ${STEP_ROWS})) RETURNING 1`;

/** When the event of the oldest unfinished run arrived. */
export async function oldestUnfinishedMs(sql: Sql): Promise<number | undefined> {
  const [oldest] = await sql.query<{ stem: string | null }>(
    `SELECT substr(least((SELECT min(run_id) FROM dispatch.queue),
       (SELECT min(run_id) FROM dispatch.parcels, unnest(run_ids) run_id)), 5) AS stem`,
  );
  return oldest?.stem ? timeOfStem(oldest.stem) : undefined;
}

/** Fails the runs that are unfinished at the end of the retention period, and removes those that have ended. */
@Injectable()
export class RunRetention {
  constructor(
    private readonly database: Database,
    private readonly wakeups: Wakeups,
    private readonly context: ServiceContext,
  ) {
    sweepEvery(MINUTE_MS, 'runs', context, (nowMs) => this.round(nowMs));
  }

  private async *round(nowMs: number): AsyncGenerator<void> {
    const beforeMs = cutoffMs(this.context.settings, nowMs);
    const [before, longBefore] = [stemFloor(beforeMs), stemFloor(beforeMs - EXPIRED_RUN_GRACE_MS)];
    await unpack(this.database, 'before', `run_${before}`);
    for (let expired; (expired = await expireRuns(this.database, `run_${before}`)).length > 0;) {
      this.wakeups.call(expired);
      yield;
    }
    if (!(await this.outboxDrains())) return;
    for (let last: string | null = ''; last !== null;) {
      const values: string[] = [last, `run_${before}`, `run_${longBefore}`];
      last = (await this.database.query<{ last: string | null }>(ERASE_RUNS, values))[0]!.last;
      yield;
    }
    yield* inSteps(this.database, ERASE_ORDINALS, [`evd_${longBefore}`]);
  }

  /** The outbox reads a run's last state from its row, so the row must outlast the notes that there are now. */
  private async outboxDrains(): Promise<boolean> {
    const patience = AbortSignal.any([AbortSignal.timeout(OUTBOX_PATIENCE_MS), this.context.lifetime.signal]);
    const [newest] = await this.database.query<{ max: number | null }>('SELECT max(number) FROM dispatch.outbox');
    while (!patience.aborted) {
      const left = await this.database.query('SELECT FROM dispatch.outbox WHERE number <= $1 LIMIT 1', [newest?.max]);
      if (left.length === 0) return true;
      await pause(200, patience);
    }
    return false;
  }
}
