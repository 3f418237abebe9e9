import { Controller } from '@nestjs/common';
import { Payload } from '@nestjs/microservices';
import { In } from 'typeorm';
import type { Answer, RefusalSample } from '#libs/api';
import { OnEvent } from '#libs/jetstream';
import { type RefusalReport, REFUSALS_SUBJECT } from '#libs/messages';
import { BURST_COUNT, sourceKey } from '#libs/model';
import { Database } from '#libs/postgres';
import { type Member, Operation, Who } from '#libs/rest';
import { countRefusals } from '../overview/counts.js';
import { RefusalRow } from './refusal.entity.js';

const SAMPLES_KEPT = 10;
const MAX_LISTED = 1000;

/** Reports that arrive while this many wait for the database are dropped: they are telemetry. */
const MAX_WRITING = 4;

@Controller()
export class RefusalsController {
  private writing = 0;

  constructor(private readonly database: Database) {}

  @OnEvent(REFUSALS_SUBJECT, 'one')
  async add(@Payload() { counts }: RefusalReport): Promise<void> {
    if (this.writing >= MAX_WRITING) return;
    const rows = counts.map(({ workspace_id, cause, count, last_at, samples, ...source }) => ({
      workspace_id,
      source_key: sourceKey(source),
      cause,
      source,
      count,
      last_at,
      samples: samples.map((sample) => JSON.stringify(sample)),
      reports: [{ count, atMs: Date.parse(last_at) }],
    }));
    this.writing++;
    try {
      await this.database.query(
        `INSERT INTO receipts.refusals AS stored SELECT * FROM json_populate_recordset(NULL::receipts.refusals, $1) ORDER BY 1, 2, 3
         ON CONFLICT (workspace_id, source_key, cause) DO UPDATE SET count = stored.count + excluded.count,
           last_at = greatest(stored.last_at, excluded.last_at), samples = (excluded.samples || stored.samples)[:${SAMPLES_KEPT}],
           reports = (excluded.reports || stored.reports)[:${BURST_COUNT}]`,
        [JSON.stringify(rows)],
      );
      await countRefusals(this.database, counts);
    } finally {
      this.writing--;
    }
  }

  @Operation('listRefusals')
  async list(@Who() { workspace }: Member): Promise<Answer<'listRefusals'>> {
    const rows = await this.database.orm.getRepository(RefusalRow).find({
      where: {
        workspace_id: workspace.id,
        source_key: In([...workspace.subscriptions.keys(), ...workspace.routines.keys()]),
      },
      order: { last_at: 'DESC' },
      take: MAX_LISTED,
    });
    const refusals = rows.map(({ source, cause, count, last_at, samples }) => ({
      ...source,
      cause,
      count,
      last_at: last_at.toISOString(),
      samples: samples.map((sample) => JSON.parse(sample) as RefusalSample),
    }));
    return { refusals };
  }
}
