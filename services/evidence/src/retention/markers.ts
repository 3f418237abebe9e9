import { Injectable } from '@nestjs/common';
import { Broker, Stream } from '#libs/jetstream';
import { bulkIntakeStream, intakeStream } from '#libs/messages';
import { HOUR_MS, stemFloor } from '#libs/model';
import { ServiceContext } from '#libs/nest';
import { Database, sweepEvery, Uptime } from '#libs/postgres';
import { MARKER_LIFE_MS } from '../admission/admit.js';

/** About 3,000 markers. */
const STEP_PAGES = 32;

/** It never waits for a row, so it cannot deadlock with an admission that renews some. */
const ERASE = `
  DELETE FROM evidence.markers WHERE ctid = ANY (ARRAY(
    SELECT ctid FROM evidence.markers WHERE ctid >= $1::tid AND ctid < $2::tid AND evidence_id < $3 FOR UPDATE SKIP LOCKED))`;

/** Markers have no index by age, which admission would pay for. So this reads the table in the order of its pages. */
@Injectable()
export class MarkerRetention {
  private readonly queues: Stream[];

  constructor(
    private readonly database: Database,
    broker: Broker,
    private readonly uptime: Uptime,
    context: ServiceContext,
  ) {
    this.queues = [intakeStream, bulkIntakeStream].map((spec) => new Stream(broker, spec(context.settings)));
    sweepEvery(6 * HOUR_MS, 'replay markers', uptime, () => this.round());
  }

  private async *round(): AsyncGenerator<void> {
    // A delivery that waits in INTAKE is judged as of its arrival. The hour allows for the gateways' clocks.
    const states = await Promise.all(this.queues.map((queue) => queue.state()));
    const oldestAtMs = Math.min(...states.map((state) => state.oldestAtMs ?? Infinity));
    const expiredMs = Math.min(this.uptime.agoMs(MARKER_LIFE_MS), oldestAtMs - MARKER_LIFE_MS);
    const expired = `evd_${stemFloor(expiredMs - HOUR_MS)}`;
    const [table] = await this.database.query<{ pages: number }>(
      "SELECT pg_relation_size('evidence.markers') / current_setting('block_size')::int AS pages",
    );
    for (let page = 0; page < table!.pages; page += STEP_PAGES) {
      await this.database.query(ERASE, [`(${page},0)`, `(${page + STEP_PAGES},0)`, expired]);
      yield;
    }
  }
}
