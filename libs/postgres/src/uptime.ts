import type { Provider } from '@nestjs/common';
import pLimit from 'p-limit';
import type { QueryRunner } from 'typeorm';
import { DAY_MS, SECOND_MS, timeOfStem } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { nextBeatMs, pause } from '#libs/runtime';
import { Database } from './database.js';
import type { Schema } from './open.js';
import { earliestReading, lastSpans, type Span, withReading } from './uptime-spans.js';

const READ_EVERY_MS = SECOND_MS;
const SAVE_EVERY_MS = 10 * SECOND_MS;

/** A longer wait between two readings means that the process was frozen, which is not running. */
const MAX_READING_GAP_MS = 5 * SECOND_MS;

/** More than anything is kept for beyond the retention period. */
const SPARE_HISTORY_MS = 60 * DAY_MS;

/**
 * How old stored things really are. The wall clock cannot say, since it may be wrong, and stays wrong across a restart.
 * So a service counts the time that it has run by the monotonic clock, and stores what the wall clock showed meanwhile.
 * Data ages only by that count: neither a step of the clock nor a long stop brings its removal nearer.
 */
export class Uptime {
  private spans: Span[] = [];
  private version = -1;
  private readAtMs = performance.now();
  private saved = { atMs: 0, spans: 0 };
  private readonly inTurn = pLimit(1);

  private constructor(
    private readonly database: Database,
    private readonly table: string,
    readonly context: ServiceContext,
  ) {}

  static async start(database: Database, schema: string, context: ServiceContext): Promise<Uptime> {
    const uptime = new Uptime(database, `${schema}.uptime`, context);
    const { lifetime } = context;
    await lifetime.persist('reading the uptime', () => uptime.sync());
    // Two loops, so that the clock is still read while the database does not answer.
    lifetime.loop('reading the clock', (signal) =>
      pause(nextBeatMs(READ_EVERY_MS), signal).then(() => uptime.readClock()),
    );
    lifetime.loop('storing the uptime', async (signal) => {
      const { saved, spans } = uptime;
      if (spans.length !== saved.spans || Math.abs(Date.now() - saved.atMs) >= SAVE_EVERY_MS) await uptime.sync();
      await pause(nextBeatMs(READ_EVERY_MS), signal);
    });
    return uptime;
  }

  /** What bears a time before this one is at least `ageMs` old, both by the wall clock and in running time. */
  agoMs(ageMs: number): number {
    return Math.min(Date.now() - ageMs, Math.floor(earliestReading(this.spans, ageMs)));
  }

  /** What arrived before this time is past the retention period, by `graceMs` or more. */
  cutoffMs(graceMs: number = 0): number {
    return this.agoMs(this.periodMs + graceMs);
  }

  /** Stores this replica's count. If another has stored its own since, that covers the same time, and is taken instead. */
  sync(): Promise<void> {
    return this.inTurn(async () => {
      this.readClock();
      this.spans = lastSpans(this.spans, this.periodMs + SPARE_HISTORY_MS);
      const saved = { atMs: Date.now(), spans: this.spans.length };
      const [stored] = await this.database.query<{ version: number }>(
        `UPDATE ${this.table} SET spans = $1, version = version + 1 WHERE version = $2 RETURNING version`,
        [JSON.stringify(this.spans), this.version],
      );
      if (stored) this.version = stored.version;
      else saved.spans = await this.load();
      this.saved = saved;
    });
  }

  private get periodMs(): number {
    return this.context.settings.retentionDays * DAY_MS;
  }

  /** Gives the number of stored spans. */
  private async load(): Promise<number> {
    const [stored] = await this.database.query<{ version: number; spans: Span[] }>(`TABLE ${this.table}`);
    ({ version: this.version, spans: this.spans } = stored!);
    this.readAtMs = performance.now();
    this.readClock();
    return stored!.spans.length;
  }

  private readClock(): void {
    const nowMs = performance.now();
    this.spans = withReading(this.spans, Date.now(), Math.min(nowMs - this.readAtMs, MAX_READING_GAP_MS));
    this.readAtMs = nowMs;
  }
}

export function uptimeProvider({ name }: Schema): Provider {
  return {
    provide: Uptime,
    inject: [Database, ServiceContext],
    useFactory: (database: Database, context: ServiceContext) => Uptime.start(database, name, context),
  };
}

/**
 * For a migration. A service that kept no count is taken to have run without a stop until its newest data arrived.
 * `newestStem` selects that data's id without its prefix, as `stem`.
 */
export async function createUptimeTable(runner: QueryRunner, schema: string, newestStem: string): Promise<void> {
  const [{ stem }] = (await runner.query(newestStem)) as [{ stem: string | null }];
  const spans: Span[] = stem ? [[0, Math.min(timeOfStem(stem), Date.now())]] : [];
  await runner.query(`CREATE TABLE ${schema}.uptime (version bigint NOT NULL, spans json NOT NULL)`);
  await runner.query(`INSERT INTO ${schema}.uptime VALUES (0, $1)`, [JSON.stringify(spans)]);
}
