import { Injectable } from '@nestjs/common';
import { ServiceContext } from '#libs/nest';
import { Database } from '#libs/postgres';
import { type Phase, statusOf } from './fragments.js';

const COUNT = 'SELECT phase, count(*) FROM dispatch.queue GROUP BY phase';

@Injectable()
export class BacklogGauge {
  constructor(database: Database, { metrics }: ServiceContext) {
    metrics.gauge('hookwell_run_backlog', async () => {
      const counts: Record<string, number> = { queued: 0, running: 0, retrying: 0 };
      for (const { phase, count } of await database.query<{ phase: Phase; count: number }>(COUNT))
        counts[statusOf(phase)]! += count;
      return counts;
    });
  }
}
