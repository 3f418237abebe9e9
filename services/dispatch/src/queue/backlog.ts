import { Injectable } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';

const COUNT = `
  SELECT coalesce(sum(runs) FILTER (WHERE phase IN ('packed', 'fresh', 'parked', 'ready')), 0) AS queued,
    coalesce(sum(runs) FILTER (WHERE phase IN ('out', 'leased')), 0) AS running,
    coalesce(sum(runs) FILTER (WHERE phase IN ('retry', 'stalled')), 0) AS retrying
  FROM (SELECT phase, 1 AS runs FROM dispatch.queue UNION ALL SELECT phase, cardinality(body_bytes) FROM dispatch.parcels) q`;

@Injectable()
export class Backlog {
  constructor(database: Database, { metrics }: ServiceContext) {
    metrics.gauge('hookwell_run_backlog', async () => (await database.query<Record<string, number>>(COUNT))[0]);
  }
}
